"""Copying an organiser's scoring program, or their own task, into a new benchmark."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sealboard.board.benchmark_settings import BenchmarkSettings
from sealboard.board.ledger import KINDS, Kind
from sealboard.board.program import FOLDER, ScoreSettings, open_program
from sealboard.errors import Problem, RunFailedError, SealboardError, fault
from sealboard.maintenance.division import Splits
from sealboard.reading.files import unpack
from sealboard.reading.source import Source
from sealboard.reading.trees import files_of, load_tree
from sealboard.tasks.base import AnyTask, Files
from sealboard.tasks.program import Program

_OWN_FOLDER = "task"


def adopt_program(
    settings: BenchmarkSettings, splits: Splits, public: Files
) -> tuple[Program, BenchmarkSettings, dict[str, bytes]]:
    """Return a new benchmark's task, its settings in full, and its program's files by path.

    The program is run only if the settings name no metrics.
    """
    task = open_program(settings.options.get("program", ""), settings.options, settings.scores)
    refuse_secrets(task, splits, [task.program, *public.values()])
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


def adopt_code(task: AnyTask, code: Path, splits: Splits) -> tuple[str, dict[str, bytes]]:
    """Return an own task's name in `benchmark.yml`, and its files by path in the benchmark."""
    if not code.is_dir():
        return code.name, {code.name: code.read_bytes()}
    refuse_secrets(task, splits, [tree := load_tree(code)])
    return f"{_OWN_FOLDER}/", {f"{_OWN_FOLDER}/{name}": data for name, data in tree.files.items()}


def refuse_secrets(task: AnyTask, splits: Splits, published: Iterable[Source]) -> None:
    """Refuse folders that are about to be published, if they have a key or a secret file."""
    roles = {role.name for role in task.roles if role.holds_answers}

    def contents(*kinds: Kind) -> set[bytes]:
        given = (splits[k][role] for k in kinds for role in roles if role in splits.get(k, {}))
        return {data for source in given for data in files_of(source).values() if data.strip()}

    def is_secret(name: str, data: bytes) -> bool:
        forms = {data}
        with suppress(SealboardError):
            forms |= {file.data for file in unpack(name, data)}
        return not forms.isdisjoint(secret) or b"AGE-SECRET-KEY-1" in data

    secret = contents("live", "final") - contents("open")
    for source in published:
        if copies := [name for name, data in files_of(source).items() if is_secret(name, data)]:
            raise fault(
                "this would be public, and it has a key or a file of the secret references",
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
