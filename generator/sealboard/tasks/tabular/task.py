"""A task whose reference has one answer for each id."""

import json
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Container, Hashable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import PurePosixPath
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from sealboard.errors import Problem, Report, SealboardError, fault
from sealboard.metrics.base import Metric
from sealboard.metrics.scikit import is_scikit_name, scikit_metric
from sealboard.reading.cells import label
from sealboard.reading.columns import Cells, Codes, Indices
from sealboard.reading.files import only
from sealboard.reading.header import FIRST_ROW_IN_DOUBT
from sealboard.reading.ids import check_count, compare
from sealboard.reading.layout import COMMENT_LIKE_A_ROW
from sealboard.reading.source import Source, once_per_file
from sealboard.reading.tables import Table
from sealboard.tasks.base import Files, Items, Option, Role, Task
from sealboard.tasks.dividing import quantiles, stratified
from sealboard.tasks.records import ID_NAMES
from sealboard.tasks.tabular.items import (
    GROUP,
    IdIndex,
    ItemList,
    fill_groups,
    read_items,
    side_column,
    write_ids,
)
from sealboard.tasks.tabular.sheets import (
    ANSWERS,
    PREDICTIONS,
    TRUTHS,
    Wanted,
    find_name,
    read_sheet,
    require_answer,
    write_columns,
    write_sheet,
)
from sealboard.tasks.tabular.usage import read_usage, without_ignored
from sealboard.tasks.usage import PUBLISHED

TRUTH, PREDICTION = "truth", "prediction"

COLUMN_OPTIONS = (
    Option("column", "", "The reference's column of answers, where its header leaves doubt."),
    Option("id-column", "", "The column of ids, where a header leaves doubt."),
)

_SPREADSHEET_ERRORS = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}

_LARGEST = 1e100
"""Squares and sums of numbers up to here stay finite."""

_ENOUGH_TO_TELL = 5
"""With fewer items than this, a column could equal the answers by chance."""

Run = TypeVar("Run")

_Reference = tuple[Table, IdIndex, Sequence[Any]]


@dataclass(frozen=True)
class Answers:
    """A split's items, and the truth of each. `index` has their ids, in the same order."""

    items: Items
    truths: Sequence[Any]
    index: IdIndex

    def rows_in(self, run: IdIndex) -> Indices:
        """Return each item's row in a run. Validation has made sure that it has one."""
        rows = run.find(self.index.ids)
        if (rows < 0).any():
            raise KeyError("an item of the reference is not in the public list")
        return rows


