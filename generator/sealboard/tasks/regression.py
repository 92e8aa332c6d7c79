"""Predicting a number for each item."""

from collections.abc import Sequence
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from sealboard.errors import Report, fault
from sealboard.metrics.base import Metric, Values
from sealboard.metrics.regression import MAE, PEARSON, R2, RMSE, SPEARMAN
from sealboard.metrics.scikit import Call, check_usable
from sealboard.reading.source import Source
from sealboard.reading.tables import Table
from sealboard.tasks.base import Files, Outcome
from sealboard.tasks.tabular.items import IdIndex, ItemList
from sealboard.tasks.tabular.task import (
    PREDICTION,
    TRUTH,
    Answers,
    ScikitTask,
    read_numbers,
    refuse_blanks,
)


@dataclass(frozen=True)
class Estimates:
    """A run: the row of each id, and the number in each row."""

    rows: IdIndex
    numbers: Values


class Regression(ScikitTask[Estimates]):
    """One number for each item, scored by how near it is."""

    name = "regression"
    title = "Regression"
    version = 2
    changes = MappingProxyType(
        {
            2: "A first row that is an item is not taken for a header. Rows whose Usage is Ignored "
            "are not scored. A number such as 1.234.567 is read whole."
        }
    )
    metrics = (RMSE, MAE, R2, SPEARMAN)
    more_metrics = f"pearson, or {ScikitTask.more_metrics}"
    numeric_truth = numeric_prediction = True
    run_format = """\
A table with one row for **every** item: its id and the number that you predict.

```csv
id,prediction
a1,208500
a2,181500.5
```

JSON such as `{"a1": 208500, "a2": 181500.5}` works too. If the items have no ids, write one number
on each line, in their order.
"""

    def metric(self, name: str) -> Metric:
        metric = PEARSON if name.lower() == PEARSON.name else super().metric(name)
        if isinstance(metric.reduce, Call) and metric.reduce.takes_probabilities:
            raise fault(f"{metric.name} needs classes", "Choose a metric of numbers.")
        return metric

    def read_truths(self, table: Table) -> list[float]:
        truths: list[float] = read_numbers(table, TRUTH).tolist()
        return truths

    def read_reference(self, files: Files, metrics: Sequence[Metric]) -> Answers:
        answers = super().read_reference(files, metrics)
        for metric in metrics:
            check_usable(metric, np.column_stack([answers.truths, answers.truths]))
        return answers

    def read_run(
        self, files: Sequence[Source], public: ItemList | None, report: Report
    ) -> Estimates:
        table = self.read_predictions(files, report, public)
        self.require_prediction(table)
        refuse_blanks(table, PREDICTION)
        numbers = read_numbers(table, PREDICTION)
        return Estimates(self.check_ids(table, numbers, public), numbers)

    def score(self, run: Estimates, reference: Answers, metrics: Sequence[Metric]) -> Outcome:
        truths, predicted = np.array(reference.truths), run.numbers[reference.rows_in(run.rows)]
        errors, pairs = predicted - truths, np.column_stack([truths, predicted])
        own = {RMSE.name: errors**2, MAE.name: np.abs(errors)}
        return Outcome(
            {metric.name: own.get(metric.name, pairs) for metric in metrics},
            {TRUTH: reference.truths, PREDICTION: predicted.tolist()},
        )
