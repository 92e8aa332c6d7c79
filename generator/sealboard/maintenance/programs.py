"""Adding a benchmark that has a scoring program."""

from collections.abc import Mapping, Sequence

from sealboard.board.benchmark_settings import BenchmarkSettings
from sealboard.board.ledger import KINDS, Kind
from sealboard.board.program import FOLDER, ScoreSettings, open_program
from sealboard.errors import Problem, RunFailedError, fault
from sealboard.reading.trees import files_of
from sealboard.tasks.base import Files
from sealboard.tasks.program import Program

Splits = Mapping[Kind, Files]


def adopt_program(
    settings: BenchmarkSettings, splits: Splits, public: Files
) -> tuple[Program, BenchmarkSettings, dict[str, bytes]]:
    """Return a new benchmark's task, its settings in full, and its program's files by path.

    The program is run only if the settings name no metrics.
    """
    task = open_program(settings.options.get("program", ""), settings.options, settings.scores)
    refuse_answers(task, splits, public)
    names = [metric.name for metric in task.choose_metrics(settings.metrics)]
    names = names or _find_metrics(task, splits, public)
    given = {task.metric(name).name: score for name, score in settings.scores.items()}
    scores = {
        metric.name: given.get(metric.name, ScoreSettings()).model_copy(
            update={"title": metric.title, "lower_is_better": metric.lower_is_better}
        )
        for metric in map(task.metric, names)
    }
    task.settings |= {"program": FOLDER, "lower-is-better": ""}
    files = {f"{FOLDER}/{name}": data for name, data in task.program.files.items()}
    return task, settings.model_copy(update={"metrics": names, "scores": scores}), files


def refuse_answers(task: Program, splits: Splits, public: Files) -> None:
    """Refuse a program or a sample that has a copy of a secret file, as both are published."""

    def contents(kinds: Sequence[Kind]) -> set[bytes]:
        given = (splits[kind]["reference"] for kind in kinds if "reference" in splits.get(kind, {}))
        return {data for source in given for data in files_of(source).values() if data.strip()}

    secret = contents(["live", "final"]) - contents(["open"])
    for source in (task.program, *public.values()):
        if copies := [name for name, data in files_of(source).items() if data in secret]:
            raise fault(
                "this would be public, and it has a copy of a file of the secret references",
                "Take the file out of it or, if it holds no answers, out of the references.",
                file=source.name,
                examples=copies,
            )


def _find_metrics(task: Program, splits: Splits, public: Files) -> list[str]:
    """Return the keys of the numbers that a program gives for the sample, or for the answers."""
    remedy = "Name them with --metric, or give a valid run with --public sample=FILE_OR_FOLDER."
    given = [splits[kind]["reference"] for kind in KINDS if "reference" in splits.get(kind, {})]
    if not given:
        raise fault(
            "the metrics are not known, as there are no references to try the program on",
            "Name them with --metric.",
        )
    reference = files_of(given[0])
    run = files_of(public["sample"]) if "sample" in public else task.as_run(reference)
    try:
        return list(task.score(run, reference, ()).scores)
    except RunFailedError as error:
        tried = "the sample" if "sample" in public else "the references as a run"
        what = f"the metrics are not known, as {error.problems[0].what} on {tried}"
        raise RunFailedError(Problem(what, remedy, output=error.problems[0].output)) from None