class TabularTask(Task[ItemList | None, Answers, Run]):
    """Reads references and item lists, and checks a run's ids. A run must have every item."""

    roles = (
        Role("reference", "A table with the id and the answer of each item.", holds_answers=True),
        Role(
            "items",
            "The ids that a run must have, with optional columns category (for breakdowns) and "
            "group (items that are resampled together).",
            required=False,
        ),
    )
    options: Sequence[Option] = COLUMN_OPTIONS
    numeric_truth = False
    numeric_prediction = False
    verbatim = False
    """Whether truths and predictions are read so that `Table.verbatim` can return them."""
    by_position = False
    """Whether a file may have one answer on each line, and no ids."""

    @abstractmethod
    def read_truths(self, table: Table) -> Sequence[Any]:
        """Return the reference's answers, noting bad ones in the table's report."""

    def find_truths(self, table: Table) -> Table:
        """Return a reference's table with the column `truth`, if it is made from other columns."""
        return table

    def write_reference(self, name: str, ids: Sequence[str], truths: Sequence[Any]) -> Source:
        """Return a file that reads back as these answers. `name` has no extension."""
        header = [self.settings["id-column"] or "id", self.settings["column"] or TRUTH]
        return write_columns(f"{name}.csv", header, [ids, list(map(str, truths))])

    def sample_prediction(self) -> str:
        """Return a prediction that is valid for any item."""
        return "0"

    def read_public(self, files: Files) -> ItemList | None:
        return read_items(files["items"], self._id_names) if "items" in files else None

    def read_reference(self, files: Files, metrics: Sequence[Metric]) -> Answers:
        table, index, truths = self._answers(files)
        if not (listed := self.read_public(files)):
            return Answers(Items(index.texts), truths, index)
        table, unlisted = replace(table, report=Report()), listed.rows.find(index.ids) < 0
        remedy = "Add it to the items file, or leave that file out."
        table.error(
            "an id is not in the list of items", remedy, np.sort(index.rows[unlisted]), "id"
        )
        table.report.check()
        return Answers(listed.select(index), truths, index)

    def items(self, reference: Answers) -> Items:
        return reference.items

    def review_reference(self, files: Files, report: Report) -> list[str]:
        report.warnings += self._answers(files)[0].report.warnings
        return []

    def public_from_run(self, files: Files, load: Callable[[], Sequence[Source]]) -> Files:
        table, index, _ = self._answers(files)
        doubt = None if "items" in files else _doubt(table)
        shuffled = index.ids[0].as_py() == "0" and (np.diff(index.rows) < 0).any()
        if table.by_position or not (doubt or shuffled):
            return {}
        first = doubt.examples[:1] if doubt else ()
        with_first = IdIndex.of([*index.texts, *first])
        try:
            run = self.read_predictions(load(), Report(), ItemList(with_first, {}))
        except SealboardError:  # Scoring the run reports it.
            return {}
        if run.by_position and shuffled:
            remedy = "The reference's ids are not in order, so start each row with one."
            raise fault("there is no id column", remedy, file=run.name)
        if run.by_position or not doubt or (is_item := _is_item(doubt, table, run)) is None:
            return {}
        ids = (key for key in with_first if is_item or key not in first)
        return {"items": write_ids("items.csv", [IdIndex.of(ids)])}

    def read_predictions(
        self, files: Sequence[Source], report: Report, public: ItemList | None = None
    ) -> Table:
        """Return a run's table, which has the column `prediction` if one is plainly that."""
        return read_sheet(
            only(files), self._wanted_prediction(), report, public.rows if public else None
        )

    def require_prediction(self, table: Table) -> None:
        """Refuse a run in which no column is plainly the prediction."""
        require_answer(table, self._wanted_prediction(), "Name the columns id and prediction.")

    def check_ids(self, table: Table, answers: Any, public: ItemList | None) -> IdIndex:
        """Return the row of each id of a run, noting repeated, unknown and missing ones.

        `answers[row]` is what two rows with the same id must agree on.
        """
        if not public:
            return IdIndex.read(table, answers)
        known = public.rows
        rows = IdIndex(table.strings("id").combine_chunks()).find(known.ids)
        if len(table) == len(known) and (rows >= 0).all():  # Each listed id is there just once.
            return IdIndex(known.ids, rows)
        index, report = IdIndex.read(table, answers), table.report
        if table.by_position:
            check_count(len(table), known, report, file=table.name)
            return index
        ids, lines, unit = table.text("id"), table.lines, table.unit
        compare(ids, known, report, file=table.name, lines=lines, unit=unit, missing="error")
        return index

    def derive_public(self, given: Files, splits: Sequence[Files]) -> dict[str, Source]:
        indexes = []
        for files in splits:
            table, index, _ = self._answers({**given, **files})
            indexes.append(index)
            if table.by_position and len(splits) > 1:
                raise fault(
                    "there is no id column, so the items of the splits cannot be told apart",
                    "Add ids, or give all the answers as one file with --final-share.",
                    file=table.name,
                )
            if read_usage(table):  # A list without the Ignored rows would tell which they are.
                whole = read_sheet(files["reference"], self._wanted_truth(), Report())
                indexes.append(IdIndex.of(whole.text("id")))
            if listed := files.get("items") or given.get("items"):
                self._refuse_answers_in(listed, table)
                indexes.append(read_items(listed, self._id_names).rows)
        if not indexes or "items" in given:
            return {}
        return {"items": write_ids("items.csv", indexes)}

    def check_public(self, files: Files, report: Report) -> None:
        if "items" not in files:
            return
        table = read_sheet(files["items"], Wanted(id_names=self._id_names), report)
        name = find_name(table.others, self._wanted_truth().names)
        if name is not None and len(set(table.text(name))) > 1:
            what = "the list of items seems to have a column of answers"
            report.error(what, "Remove that column, or rename it.", file=table.name)
        if read_usage(replace(table, report=Report())):
            report.error(*PUBLISHED, file=table.name)

    def sample_run(self, public: ItemList | None) -> list[Source]:
        rows = ((key, self.sample_prediction()) for key in (public.rows if public else "123"))
        return [write_sheet("sample.csv", ["id", PREDICTION], rows)]

    def constant_scores(self, reference: Answers, metrics: Sequence[Metric]) -> dict[str, float]:
        truths, ids = reference.truths, reference.items.ids
        commonest = Counter(truths).most_common(1)[0][0]
        guesses = [repr(float(np.mean(truths)))] if self.numeric_truth else []
        guesses += [json.dumps(commonest) if isinstance(commonest, tuple) else str(commonest)]
        for guess in guesses:  # The mean will not do where classes are numbers.
            file = write_columns("guess.csv", ["id", PREDICTION], [ids, [guess] * len(ids)])
            try:
                run = self.read_run([file], None, report := Report())
                report.check()
                outcome = self.score(run, reference, metrics)
            except SealboardError:
                continue
            scored = (metric for metric in metrics if metric.name in outcome.values)
            return {**outcome.scores, **{m.name: m.reduce(outcome.values[m.name]) for m in scored}}
        return {}

    def divide(self, files: Files, share: float, rng: np.random.Generator) -> tuple[Files, Files]:
        items, truths = self.division_items(files), self.read_reference(files, ()).truths
        strata: Sequence[Hashable] = quantiles(np.array(truths)) if self.numeric_truth else truths
        first = stratified(strata, share, rng, items.groups)
        return (
            self.select(files, set(compress(items.ids, first))),
            self.select(files, set(compress(items.ids, ~first))),
        )

    def division_items(self, files: Files) -> Items:
        table, index, _ = self._answers(files)
        items = self.read_reference(files, ()).items
        if not items.groups and (own := side_column(table, GROUP)):
            return Items(items.ids, fill_groups(items.ids, _take(own, index.rows)))
        return items

    def select(self, files: Files, ids: Set[str]) -> Files:
        answers, name = self.read_reference(files, ()), PurePosixPath(files["reference"].name).stem
        rows = np.flatnonzero([key in ids for key in answers.items.ids])
        kept = _take(answers.items.ids, rows), _take(answers.truths, rows)
        return {**files, "reference": self.write_reference(name, *kept)}

    def usage(self, files: Files) -> Mapping[str, str]:
        table = self._answers(files)[0]
        usage = read_usage(table)
        return dict(zip(table.text("id"), usage, strict=True)) if usage else {}

    @property
    def _id_names(self) -> tuple[str, ...]:
        return (self.settings["id-column"],) if self.settings["id-column"] else ()

    def _wanted_truth(self) -> Wanted:
        """Return how to find the columns of a reference."""
        chosen = self.settings["column"]
        return self._wanted(TRUTH, [chosen] if chosen else [*TRUTHS, *ANSWERS], self.numeric_truth)

    def _wanted_prediction(self) -> Wanted:
        """Return how to find the columns of a run."""
        names = [*PREDICTIONS, *filter(None, [self.settings["column"]]), *ANSWERS]
        return self._wanted(PREDICTION, names, self.numeric_prediction)

    def _wanted(self, answer: str, names: Sequence[str], numeric: bool) -> Wanted:
        return Wanted(answer, names, self._id_names, numeric, self.verbatim, self.by_position)

    def _answers(self, files: Files) -> _Reference:
        """Return a split's reference, whose first row is an item if the list of items has it."""
        found = table, _, _ = _once(files["reference"], self._read_answers)
        if not (listed := self.read_public(files)) or table.by_position:
            return found
        if not _doubt(table) and len(Cells(listed.rows.ids).rows_of([table.columns["id"].at(0)])):
            return found
        again = self._read_answers(files["reference"], listed.rows)
        if len(again[0]) == len(table):
            return found  # The list may have been made from this very guess, so its warning stays.
        if len(again[0]) < len(table):
            again[0].report.warn(
                "the first row is read as a header, as the list of items lacks its id",
                "If it is an item, start the file with a header that calls its first column id.",
                file=table.name,
                examples=[cells.at(0) for cells in table.columns.values()],
            )
        return again

    def _read_answers(self, source: Source, known: Container[str] | None = None) -> _Reference:
        """Return a reference's table, its ids in order, and the truth of each."""
        report, wanted = Report(), self._wanted_truth()
        table = without_ignored(read_sheet(source, wanted, report, known))
        table = table if self.settings["column"] else self.find_truths(table)
        require_answer(table, wanted, "Name it truth, or give its name with --option column=NAME.")
        if self.settings["column"] and table.header and not find_name(table.header, wanted.names):
            remedy = "Correct the option, or leave it out."
            raise fault("no column has the name in option 'column'", remedy, file=table.name)
        refuse_blanks(table, TRUTH)
        truths = self.read_truths(table)
        index = IdIndex.read(table, truths)
        # This warning may mean that an item is lost.
        report.errors += [
            warning for warning in report.warnings if warning.code == COMMENT_LIKE_A_ROW
        ]
        report.check()
        return table, index.in_order, _take(truths, index.in_order.rows)

    def _refuse_answers_in(self, listed: Source, reference: Table) -> None:
        """Refuse a list of items in which some column, under any name, repeats the answers."""
        table = read_sheet(listed, Wanted(id_names=self._id_names), Report())
        if not table.others:
            return
        truths = dict(zip(reference.text("id"), reference.labels(TRUTH), strict=True))
        shared = [(row, truths[key]) for row, key in enumerate(table.text("id")) if key in truths]
        if len(shared) < _ENOUGH_TO_TELL or len({truth for _, truth in shared}) < 2:
            return
        for cells in table.others.values():
            if all(label(cells.at(row)) == truth for row, truth in shared):
                what = "a column of the list of items holds the answers"
                raise fault(what, "Remove it, or leave that file out.", file=table.name)


