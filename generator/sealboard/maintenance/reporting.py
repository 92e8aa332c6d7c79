"""Adding a table's results to `reported.yml`, beside what is there and what a person has edited.

What each row said when it was last read is kept in a second file. So a difference between a table
and a stored result is known to be either a correction, which is taken, or an edit, which stays.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import yaml
from pydantic import Field

from sealboard.board.benchmark import Benchmark
from sealboard.board.benchmark_settings import BenchmarkSettings
from sealboard.board.ledger import Kind, Ledger
from sealboard.board.names import check_name
from sealboard.board.records import Record
from sealboard.board.renames import check_not_given_up, present_id
from sealboard.board.reported import REPORTED_FILE, Reported, ReportedResult, reported_file
from sealboard.board.repository import Board
from sealboard.board.settings import dump_settings, make_settings, parse_settings, schema_comment
from sealboard.board.storage import write_file, write_folder
from sealboard.board.suite import Suite
from sealboard.errors import Report, fault, suggestion
from sealboard.maintenance.result_tables import Request, ResultTable, read_results
from sealboard.reading.source import Source
from sealboard.reading.text import decode
from sealboard.results.reported import NO_SPLIT, main_split, rating_metrics
from sealboard.results.standings import read_standings
from sealboard.tasks.none import NO_TASK

LAST_READ = "reported.last-read.json"

_REMARK = re.compile("# ?(.*)")
_COMMENT = "Edit this freely. `sealboard report` keeps your edits when it reads a table again."

Values = dict[str, Any]
"""A result with one key for each thing that can be edited, such as `name` and `scores.f1`."""


class LastRead(Record):
    """What each row said when `report` last read it, by the id of its result."""

    rows: dict[int, Values] = Field(default={})


@dataclass
class Outcome:
    """What a table changed. `corrected` names the results, and the others count them."""

    table: ResultTable
    split: str = ""
    added: int = 0
    unchanged: int = 0
    ratings: int = 0
    corrected: list[str] = field(default_factory=list)


def new_benchmark(board: Board, slug: str) -> Benchmark:
    """Return a benchmark for reported results alone. `report_table` writes it."""
    check_not_given_up(board.benchmarks_and_suites(), "benchmark", check_name(slug, "benchmark"))
    return Benchmark(board.root, slug, BenchmarkSettings(task=NO_TASK), Ledger())


def report_table(
    board: Board,
    benchmark: Benchmark,
    file: Source,
    split: str | None,
    request: Request,
    report: Report,
) -> Outcome:
    """Store a table's results for a split. Nothing is written unless all of it is right."""
    stored, folder = benchmark.reported, board.root / benchmark.folder
    has_metrics = benchmark.has_task or stored.metrics
    known = [*benchmark.metrics, *rating_metrics(benchmark)] if has_metrics else []
    kind, table = (
        _kind(benchmark, split, report),
        read_results(file, benchmark, known, request, report),
    )
    rows = [result.model_copy(update={"split": kind}) for result in table.results]
    rows = _with_runs(board, benchmark, rows, report) if benchmark.has_task else rows
    outcome = Outcome(table, ratings=sum(bool(row.run) for row in rows))
    outcome.split = next((split.name for split in benchmark.splits if split.kind == kind), "")

    path, memory = folder / REPORTED_FILE, folder / LAST_READ
    before = LastRead.read(memory) if path.is_file() and memory.is_file() else LastRead()
    merge = _Merge(benchmark, before.rows, outcome, report)
    merge.add([_flat(row) for row in rows])
    results = [make_settings(ReportedResult, **_nested(values)) for values in merge.results]
    after = Reported(metrics={**stored.metrics, **table.declared}, results=results)
    text = _dump(after, decode(Source(path.name, path.read_bytes())) if path.is_file() else "")
    parse_settings(Reported, reported_file(benchmark.slug), text)  # It could be too large.
    if not folder.exists():
        comment = f"{schema_comment('benchmark', 2)}\nAdd a title and a summary, if you like."
        files = {"benchmark.yml": dump_settings(benchmark.settings, comment), REPORTED_FILE: text}
        write_folder(folder, files | {"ledger.yml": benchmark.ledger.dump()})
    elif after != stored:
        write_file(path, text)
    LastRead(rows=merge.last_read).write(memory)
    return outcome


