"""What a competition's columns, dates, quotas and fact sheet become in `benchmark.yml`."""

import re
from collections.abc import Sequence

from sealboard.board.names import name_fault
from sealboard.board.program import ScoreSettings
from sealboard.board.rules import RUN_DETAILS
from sealboard.board.settings import make_settings
from sealboard.errors import Report, fault
from sealboard.importing.bundle import SETTINGS_FILE
from sealboard.importing.competition import Column, Competition, Phase, Question
from sealboard.importing.pages import plain
from sealboard.tasks.program.scores import metric_name

_LINE, _PROSE, _DECIMALS = 200, 2000, 10
_COMPUTATIONS = {"avg": "mean", "sum": "sum", "min": "min", "max": "max"}


def shown_columns(competition: Competition, left_out: Report) -> list[Column]:
    """Return the columns that are public and that a run's scores settle, the ranking one first."""
    shown = []
    for column in competition.columns:
        if column.computation and not _computation(column):
            remedy = "A mean of scores can be given under 'scores', with 'compute' and 'of'."
            left_out.warn("columns computed from ranks", remedy, examples=[column.key])
        elif column.hidden:
            remedy = "Every metric is public here. To show one, add its key under 'metrics'."
            left_out.warn("hidden columns", remedy, examples=[column.key])
        elif column.key:
            shown.append(column)
    if not shown:
        what = "no leaderboard shows a score of the program's"
        raise fault(what, "Add a column that is not hidden.", file=SETTINGS_FILE)
    return shown


def benchmark_settings(
    competition: Competition,
    phase: Phase,
    title: str,
    summary: str,
    columns: Sequence[Column],
    terms: str,
) -> dict[str, object]:
    """Return the keys of `benchmark.yml`, but for the task, its options and the metrics."""
    questions = _questions(competition)
    closes = not (phase.start and phase.end and phase.end <= phase.start)
    rules = {board.submission_rule for board in competition.leaderboards}
    decimals = [column.precision for column in columns if column.precision is not None]
    return {
        "title": plain(title)[:_LINE],
        "summary": summary[:_PROSE],
        "scores": score_settings(columns),
        "precision": min(max(0, *decimals), _DECIMALS) if decimals else None,
        "ranked": "best" if "Force_Best" in rules else "all",
        "fields": {name: _field(question) for name, question in questions.items()},
        "rules": {
            "opens": phase.start if closes else None,
            "deadline": phase.end,
            "attempts-per-day": phase.max_submissions_per_day or None,
            "attempts-total": phase.max_submissions or None,
            "required": [name for name, question in questions.items() if question.is_required],
            "terms": terms,
        },
    }


def list_unsupported(competition: Competition, left_out: Report) -> None:
    """List what the competition uses and a board does not have."""
    if ingestion := [
        task.ingestion_program for task in competition.tasks if task.ingestion_program
    ]:
        left_out.warn(
            "code submission and ingestion programs",
            "Submitted code is never run: participants run it themselves, and send what it writes.",
            examples=ingestion,
        )
    left_out.warn(
        "the Docker image",
        "The program runs on sealboard's Python, with NumPy, SciPy, pandas and scikit-learn. "
        "If it needs more, list all its libraries in program/requirements.txt.",
        examples=filter(None, [competition.docker_image]),
    )
    if solutions := [solution.path for solution in competition.solutions if solution.path]:
        remedy = "Submit them as runs, and list those under 'baselines'."
        left_out.warn("solutions", remedy, examples=solutions)
    if competition.enable_detailed_results:
        remedy = "They could tell of the answers. For intervals, have the program write items.json."
        left_out.warn("detailed results", remedy)
    if not competition.registration_auto_approve:
        remedy = "To approve each pull request, set 'auto-merge: false' under 'rules'."
        left_out.warn("approval of participants", remedy)
    if any(board.submission_rule == "Force_Last" for board in competition.leaderboards):
        remedy = "Every run is ranked. For one of each team, set 'ranked' to primary or best."
        left_out.warn("the rule that only the last submission counts", remedy)


def score_settings(columns: Sequence[Column]) -> dict[str, ScoreSettings]:
    """Return what `benchmark.yml` says of each column, by the name of its metric."""
    named = {metric_name(column.key): column for column in columns}
    return {
        name: make_settings(
            ScoreSettings,
            key="" if name == column.key or column.computation else column.key,
            title=plain(column.title)[:_LINE],
            lower_is_better=column.sorting == "asc",
            compute=_computation(column),
            of=column.computed_from if column.computation else [],
        )
        for name, column in named.items()
    }


def _computation(column: Column) -> str | None:
    """Return how Codabench computes a column. CodaLab's average is one of ranks, and has none."""
    return _COMPUTATIONS.get(str(column.computation).lower()) if column.computed_from else None


def _questions(competition: Competition) -> dict[str, Question]:
    found: dict[str, Question] = {}
    for number, (key, question) in enumerate(competition.fact_sheet.items(), 1):
        name = re.sub(r"[^a-z0-9_]+", "-", key.lower()).strip("-")
        taken = name_fault(name) or name in found or name in RUN_DETAILS
        found[f"question-{number}" if taken else name] = question
    return found


def _field(question: Question) -> dict[str, object]:
    listed = question.type == "select" and isinstance(question.selection, list)
    return {
        "title": plain(question.title)[:_LINE],
        "type": "flag" if question.type == "checkbox" else "text",
        "choices": question.selection if listed else [],
    }
