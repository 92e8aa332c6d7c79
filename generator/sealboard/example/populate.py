"""Adding example teams, benchmarks and runs to a new board, with the code that commands use."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from importlib.util import find_spec

import numpy as np

from sealboard.board.keys import Key
from sealboard.board.repository import Board
from sealboard.board.run import RunSettings
from sealboard.board.storage import write_file
from sealboard.board.submission import prepare_run, write_run
from sealboard.board.team import Team, TeamSettings
from sealboard.errors import Report
from sealboard.example.digits import digits_benchmark
from sealboard.example.notices import Notices
from sealboard.example.reviews import Labels
from sealboard.example.synthetic import Broadcasts, Quiz, Scenes, Splits
from sealboard.maintenance.authoring import Draft, add_benchmark, update_references
from sealboard.maintenance.lifecycle import reveal
from sealboard.maintenance.reporting import report_table
from sealboard.maintenance.result_tables import Request
from sealboard.maintenance.suites import add_suite
from sealboard.reading.source import Source

ABOUT = {
    "title": "Example leaderboards",
    "description": "Benchmarks that show what a board can do. The teams are made up, "
    "and so are all the data but the digits.",
}

_START = datetime(2026, 3, 2, 9, tzinfo=UTC)
_TEAMS = ("alder", "birch", "cedar", "elm", "hazel", "larch", "rowan", "baselines")

# Team, run, skill, day, then billions of parameters and whether it used extra data.
_QUIZ_RUNS = (
    ("baselines", "chance", 0.0, 0, 0, False),
    ("baselines", "question-only", 0.17, 0, 0.4, False),
    ("birch", "frames-8", 0.33, 12, 3, False),
    ("alder", "captions", 0.41, 25, 7, False),
    ("elm", "tiny-clip", 0.29, 41, 0.6, False),
    ("cedar", "memory-bank", 0.50, 63, 13, True),
    ("birch", "frames-64", 0.46, 80, 8, False),
    ("hazel", "keyframes", 0.55, 104, 7, False),
    ("larch", "audio-visual", 0.44, 131, 4, True),
    ("alder", "captions-agent", 0.62, 150, 34, False),
    ("rowan", "long-context", 0.67, 187, 72, True),
    ("hazel", "keyframes-search", 0.61, 203, 7, False),
    ("elm", "distilled", 0.52, 228, 2, True),
    ("cedar", "memory-tree", 0.68, 246, 32, True),
    ("rowan", "long-context-vote", 0.76, 270, 72, True),
)
# Team, run, skill, day.
_SPEAKER_RUNS = (
    ("baselines", "captions-only", 0.35, 0),
    ("alder", "faces", 0.55, 20),
    ("cedar", "voices", 0.48, 34),
    ("birch", "primary", 0.66, 52),
    ("alder", "primary", 0.72, 70),
    ("larch", "primary", 0.58, 88),
    ("birch", "no-propagation", 0.52, 96),
    ("cedar", "primary", 0.73, 109),
    ("hazel", "primary", 0.64, 116),
)
_SCENE_RUNS = (
    ("baselines", "frequency", 0.15, 30),
    ("elm", "two-stage", 0.45, 66),
    ("larch", "message-passing", 0.55, 118),
    ("rowan", "transformer", 0.72, 160),
    ("elm", "reweighted", 0.66, 199),
    ("hazel", "open-vocabulary", 0.90, 238),
    ("larch", "prototypes", 0.84, 262),
)
_NOTICE_RUNS = (
    ("baselines", "untranslated", 0.0, 45),
    ("birch", "phrase-table", 0.58, 74),
    ("cedar", "small-transformer", 0.72, 122),
    ("alder", "multilingual", 0.80, 171),
    ("birch", "back-translation", 0.83, 215),
    ("rowan", "reranked", 0.90, 254),
)
_REVIEW_PARTS = {
    "sentiment": (("positive", "negative", "neutral"), 1500),
    "topic": (("price", "delivery", "quality", "service", "size", "returns"), 1200),
    "irony": (("plain", "ironic"), 600),
    "urgency": (("low", "medium", "high"), 800),
}
# Team, run, day, then the skill in each part that it entered.
_REVIEW_RUNS = (
    ("baselines", "chance", 60, (0.0, 0.0, 0.0, 0.0)),
    ("elm", "bag-of-words", 92, (0.55, 0.70, 0.10, 0.40)),
    ("birch", "encoder", 137, (0.74, 0.78, 0.35, 0.58)),
    ("larch", "irony-only", 165, (None, None, 0.72, None)),
    ("hazel", "multi-task", 190, (0.78, 0.72, 0.52, 0.70)),
    ("cedar", "few-shot", 221, (0.86, 0.55, 0.62, 0.50)),
    ("alder", "distilled", 243, (0.80, 0.81, None, 0.66)),
    ("rowan", "ensemble", 266, (0.83, 0.86, 0.47, 0.68)),
)

_QUIZ_PAPERS = """Model,Date,Accuracy,Source
Invented paper A,2025-03,0.33,https://example.org/invented/a
Invented paper C,2025-11-24,0.61,https://example.org/invented/c
Invented paper B,2025-07-14,0.47,https://example.org/invented/b
"""

_SYNTHETIC = (
    "This is an example. Its references were drawn at random, and each run was simulated from "
    "them with a chosen skill: no model was trained.\n"
)


def fill_board(board: Board) -> None:
    """Add the example's teams, benchmarks and runs to an empty board."""
    for name in _TEAMS:
        settings = TeamSettings(title=f"Example {name.title()}", affiliation="A made-up team")
        board.add_team(Team(name, settings))
    rng = np.random.default_rng(2026)
    _add_quiz(board, Quiz(rng))
    _add_speakers(board, Broadcasts(rng))
    _add_scenes(board, Scenes(rng))
    _add_digits(board)
    add_reviews(board)
    if find_spec("sacrebleu"):  # Whoever makes the example must be able to score all of it.
        _add_notices(board, Notices(rng))


