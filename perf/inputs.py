"""Seeded inputs for `perf.speed`: `python -m perf.inputs KIND FOLDER [SIZE]`."""

import json
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from sealboard.board.repository import Board
from sealboard.board.run import RunSettings
from sealboard.board.site import BoardSettings
from sealboard.board.submission import prepare_run, write_run
from sealboard.board.team import Team, TeamSettings
from sealboard.maintenance.authoring import Draft, add_benchmark
from sealboard.maintenance.scaffold import create_board
from sealboard.reading.source import Source

SEED = 2026
START = datetime(2026, 1, 1, tzinfo=UTC)
RUNS_PER_TEAM = 20


def haystack(folder: Path, images: int = 11_300, pairs: int = 40, predicates: int = 56) -> None:
    """Write an annotation with about as many labels as the real one, and a run."""
    rng = np.random.default_rng(SEED)
    ends = [(a, b) for a in range(7) for b in range(7) if a != b][:pairs]

    def triples(count: int) -> list[list[int]]:
        chosen = rng.choice(pairs, count, replace=False)
        return [[*ends[pair], int(rng.integers(predicates - 1))] for pair in chosen]

    data = []
    for image in range(images):
        labelled = triples(int(rng.integers(2, 6)))
        data.append({"image_id": image, "relations": labelled[:1], "neg_relations": labelled[1:]})
    names = [f"predicate_{number:02}" for number in range(predicates)]
    (folder / "annotation.json").write_text(json.dumps({"predicate_classes": names, "data": data}))
    keys = np.array([(image, *pair) for image in range(images) for pair in ends], dtype=np.float32)
    np.save(folder / "run.npy", np.hstack([keys, rng.random((len(keys), predicates), np.float32)]))


def ranking(folder: Path, queries: int = 7_000, depth: int = 1_000) -> None:
    """Write a run in TREC's format over 8.8 million documents, with 20 judgments a query."""
    rng = np.random.default_rng(SEED)
    with (folder / "run.txt").open("w") as run, (folder / "qrels.txt").open("w") as qrels:
        for query in range(queries):
            documents = rng.choice(8_800_000, depth + 5, replace=False).tolist()
            scores = np.sort(rng.random(depth) * 30)[::-1].tolist()
            run.writelines(
                f"{query} Q0 D{document} {rank} {score:.4f} example\n"
                for rank, (document, score) in enumerate(zip(documents, scores, strict=False), 1)
            )
            judged = [*rng.choice(documents[:100], 15, replace=False), *documents[depth:]]
            qrels.writelines(f"{query} 0 D{document} {rng.integers(4)}\n" for document in judged)


def choices(folder: Path) -> None:
    """Write 500 answers and a run."""
    (folder / "answers.json").write_bytes(_answers(0, 1.0).data)
    (folder / "run.json").write_bytes(_answers(1, 0.6).data)


def board(folder: Path, runs: int) -> None:
    """Make a board with one benchmark of 500 sealed questions, and that many sealed runs."""
    settings, key_file = BoardSettings(title="Many runs"), folder / "board.key"
    create_board(folder / "board", settings, holder="Example", key_file=key_file, extra={})
    made = Board(folder / "board")
    add_benchmark(
        made, Draft("quiz", "multiple-choice", {"live": {"reference": _answers(0, 1)}}), START
    )
    for number in range(runs):
        _add_run(made, number)


def one_more(folder: Path, runs: int) -> None:
    """Add a run of middling skill to a board that has that many."""
    _add_run(Board(folder / "board"), runs, skill=0.5)


def _add_run(made: Board, number: int, skill: float | None = None) -> None:
    team = f"example-{number // RUNS_PER_TEAM:03}"
    if team not in made.team_names:
        made.add_team(Team(team, TeamSettings()))
    skill = skill or np.random.default_rng([SEED, number]).uniform(0.1, 0.8)
    details = RunSettings(
        description="A simulated run.", submitted=START + timedelta(minutes=number)
    )
    files = [_answers(number + 1, skill)]
    write_run(made, prepare_run(made, "quiz", team, f"run-{number:05}", files, details)[0])


def _answers(number: int, skill: float) -> Source:
    truth, rng = np.random.default_rng(SEED).integers(5, size=500), np.random.default_rng(number)
    chosen = np.where(rng.random(500) < skill, truth, rng.integers(5, size=500)).tolist()
    by_id = {f"question-{index:03}": choice for index, choice in enumerate(chosen)}
    return Source("answers.json", json.dumps(by_id).encode())


if __name__ == "__main__":
    makers = {maker.__name__: maker for maker in (haystack, ranking, choices, board, one_more)}
    makers[sys.argv[1]](Path(sys.argv[2]), *map(int, sys.argv[3:]))