def _kind(benchmark: Benchmark, name: str | None, report: Report) -> Kind | None:
    """Return the split that a table is of. With no splits, it follows whichever comes."""
    splits = benchmark.splits or [NO_SPLIT]
    kind = benchmark.kind_of(name) if name else main_split(benchmark).kind
    split = next((split for split in splits if split.kind == kind), None)
    if split is None:
        remedy = suggestion(kind, [split.name for split in splits])
        raise fault(f"{benchmark.slug} has no {kind} split", remedy)
    if not split.shown:
        what = f"the site shows these results only once the {split.name} split is revealed"
        report.warn(what, "The file itself is public as soon as you push it.")
    return kind if benchmark.splits else None


def _with_runs(
    board: Board, benchmark: Benchmark, rows: Sequence[ReportedResult], report: Report
) -> list[ReportedResult]:
    """Tie each row that has ratings alone to the run that it names, if the board has that run."""
    own, named = {metric.name for metric in benchmark.metrics}, defaultdict(set)
    for run in board.runs(benchmark.slug, Report()):
        for team in {run.team, board.team(run.team).title}:
            for name in (f"{team}/{run.name}", team, run.name):
                named[name.casefold()].add(run.id)
    fingerprints = {
        (split.kind, id): entry.fingerprint
        for split in ([] if isinstance(benchmark, Suite) else benchmark.splits)
        if (standings := read_standings(benchmark, split))
        for id, entry in (standings.entries | standings.late).items()
    }
    tied, strangers, doubtful = [], [], []
    for row in rows:
        name = f"{row.team}/{row.name}" if row.team and "/" not in row.name else row.name
        ids = named.get(re.sub(r"\s*/\s*", "/", name).casefold(), set())
        if own & row.scores.keys() or not ids:
            strangers += [name] if named and not own & row.scores.keys() else []
            tied.append(row)
        elif len(ids) > 1:
            doubtful.append(name)
        else:
            seen = fingerprints.get((row.split or "live", id := min(ids)), "")
            about = {"name": "", "team": "", "run": id, "fingerprint": seen}
            tied.append(row.model_copy(update=about))
    if doubtful:
        raise fault("a name fits several runs", "Write it as TEAM/RUN.", examples=doubtful)
    if strangers:
        what = "a row names no run of this board, so it stands as a reported result of its own"
        report.warn(what, "To rate a run, name it as TEAM/RUN.", examples=strangers)
    return tied


class _Merge:
    """The stored results and what was last read of each, as a table's rows are added to them."""

    def __init__(
        self, benchmark: Benchmark, last: Mapping[int, Values], outcome: Outcome, report: Report
    ) -> None:
        self._benchmark, self._outcome, self._report = benchmark, outcome, report
        self.results = [_flat(result) for result in benchmark.reported.results]
        self.last_read = dict(last)
        self._last_id = max([0, *last, *(values.get("id", 0) for values in self.results)])
        self._stored: dict[int, Values] = {}
        for number, values in enumerate(self.results, 1):  # A copied entry is a new one.
            own = values.get("id", -number)
            self._stored[-number if own in self._stored else own] = values

    def add(self, rows: Sequence[Values]) -> None:
        """Add the rows that are new, and take the corrections in the others."""
        matches, removed, kept = self._match(rows), [], []
        for index, row in enumerate(rows):
            name, id = row.get("name") or row["run"], matches.get(index)
            if id is None:
                self.results.append({"id": (id := self._new_id()), **row})
                self._outcome.added += 1
            elif (stored := self._stored.get(id)) is None:
                removed.append(name)
            else:
                before = self.last_read.get(id, {})
                news = {k: v for k, v in row.items() if v not in (before.get(k), stored.get(k))}
                taken = {k: v for k, v in news.items() if stored.get(k) == before.get(k)}
                kept += [f"{name}: {key}" for key in news if key not in taken]
                stored |= taken
                if id < 0:
                    stored["id"] = id = self._new_id()
                self._outcome.corrected += [name] if taken else []
                self._outcome.unchanged += not taken
            self.last_read[id] = self.last_read.get(id, {}) | row
        file = reported_file(self._benchmark.slug)
        if kept:
            what = "the table differs from a value that was edited here, and the edit stays"
            self._report.warn(what, "If the table is right, edit it.", file=file, examples=kept)
        if removed:
            what = "a row of the table was deleted from this file, and stays out"
            remedy = f"To have it back, delete it from {LAST_READ} too."
            self._report.warn(what, remedy, file=file, examples=removed)

    def _new_id(self) -> int:
        self._last_id += 1
        return self._last_id

    def _match(self, rows: Sequence[Values]) -> dict[int, int]:
        """Return the id of the result that each row has been before, the surest matches first."""
        known = [*self.last_read.items(), *self._stored.items()]
        matches: dict[int, int] = {}

        def pair(key: Callable[[Values], Hashable], fits: Callable[[Values, Values], bool]) -> None:
            candidates, taken = defaultdict(list), set(matches.values())
            for id, values in known:
                candidates[self._split(values), key(values)].append((id, values))
            for index, row in enumerate(rows):
                for id, values in candidates[self._split(row), key(row)]:
                    if index not in matches and id not in taken and fits(row, values):
                        matches[index] = id
                        taken.add(id)

        pair(self._name, lambda a, b: _same_scores(a, b) and _same_details(a, b))
        again = bool(matches)
        pair(self._name, _same_details)
        pair(self._name, _same_scores)
        if again:  # Only in a table that was read before is a new name taken for a correction.
            pair(
                lambda values: ("run" in values, values.get("date")),
                lambda a, b: "run" not in a and _same_scores(a, b) and _same_details(a, b),
            )
        return matches

    def _name(self, values: Values) -> str:
        if "run" in values:
            return "run " + present_id(self._benchmark, values["run"])
        return f"name {values['name']}".casefold()

    def _split(self, values: Values) -> str:
        return str(values.get("split") or main_split(self._benchmark).kind)


