"""Were attempts only ever added, and were the limits kept?"""

from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

from sealboard.audit import past
from sealboard.audit.findings import Findings
from sealboard.board.benchmark import Benchmark
from sealboard.board.benchmark_settings import BenchmarkSettings
from sealboard.board.records import RESULTS
from sealboard.board.renames import every_path, first_slug, present_id
from sealboard.board.rules import Rules
from sealboard.board.run import Run
from sealboard.board.sealing import SUFFIX
from sealboard.board.storage import sha256, subfolders
from sealboard.board.suite import SuiteSettings, suite_file
from sealboard.results.attempts import Attempt, History, Receipt

_RESTORE = "Attempts are only ever added. Restore it from the history of the results branch."


def audit_attempts(benchmark: Benchmark, runs: Sequence[Run], findings: Findings) -> list[Attempt]:
    """Check a benchmark's attempts, and return those that can be read."""
    history, everything = History(benchmark), []
    rules_at = _past_rules(benchmark)
    for team in subfolders(history.folder / "attempts"):
        attempts = _audit_chain(history, team, findings)
        for count, attempt in enumerate(attempts):
            # Rules can be tightened later, so an attempt may also have kept those of its time.
            with findings.checking("attempt"):
                rules = [benchmark.settings.rules, *rules_at(attempt.time)]
                rules = [some.when_late for some in rules] if attempt.late else rules
                earlier = [other for other in attempts[:count] if other.late == attempt.late]
                _audit_limits(history, attempt, earlier, rules, findings)
        everything += attempts
    _audit_receipts(benchmark, runs, findings)
    _audit_commits(benchmark, findings)
    findings.checked.attempts += len(everything)
    return everything


def _past_rules(benchmark: Benchmark) -> Callable[[datetime], list[Rules]]:
    """Return a function that gives the rules of a time, if git knows them: its own or a suite's."""
    root = benchmark.root
    own = past.revisions(BenchmarkSettings, root, *every_path(benchmark, "benchmark.yml"))
    names = {revision.settings.suite for revision in own if revision.settings.suite}
    suites = {name: past.revisions(SuiteSettings, root, suite_file(name)) for name in names}

    def rules_at(time: datetime) -> list[Rules]:
        for revision in past.since(own, time)[:1]:
            if name := revision.settings.suite:
                return [then.settings.rules for then in past.since(suites[name], time)[:1]]
            return [revision.settings.rules]
        return []

    return rules_at


def _audit_chain(history: History, team: str, findings: Findings) -> list[Attempt]:
    """Follow each attempt back to the one before it."""
    attempts = []
    for path in sorted((history.folder / "attempts" / team).glob("[0-9]*.json")):
        with findings.checking("attempt"):
            attempt = Attempt.read(path)
            if path != history.attempt_file(attempt.team, attempt.number):
                findings.differ("attempt", "this is another attempt's record", _RESTORE, file=path)
                continue
            attempts.append(attempt)
            before = history.attempt_file(team, attempt.number - 1)
            if attempt.number > 1 and _is_there(before, findings):
                if sha256(before.read_bytes()) != attempt.previous:
                    what = "this attempt was changed after the next one was made"
                    findings.differ("attempt", what, _RESTORE, file=before)
            elif attempt.number <= 1 and attempt.previous:
                findings.differ("attempt", "the attempts before it are gone", _RESTORE, file=path)
            if attempt.private or (attempt.ladder and attempt.scores is not None):
                _is_there(history.attempt_file(team, attempt.number, SUFFIX), findings)
    with findings.checking("attempt"):
        private = {attempt.number for attempt in attempts if attempt.private}
        for shown in history.publications(team):
            file = history.publication_file(team, shown.number)
            if shown.number not in private:
                findings.differ("attempt", "this was no private attempt", _RESTORE, file=file)
            elif shown.ladder and shown.scores is not None:
                _is_there(file.with_suffix(SUFFIX), findings)
    return attempts


def _audit_limits(
    history: History,
    attempt: Attempt,
    earlier: Sequence[Attempt],
    rules: Sequence[Rules],
    findings: Findings,
) -> None:
    if attempt.waived:
        return
    path = history.receipt_place(attempt.team, attempt.run, attempt.digest)
    received = Receipt.read(path).time if path.is_file() else None
    breaches = [_breach(some, attempt, earlier, received) for some in rules]
    if all(breaches):
        remedy = "A maintainer decides what follows: see `sealboard disqualify`."
        file = history.attempt_file(attempt.team, attempt.number)
        findings.differ("limit", f"this attempt {breaches[0]}", remedy, file=file)


def _breach(
    rules: Rules, attempt: Attempt, earlier: Sequence[Attempt], received: datetime | None
) -> str:
    """Return which rule an attempt broke, or nothing."""
    allowance = rules.allowance([other.counted_from for other in earlier], attempt.counted_from)
    if allowance.left_in_total == 0:
        return f"is over the limit of {rules.attempts_total} in all"
    if allowance.left_today == 0:
        return f"is over the limit of {rules.attempts_per_day} in 24 hours"
    if rules.window(attempt.time) == "early":
        return "was made before the benchmark opened"
    if received and rules.window(received) == "late":
        return "is of a run that came after the deadline"
    return ""


def _audit_receipts(benchmark: Benchmark, runs: Sequence[Run], findings: Findings) -> None:
    """Check that each receipt's attempt exists: the chain cannot show that the last was deleted."""
    history, received = History(benchmark), set()
    for path in sorted(history.folder.glob("receipts/*/*.json")):
        team = present_id(benchmark, path.parent.name)
        received.add(f"{team}/{path.stem.rpartition('.')[0]}")
        with findings.checking("attempt"):
            if number := Receipt.read(path).attempt:
                _is_there(history.attempt_file(team, number), findings)
    for run in runs:
        if run.id in received and not history.receipt_file(run).is_file():
            what = "these are not the files that a pull request brought under this name"
            findings.note(
                what, "Git's history tells which maintainer put them here.", file=run.folder
            )


def _audit_commits(benchmark: Benchmark, findings: Findings) -> None:
    checkout = benchmark.root / RESULTS
    if checkout.is_dir() and not past.has_whole_history(checkout):
        findings.note(
            "this is no checkout with its whole history, so attempts deleted with their receipts "
            "would go unseen",
            "Check out the branch `results` here.",
            file=checkout,
        )
    if (checkout / ".git").exists():
        pattern = f"{first_slug(benchmark)}/attempts/*/*.json"
        for file, commit in past.changed_since_added(checkout, pattern).items():
            if _is_there(checkout / file, findings):
                what = f"this attempt is not as commit {commit} added it"
                findings.differ("attempt", what, _RESTORE, file=checkout / file)


def _is_there(path: Path, findings: Findings) -> bool:
    if not path.is_file():
        findings.differ("attempt", "this attempt was deleted", _RESTORE, file=path)
    return path.is_file()
