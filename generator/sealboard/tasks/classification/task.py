"""The classification task."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from types import MappingProxyType
from typing import cast

import numpy as np

from sealboard.errors import Report, fault
from sealboard.metrics import classification as scores
from sealboard.metrics.base import Metric, Values
from sealboard.metrics.scikit import Call, check_usable
from sealboard.reading.cells import label
from sealboard.reading.columns import Codes, Indices, release_memory
from sealboard.reading.ids import near_misses
from sealboard.reading.source import Source
from sealboard.reading.tables import Table
from sealboard.tasks.base import Files, Option, Outcome
from sealboard.tasks.classification.classes import (
    classes_of,
    in_class_order,
    respell_binary,
    with_both_binary,
)
from sealboard.tasks.classification.matching import Matched, match, says_classes
from sealboard.tasks.classification.references import (
    describe_classes,
    from_one_hot,
    harmless_classes,
    note_odd_classes,
)
from sealboard.tasks.classification.runs import (
    Predictions,
    check_sums,
    read_class_predictions,
    refuse_nan,
)
from sealboard.tasks.tabular.items import IdIndex, ItemList
from sealboard.tasks.tabular.sheets import write_sheet
from sealboard.tasks.tabular.task import COLUMN_OPTIONS, PREDICTION, TRUTH, Answers, ScikitTask

_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,14}")
_F1_OF = re.compile(r"f1(@[a-z0-9.-]+)+")


@dataclass(frozen=True)
class ClassificationRun:
    """A run: the row of each id, and the predictions in the rows."""

    rows: IdIndex
    predictions: Predictions


class Classification(ScikitTask[ClassificationRun]):
    """One class for each item, or a probability for each class."""

    name = "classification"
    title = "Classification"
    version = 2
    changes = MappingProxyType(
        {
            2: "A first row that is an item is not taken for a header, and real-valued scores "
            "for two classes are not taken for classes. Rows whose Usage is Ignored are not scored."
        }
    )
    more_metrics = (
        "macro-recall; f1@CLASS, or f1@CLASS@CLASS for the mean of several; "
        + ScikitTask.more_metrics
    )
    options = (
        Option(
            "classes",
            "",
            "All class names, with commas between. They become public, and a run that has "
            "another is refused instead of being scored as wrong. `benchmark add` sets it where "
            "the classes are few and tell nothing.",
        ),
        Option("positive", "", "Of two classes, the one that a lone probability is of."),
        Option("probabilities", False, "Refuse a run that gives no probabilities."),
        Option("strict", False, "Scale probabilities to sum to 1, so that padding gains nothing."),
        *COLUMN_OPTIONS,
    )
    metrics = (
        scores.ACCURACY,
        scores.MACRO_F1,
        scores.BALANCED_ACCURACY,
        scores.MCC,
        scores.ROC_AUC,
        scores.LOG_LOSS,
    )
    run_format = """\
A table with one row for **every** item: its id and the class that you predict.

```csv
id,prediction
a1,cat
a2,dog
```

For ROC AUC and log loss, give probabilities: one column for each class, named as the class. Each
row sums to 1, and its likeliest class is the prediction. With two classes, one column is enough,
and for ROC AUC it may hold any real scores.

```csv
id,cat,dog
a1,0.9,0.1
a2,0.25,0.75
```