def _add_quiz(board: Board, quiz: Quiz) -> None:
    settings = {
        "title": "Video quiz",
        "summary": "Five-option questions about long videos, scored as EgoSchema is.",
        "percent": True,
        "rules": {
            "deadline": "2030-06-30",
            "attempts-per-day": 3,
            "attempts-total": 20,
            "required": ["description"],
        },
        "fields": {
            "parameters": {"title": "Parameters (B)", "type": "number"},
            "extra-data": {"title": "Extra data", "type": "flag"},
        },
    }
    splits, public = quiz.splits(mistakes=9), {"questions": quiz.questions()}
    _add(board, Draft("video-quiz", "multiple-choice", splits, public, settings=settings))
    for team, name, skill, day, size, extra in _QUIZ_RUNS:
        fields = {"parameters": str(size), "extra-data": str(extra).lower()}
        details = _details(day, f"Knows {skill:.0%} of the answers (simulated).")
        details = details.model_copy(update={"fields": fields})
        _submit(board, "video-quiz", team, name, quiz.run(skill), details)
    papers = Source("papers.csv", _QUIZ_PAPERS.encode())
    report_table(board, board.benchmark("video-quiz"), papers, None, Request(), Report())
    corrected = quiz.splits()["live"]
    reason, when = "Nine answers were wrong.", _START + timedelta(days=140)
    update_references(
        board, "video-quiz", {"live": corrected}, public={}, reason=reason, key=Key(), now=when
    )


def _add_speakers(board: Board, broadcasts: Broadcasts) -> None:
    settings = {
        "title": "Who speaks?",
        "summary": "Name who speaks on screen, scored as MediaEval's Person Discovery is.",
        "rules": {
            "deadline": "2026-06-30",
            "attempts-per-day": 4,
            "attempts-total": 20,
            "contrastive-runs": 4,
        },
    }
    task, options = "person-discovery-2016", {"strict": "true"}
    _add(board, Draft("who-speaks", task, broadcasts.splits(), options=options, settings=settings))
    for team, name, skill, day in _SPEAKER_RUNS:
        details = _details(day, f"Finds {skill:.0%} of the shots (simulated).")
        details = details.model_copy(update={"primary": name == "primary"})
        _submit(board, "who-speaks", team, name, broadcasts.run(skill), details)
    reveal(board.benchmark("who-speaks"), _START + timedelta(days=126), early=False)