def _same_details(a: Values, b: Values) -> bool:
    """Return whether two results agree in the details that both give. A run has one rating."""
    shared = {"team", "date", "source"} & a.keys() & b.keys()
    return "run" in a or all(a[key] == b[key] for key in shared)


def _same_scores(a: Values, b: Values) -> bool:
    shared = [key for key in a if key in b and key.startswith("scores.")]
    return bool(shared) and all(a[key] == b[key] for key in shared)


def _flat(result: ReportedResult) -> Values:
    values = result.model_dump(exclude_defaults=True)
    for group in ("scores", "fields"):
        values |= {f"{group}.{name}": value for name, value in values.pop(group, {}).items()}
    return values


def _nested(flat: Values) -> Values:
    values: Values = {"scores": {}, "fields": {}}
    for key, value in flat.items():
        group, dot, name = key.partition(".")
        (values[group] if dot else values)[name or group] = value
    return values


def _dump(reported: Reported, old: str) -> bytes:
    """Return the file's text. Each comment of the `old` text goes above the result that had it."""
    top, above = _comments(old)
    heading = "\n".join(top) if old else f"{schema_comment('reported', 2)}\n{_COMMENT}"
    blocks = [dump_settings(Reported(metrics=reported.metrics), heading).decode(), "results:\n"]
    for index, result in enumerate(reported.results):
        blocks += [f"# {line}".rstrip() + "\n" for line in above[index]]
        values = [result.model_dump(by_alias=True, exclude_defaults=True)]
        blocks.append(
            yaml.safe_dump(values, sort_keys=False, allow_unicode=True, default_flow_style=None)
        )
    return "".join(blocks).encode()


def _comments(text: str) -> tuple[list[str], Mapping[int, list[str]]]:
    """Return the comments outside the list of results, and those of each result by its place."""
    root = yaml.compose(text, yaml.BaseLoader)
    start, entries = 0, []
    for key, value in root.value if isinstance(root, yaml.MappingNode) else ():
        if key.value == "results" and isinstance(value, yaml.SequenceNode):
            start, entries = key.end_mark.index, value.value
    tokens = [t for t in yaml.scan(text, yaml.BaseLoader) if t.end_mark.index > t.start_mark.index]
    ends = [0, *(token.end_mark.index for token in tokens)]
    starts = [*(token.start_mark.index for token in tokens), len(text)]
    first_lines = [entry.start_mark.line for entry in entries]
    top: list[str] = []
    above: dict[int, list[str]] = defaultdict(list)
    for end, following in zip(ends, starts, strict=True):
        for found in _REMARK.finditer(text, end, following):
            # A comment on a line of its own belongs to what follows, and any other to its line.
            alone = not text[text.rfind("\n", 0, found.start()) + 1 : found.start()].strip()
            line = text.count("\n", 0, following if alone else found.start())
            place = sum(first <= line for first in first_lines) - 1
            (above[place] if place >= 0 and end >= start else top).append(found[1].rstrip())
    return top, above