JSON such as `{"a1": "cat"}` or `{"a1": {"cat": 0.9, "dog": 0.1}}` works too. If the items
have no ids, write one class on each line, in their order.
"""

    @cached_property
    def _declared(self) -> list[str]:
        return in_class_order(filter(None, map(label, self.settings["classes"].split(","))))

    @cached_property
    def _positive(self) -> str:
        return label(self.settings["positive"])

    def metric(self, name: str) -> Metric:
        own = name.lower().replace("_", "-")
        if own == "f1":
            raise fault("'f1' could mean several metrics", "Choose macro-f1, or f1@CLASS for one.")
        if _F1_OF.fullmatch(own):
            return scores.f1_of(list(dict.fromkeys(own.split("@")[1:])))
        return scores.MACRO_RECALL if own == scores.MACRO_RECALL.name else super().metric(name)

    def find_truths(self, table: Table) -> Table:
        return from_one_hot(table)

    def review_reference(self, files: Files, report: Report) -> list[str]:
        super().review_reference(files, report)
        counts = self._counts(files)
        if not self._declared:
            note_odd_classes(counts, report, files["reference"].name)
        return [describe_classes(counts)]

    def public_options(self, splits: Sequence[Files]) -> dict[str, str]:
        classes = harmless_classes(list(map(self._counts, splits)))
        usable = classes and self._positive in ("", *classes)
        return {"classes": ",".join(classes)} if usable else {}

    def read_truths(self, table: Table) -> Codes:
        truths = table.classes(TRUTH)
        refuse_nan(table, TRUTH, truths)
        self._refuse_undeclared(table, TRUTH, truths)
        return truths

    def read_reference(self, files: Files, metrics: Sequence[Metric]) -> Answers:
        answers = super().read_reference(files, metrics)
        truths = cast(Codes, answers.truths)
        classes = self._classes(truths)
        if self._positive and len(classes) > 2:
            remedy = "Give one of the reference's two classes, or leave the option out."
            raise fault("option 'positive' is not one of two classes", remedy)
        for metric in metrics:
            _chosen_classes(metric, classes)
            if isinstance(metric.reduce, Call):
                perfect = Matched(truths, classes, np.eye(len(classes))[_places(truths, classes)])
                check_usable(metric, self._rows(truths, perfect, _takes_probabilities(metric)))
        return answers

    def read_run(
        self, files: Sequence[Source], public: ItemList | None, report: Report
    ) -> ClassificationRun:
        table = self.read_predictions(files, report, public)
        predictions = read_class_predictions(table, self.settings["probabilities"])
        predictions = check_sums(table, predictions, strict=self.settings["strict"])
        if self._declared:
            self._check_declared(table, predictions)
        rows = self.check_ids(table, predictions, public)
        del table  # The text of the probabilities is several times their size.
        release_memory()
        return ClassificationRun(rows, predictions)

    def score(
        self, run: ClassificationRun, reference: Answers, metrics: Sequence[Metric]
    ) -> Outcome:
        truths = cast(Codes, reference.truths)
        given, classes = run.predictions, self._classes(truths)
        found = match(given, reference.rows_in(run.rows), classes, self._positive)
        if found.probabilities is None:
            metrics = [metric for metric in metrics if not _takes_probabilities(metric)]
        elif given.raw:
            classless = len(given.columns) == 1
            metrics = [
                m for m in metrics if _ranks(m) or not (classless or _takes_probabilities(m))
            ]
            if classless:
                found.predicted = Codes(np.zeros(len(truths), np.int32), [""])
        rows = {
            probabilities: self._rows(truths, found, probabilities)
            for probabilities in set(map(_takes_probabilities, metrics))
        }
        values = {m.name: _item_values(m, rows[_takes_probabilities(m)]) for m in metrics}
        for metric in metrics:
            if chosen := _chosen_classes(metric, classes):
                place = defaultdict(partial(len, chosen), {c: at for at, c in enumerate(chosen)})
                places = [column.apply(place.__getitem__) for column in (truths, found.predicted)]
                values[metric.name] = np.array(places, float).T
        return Outcome(values, {TRUTH: truths, PREDICTION: found.predicted}, found.notes)

    def sample_run(self, public: ItemList | None) -> list[Source]:
        if not (self.settings["probabilities"] and self._declared):
            return super().sample_run(public)
        even = [repr(1 / len(self._declared))] * len(self._declared)
        rows = ([key, *even] for key in (public.rows if public else "123"))
        return [write_sheet("sample.csv", ["id", *self._declared], rows)]

    def constant_scores(self, reference: Answers, metrics: Sequence[Metric]) -> dict[str, float]:
        of_labels = [metric for metric in metrics if not _takes_probabilities(metric)]
        # The best constant probabilities are the shares of the classes. One class counts as two.
        counts = np.bincount(cast(Codes, reference.truths).codes, minlength=2) + 1
        entropy = float(-np.average(np.log(counts / counts.sum()), weights=counts))
        found = super().constant_scores(reference, of_labels) if of_labels else {}
        return found | dict.fromkeys([scores.LOG_LOSS.name, "sklearn.log_loss"], entropy)

    def sample_prediction(self) -> str:
        return "0.5" if self.settings["probabilities"] else next(iter(self._declared), "0")

    def _counts(self, files: Files) -> Counter[str]:
        truths = cast(Codes, self._answers(files)[2])
        return Counter(dict(zip(truths.labels, np.bincount(truths.codes).tolist(), strict=True)))

    def _classes(self, truths: Codes) -> list[str]:
        return in_class_order([*truths.labels, *self._declared, *filter(None, [self._positive])])

    def _rows(self, truths: Codes, found: Matched, probabilities: bool) -> Values:
        """Return each item's truth, then its predicted class or its probabilities, as numbers."""
        if probabilities and found.probabilities is not None:
            return np.column_stack([_places(truths, found.classes), found.probabilities])
        true = set(truths.labels)
        code = _codes(true.union(found.predicted.labels), true, self._positive).__getitem__
        return np.array([truths.apply(code), found.predicted.apply(code)], float).T

    def _check_declared(self, table: Table, predictions: Predictions) -> None:
        classes, columns, report = self._declared, predictions.columns, table.report
        remedy = "The benchmark's option 'classes' lists them."
        if predictions.classes and says_classes(predictions, classes):
            predicted = predictions.classes.renamed(
                respell_binary(predictions.classes.labels, classes)
            )
            self._refuse_undeclared(table, PREDICTION, predicted)
        elif len(columns) == 1 and len(classes) > 2:
            what = "each class needs a column of probabilities"
            report.error(what, remedy, file=table.name)
        if len(columns) > 1 and (odd := set(classes_of(columns, classes)) ^ set(classes)):
            what = "the columns of probabilities are not one for each class"
            report.error(what, remedy, file=table.name, examples=sorted(odd))

    def _refuse_undeclared(self, table: Table, column: str, names: Codes) -> None:
        if known := set(self._declared):
            rows = names.apply(lambda name: name != "" and name not in known)
            remedy = "The benchmark's option 'classes' lists them."
            if near_misses(names.labels, known):
                remedy = f"Mind letter case and punctuation. {remedy}"
            table.error(f"the {column} is not one of the classes", remedy, rows, column)