def _add_scenes(board: Board, scenes: Scenes) -> None:
    settings = {
        "title": "Rare relations",
        "summary": "Rare predicates in scene graphs, scored as Haystack is.",
    }
    splits, options = scenes.splits(), {"strict": "true"}
    _add(board, Draft("rare-relations", "haystack", splits, options=options, settings=settings))
    for team, name, skill, day in _SCENE_RUNS:
        details = _details(day, f"A signal of {skill:.2f} in noise (simulated).")
        _submit(board, "rare-relations", team, name, scenes.run(skill), details)


def _add_digits(board: Board) -> None:
    reference, runs = digits_benchmark()
    settings = {
        "title": "Handwritten digits",
        "summary": "Real models on real data: 8 × 8 images of the digits 0 to 9.",
        "runs": "sealed-until-retired",
    }
    about = (
        "The images and labels are the test part of E. Alpaydin and C. Kaynak's *Optical "
        "Recognition of Handwritten Digits* (UCI, 1998), as scikit-learn bundles it. Each run is "
        "a scikit-learn model, trained on the images that are not held out here.\n"
    )
    draft = Draft("digits", "classification", {"live": {"reference": reference}}, settings=settings)
    _add(board, draft, about)
    for number, (name, description, run) in enumerate(runs):
        team = "baselines" if number == 0 else _TEAMS[number % (len(_TEAMS) - 1)]
        _submit(board, "digits", team, name, run, _details(31 * number, description))


def _add_notices(board: Board, notices: Notices) -> None:
    settings = {
        "title": "Harbour notices",
        "summary": "German to English against two references, scored by sacrebleu as WMT is.",
        "precision": 2,
    }
    about = (
        "This is an example. A language model wrote the notices and both translations for it. Each "
        "run was simulated by putting German words into a reference: no model was trained.\n"
    )
    public, references = notices.public(), notices.references()
    draft = Draft("harbour-notices", "translation", {"live": references}, public, settings=settings)
    _add(board, draft, about)
    for team, name, skill, day in _NOTICE_RUNS:
        details = _details(day, f"Gets {skill:.0%} of the words right (simulated).")
        _submit(board, "harbour-notices", team, name, notices.run(skill), details)


def add_reviews(board: Board) -> None:
    """Add a suite of four classification tasks."""
    rng, slugs = np.random.default_rng(2027), []
    for index, (name, (classes, items)) in enumerate(_REVIEW_PARTS.items()):
        labels, slug = Labels(rng, classes, items), f"reviews-{name}"
        splits: Splits = {"live": {"reference": labels.reference()}}
        settings = {"title": name.title(), "summary": f"The {name} of a made-up shop review."}
        metrics = ["macro-f1", "accuracy"]
        _add(board, Draft(slug, "classification", splits, metrics=metrics, settings=settings))
        slugs.append(slug)
        for team, run, day, skills in _REVIEW_RUNS:
            if (skill := skills[index]) is not None:
                details = _details(day, f"Knows {skill:.0%} of the labels (simulated).")
                _submit(board, slug, team, run, labels.run(skill), details)
    about = {"title": "Shop reviews", "summary": "A suite: four parts, and one overall score."}
    suite = add_suite(board, "reviews", dict.fromkeys(slugs, "1"), Report(), **about)
    write_file(board.root / suite.folder / "README.md", _SYNTHETIC.encode())


def _add(board: Board, draft: Draft, about: str = _SYNTHETIC) -> None:
    settings = {**draft.settings, "baselines": ["baselines"]}
    benchmark = add_benchmark(board, replace(draft, settings=settings), _START).benchmark
    write_file(board.root / benchmark.folder / "README.md", about.encode())


def _details(day: int, description: str) -> RunSettings:
    return RunSettings(description=description, submitted=_START + timedelta(days=day))


def _submit(
    board: Board, slug: str, team: str, name: str, run: Source, details: RunSettings
) -> None:
    write_run(board, prepare_run(board, slug, team, name, [run], details)[0])