class ScikitTask(TabularTask[Run]):
    """A task that also takes any metric of scikit-learn."""

    by_position = True
    more_metrics = "any of scikit-learn, as sklearn.FUNCTION or sklearn.FUNCTION@ARGUMENT-VALUE"

    def metric(self, name: str) -> Metric:
        own = name.lower().replace("_", "-")
        if own not in (metric.name for metric in self.metrics) and is_scikit_name(name):
            return scikit_metric(name)
        return super().metric(own)


def refuse_blanks(table: Table, column: str) -> None:
    """Note the cells of a column that are empty, or hold a spreadsheet's error."""
    table.refuse_empty(column, "Fill it in.")
    failed = table.columns[column].rows_of(_SPREADSHEET_ERRORS)
    table.error(f"the {column} is a spreadsheet's error", "Correct its formula.", failed, column)


def read_numbers(table: Table, column: str) -> NDArray[np.float64]:
    """Return a column of numbers, noting those that are not finite or too large to work with."""
    numbers = table.numbers(column)
    what, remedy = f"the {column} is too large", f"Keep it within ±{_LARGEST:g}."
    table.error(what, remedy, np.abs(numbers) > _LARGEST, column)
    return numbers


def _is_item(first_row: Problem, reference: Table, run: Table) -> bool | None:
    """Tell whether a run shows that a reference's first row is an item, or None if it cannot."""
    rows = run.columns["id"].rows_of(first_row.examples[:1])
    is_plain = run.unit == "record" or find_name(run.header or (), ID_NAMES)
    if not len(rows) or is_plain or PREDICTION not in run:
        return bool(len(rows))
    # The run's row may be a header too, unless it is further down or predicts some item's answer.
    said = run.columns[PREDICTION].at(rows[0])
    is_item = said != first_row.examples[-1] and (rows[0] > 0 or said in reference.text(TRUTH))
    return True if is_item else None


def _doubt(table: Table) -> Problem | None:
    return next((w for w in table.report.warnings if w.code == FIRST_ROW_IN_DOUBT), None)


@once_per_file
def _once(source: Source, read: Callable[[Source], _Reference]) -> _Reference:
    """Parse a reference once, though deriving, checking and dividing each ask for it."""
    return read(source)


def _take(values: Sequence[Any], rows: Indices) -> Sequence[Any]:
    return values.take(rows) if isinstance(values, Codes) else [values[at] for at in rows.tolist()]