def _takes_probabilities(metric: Metric) -> bool:
    if isinstance(metric.reduce, Call):
        return metric.reduce.takes_probabilities
    return metric.name in (scores.ROC_AUC.name, scores.LOG_LOSS.name)


def _ranks(metric: Metric) -> bool:
    """Tell whether a metric needs only the order of scores, and no probabilities."""
    return _takes_probabilities(metric) and not re.search("loss|brier", metric.name)


def _chosen_classes(metric: Metric, classes: Sequence[str]) -> list[str]:
    """Return the classes that a metric such as `f1@not-spam` names."""
    if not _F1_OF.fullmatch(metric.name):
        return []
    spelled = [(re.sub(r"[^a-z0-9.]+", "-", c.lower()), c) for c in with_both_binary(classes)]
    found = [[c for key, c in spelled if key == name] for name in metric.name.split("@")[1:]]
    if any(len(candidates) != 1 for candidates in found):
        remedy = "Write a class in lower case, with - for spaces and signs, as in f1@not-spam."
        raise fault(f"{metric.name} does not name one class of the reference after each @", remedy)
    return [name for [name] in found]


def _item_values(metric: Metric, rows: Values) -> Values:
    if metric.name == scores.ACCURACY.name:
        return np.where(rows[:, 0] == rows[:, 1], 1.0, 0.0)
    return scores.log_losses(rows) if metric.name == scores.LOG_LOSS.name else rows


def _codes(names: set[str], true: set[str], positive: str) -> dict[str, int]:
    """Number the classes. Whole numbers keep their value, for metrics that weigh distances."""
    if not positive and all(map(_WHOLE.fullmatch, names)):
        return {name: int(name) for name in names}
    first = with_both_binary(in_class_order(true))
    if positive:
        first = [*(true - {positive} or {" "}), positive]
    ordered = dict.fromkeys([*first, *in_class_order(names)])
    return {name: code for code, name in enumerate(ordered)}


def _places(truths: Codes, classes: Sequence[str]) -> Indices:
    """Return the position of each item's true class among `classes`."""
    return truths.apply({name: at for at, name in enumerate(classes)}.__getitem__)
