"""A split of a suite as its page shows it: the overall score, and a shaded column for each part."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from sealboard.board.suite import Suite
from sealboard.metrics.base import Metric
from sealboard.render import paths
from sealboard.render.splits import AnyLine, Cell, Line, SplitView
from sealboard.results.leaderboard import Leaderboard
from sealboard.results.suite import SuiteLeaderboard


@dataclass(frozen=True)
class PartColumn:
    """A part on one split. `split` is None if the part lacks that split."""

    slug: str
    title: str
    metric: Metric
    weight: float
    share: float
    page: str
    split: SplitView | None
    ends: tuple[float, float]
    """The worst and the best score in the column but for baselines, between which it is shaded."""

    def heat(self, cell: Cell) -> int:
        """Return how strongly a score is shaded, from 0 to 100."""
        worst, best = self.ends
        if cell.score is None or cell.capped:
            return 0
        share = (cell.score - worst) / (best - worst) if best != worst else 0.5
        return round(10 + 90 * min(max(share, 0), 1))


class SuiteSplitView(SplitView):
    """A suite's split. `parts` has the same split of each part that has it."""

    def __init__(
        self,
        suite: Suite,
        table: SuiteLeaderboard,
        folder: str,
        titles: Mapping[str, str],
        live: Leaderboard | None,
        parts: Mapping[str, SplitView],
    ) -> None:
        self._suite, self._parts, self._rows = suite, parts, table.cells
        super().__init__(table, folder, titles, live)
        self.paired = table.paired
        self.lacking = [suite.parts[slug] for slug in suite.lacking(self.split.kind)]
        self.failed = [
            line.run
            for line in self.lines
            if any(row.entry.failed for row in self._rows[line.run.id].values())
        ]
        self.complete = [line for line in self.lines if line.cells[0].score is not None]

    def metric_page(self, metric: Metric) -> str:
        """Return a part's leaderboard, or this one for the overall score."""
        if part := self._parts.get(metric.name):
            return part.page
        return f"{metric.name}/index.html" if metric.name in self._suite.parts else self.page

    @cached_property
    def parts(self) -> list[PartColumn]:
        """Return the columns that follow the overall score."""
        suite, columns = self._suite, []
        for index, (slug, part) in enumerate(suite.parts.items(), 1):
            main = part.metrics[0]
            cells = (line.cells[index] for line in self.everything if line.kind != "baseline")
            scores = [c.score for c in cells if c.score is not None and not c.capped] or [0.0]
            ends = (max(scores), min(scores)) if main.sign < 0 else (min(scores), max(scores))
            weights = suite.declared.parts[slug], suite.weights[slug]
            page, split = self.columns[index].page, self._parts.get(slug)
            columns.append(PartColumn(slug, part.title, main, *weights, page, split, ends))
        return columns

    @cached_property
    def borrowed(self) -> dict[str, list[str]]:
        """Return, by entry, the parts in which a Ladder shows its team's best run instead."""
        found = {
            id: [slug for slug, row in rows.items() if row.run.id != id]
            for id, rows in self._rows.items()
        }
        return {id: slugs for id, slugs in found.items() if slugs}

    def source(self, line: Line, slug: str) -> tuple[str, str] | None:
        """Return the name and the page of the run that has an entry's score in a part."""
        row = self._rows[line.run.id].get(slug)
        return (row.run.title, paths.run_page(row.run)) if row else None

    def gap(self, line: AnyLine) -> str:
        """Say why an entry has no overall score."""
        scores = sum(cell.score is not None for cell in line.cells[1:])
        count = len(self._rows[line.run.id]) if isinstance(line, Line) else scores
        if line.kind == "reported" and count == len(self.parts):
            return "not ranked"
        total = len(self.parts)
        return f"{count} of {total} parts" if count < total else "no score in a part"
