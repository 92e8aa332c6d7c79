"""Gaps between runs in words and tables. Every one of them comes from `results.verdicts`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

from sealboard.render.scales import Scale, linear
from sealboard.render.splits import Line, SplitView
from sealboard.render.wording import heading
from sealboard.results.verdicts import Gap, Verdict
from sealboard.words import plural

_MOST_IN_GRID = 12
_MOST_CONTENDERS = 40  # Of more, the headline does not look at every pair.


@dataclass(frozen=True)
class Headline:
    """Who is first on a metric, as a sentence whose `lead` is stressed."""

    lead: str
    rest: str
    runs: Sequence[str] = ()
    """The runs that it speaks of."""


def headline(split: SplitView, index: int = 0, on: str = "") -> Headline:
    """Say who is first on a column's metric. `on` replaces the words `on <metric>`."""
    metric = split.columns[index].metric
    cells = {line.run.id: line.cells[index] for line in split.lines}
    ranked = [run for run, cell in cells.items() if cell.rank]
    first = [run for run in ranked if cells[run].best]
    if not first:
        return Headline("No ranked run has a score", f" {on or f'on {heading(metric)}'}.")

    # A run that is not ranked can be higher up the table than the one that is first.
    best, verdicts = cells[first[0]].score or 0, split.verdicts[index]
    above = [
        line.row.baseline
        for line in split.lines
        if not (cell := line.cells[index]).rank and cell.score is not None
        if metric.sign * cell.score > metric.sign * best
    ]
    on = f" {on or f'on {heading(metric)}'}{' among the ranked runs' if above else ''}"
    kind = "baseline" if all(above) else "unranked run"
    note = f" {plural(len(above), kind)} {'has' if len(above) == 1 else 'have'} a better score."
    note = note if above else ""

    could = [run for run in ranked if cells[run].could_lead]
    if len(could) > 1:
        close = len(could) <= _MOST_CONTENDERS and all(
            verdicts.gap(a, b).verdict is Verdict.TOO_CLOSE for a, b in combinations(could, 2)
        )
        why = "they are too close to call" if close else "no gap between them settles it"
        return Headline(f"{plural(len(could), 'run')} could be first", f"{on}: {why}.{note}", could)
    if len(first) > 1:
        lead = f"{plural(len(first), 'run')} share first place"
        return Headline(lead, f"{on}.{note}", first)
    if len(ranked) == 1:
        return Headline("One ranked run so far.", note, first)
    others = (run for run in ranked if run != first[0])
    clear = all(verdicts.gap(first[0], run).verdict is Verdict.REAL for run in others)
    line = split.by_id[first[0]]
    lead = f"{line.team} / {line.run.title} is {'clearly first' if clear else 'first'}"
    return Headline(lead, f"{on}.{note}", first)


@dataclass(frozen=True)
class Pair:
    """One run's main score less another's."""

    a: Line
    b: Line
    gap: Gap

    @property
    def decimals(self) -> int:
        """Return how many decimals the gap is written with: those of the finer score."""
        cells = self.a.cells[0], self.b.cells[0]
        return max(cell.column.grid.decimals_at(cell.score or 0) for cell in cells)

    @property
    def real(self) -> bool:
        """Return whether the gap is real, even allowing for all other pairs."""
        return self.gap.verdict is Verdict.REAL

    @property
    def alone(self) -> bool:
        """Return whether the gap is real for this pair alone."""
        return self.gap.verdict is Verdict.PAIR_ALONE


@dataclass(frozen=True)
class Pairs:
    """The gaps between all the leading runs, and those from each to the next on one scale."""

    lines: Sequence[Line]
    grid: Sequence[Sequence[Pair | None]]
    steps: Sequence[Pair]
    scale: Scale


def leading_pairs(split: SplitView) -> Pairs:
    """Return how a split's leading runs differ. A pair with no difference to show is None."""

    def pair(a: Line, b: Line) -> Pair | None:
        gap = split.verdicts[0].gap(a.run.id, b.run.id)
        return None if a is b or gap.difference is None else Pair(a, b, gap)

    lines = [line for line in split.lines[:_MOST_IN_GRID] if line.cells[0].score is not None]
    steps = [step for a, b in pairwise(lines) if (step := pair(a, b))]
    ends = [0.0, *(end for step in steps for end in step.gap.interval or ())]
    grid = [[pair(a, b) for b in lines] for a in lines]
    shift = split.columns[0].grid.shift
    return Pairs(lines, grid, steps, linear(min(ends), max(ends), shift=shift))
