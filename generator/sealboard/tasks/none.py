"""What stands in for the task of a benchmark that has reported results alone."""

from collections.abc import Sequence
from typing import NoReturn

from sealboard.errors import fault
from sealboard.metrics.base import Metric
from sealboard.tasks.base import Files, Task

NO_TASK = "none"


class NoTask(Task[None, None, None]):
    """Names the metrics, and refuses runs and references."""

    name, title, run_format = NO_TASK, "Reported results", "This benchmark takes no runs."
    roles = ()

    def __init__(self, metrics: Sequence[Metric]) -> None:
        super().__init__()
        self.metrics = metrics

    def read_public(self, files: Files) -> None:
        """Return nothing, as there are no runs to validate."""

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise fault(
            "this benchmark has reported results alone, and takes no runs or references",
            "An organiser can change that by naming a task in its benchmark.yml.",
        )

    check_roles = load_run = read_run = read_reference = items = score = _refuse
