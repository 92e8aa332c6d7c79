"""A split of a suite as visitors see it, joined from its parts' leaderboards. It needs no key.

Where a part limits its live scores or has a Ladder, every overall figure is worked out here, from
what the parts show, and so tells nothing more. So is a mean rank. For any other mean,
`scoring.suite` stores exact figures.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from sealboard.board.benchmark import Split
from sealboard.board.run import Run
from sealboard.board.storage import sha256
from sealboard.board.suite import OVERALL, Suite, SuiteRun
from sealboard.metrics.base import Metric
from sealboard.results.grid import live_scores, rounded, score_grid
from sealboard.results.late import would_rank
from sealboard.results.leaderboard import Leaderboard, Row, leaderboard
from sealboard.results.standings import (
    Entry,
    Interval,
    Standings,
    best_first,
    contenders,
    read_standings,
    view_digest,
)
from sealboard.stats.comparison import Comparison, unpaired_difference
from sealboard.stats.overall import mean_spread, mid_ranks, ranges_of_mean_ranks
from sealboard.stats.resampling import Z

COMPARED = 25
"""How many leading entries have the differences of their overall scores published."""

Differences = dict[str, dict[str, dict[str, Interval]]]


@dataclass(frozen=True)
class SuiteLeaderboard(Leaderboard):
    """A shown split of a suite. A row that lacks a part has no overall score, and no rank."""

    cells: Mapping[str, Mapping[str, Row]]
    """By entry and part, the row on the part's leaderboard. On a Ladder it is the team's best."""
    paired: bool
    """Whether overall differences are paired, for the leading entries."""

    def difference(self, a: Row, b: Row, metric: Metric) -> tuple[float, float] | None:
        """Return the 95 % interval of a − b: a paired one if there is any, or else a wider one."""
        return super().difference(a, b, metric) or unpaired_difference(metric, a.entry, b.entry)


class SuiteSplit:
    """The parts' published rows on one split, by entry.

    Args:
        suite: The suite.
        split: One of its splits that is shown.
        tables: The leaderboard of each part that has this split.
        runs: The suite's entries.
    """

    def __init__(
        self,
        suite: Suite,
        split: Split,
        tables: Mapping[str, Leaderboard],
        runs: Sequence[Run],
    ) -> None:
        self.suite, self.split, self.tables, self.runs = suite, split, tables, runs
        self.metric, self.grid = suite.metrics[0], score_grid(suite, split, suite.metrics[0])
        self._mains = {slug: part.metrics[0] for slug, part in suite.parts.items()}
        self._grids = {m.name: score_grid(suite, split, m) for m in suite.metrics[1:]}
        self.by_id = {
            run.id: run
            for run in runs
            if run.id not in suite.ledger.disqualified and (split.late or not suite.is_late(run))
        }
        self.late = {row.run.id for table in tables.values() for row in table.late}
        """The entries that have a late run on this split."""
        self.pending = {
            run.id
            for table in tables.values()
            for run in table.pending
            if split.late or not table.benchmark.is_late(run)
        }
        self.pending |= set() if tables else self.by_id.keys()
        every = self._find_cells()
        self.shown_as = self._choose_shown(every)
        """By entry, the one that is shown for it. Only a Ladder makes that another."""
        self.cells = {id: rows for id, rows in every.items() if self.shown_as.get(id) == id}
        self.complete = [id for id in self.cells if self._has_overall(id)]
        """The entries that have an overall score."""

    @classmethod
    def read(cls, suite: Suite, split: Split, runs: Sequence[Run]) -> "SuiteSplit":
        """Return a split, given the suite's entries as `Board.runs` returns them."""
        entries = [run for run in runs if isinstance(run, SuiteRun)]
        tables = {
            slug: leaderboard(
                suite.parts[slug], own, [run.parts[slug] for run in entries if slug in run.parts]
            )
            for slug, own in suite.part_splits(split.kind).items()
        }
        return cls(suite, split, tables, entries)

    @cached_property
    def field(self) -> np.ndarray:
        """Return which complete entries the ranks of a mean rank are counted among."""
        runs = [self.by_id[id] for id in self.complete]
        any_run = self.suite.settings.ranked != "primary" or self.split.ladder
        counted = (not self.suite.is_baseline(r) and (any_run or r.settings.primary) for r in runs)
        return np.array(
            [own and r.id not in self.late for r, own in zip(runs, counted, strict=True)], bool
        )

    def shown_scores(self, slug: str) -> np.ndarray:
        """Return the complete entries' published scores on a part."""
        return np.array([self._score(id, slug) for id in self.complete], float)

    def fingerprint(self, id: str) -> str:
        """Return a digest of all that a complete entry's overall figures follow from."""
        rows = self.cells[id].values()
        return sha256(*(f"{r.entry.digest} {r.entry.scores} {r.entry.intervals}" for r in rows))[
            :32
        ]

    def entry(self, id: str, score: float, ends: tuple[float, float], spread: float) -> Entry:
        """Return an entry's overall figures, rounded. NaN stands for one that it does not have."""
        low, high = (rounded(end, self.grid.decimals) for end in ends)
        return Entry(
            digest=self.by_id[id].digest,
            fingerprint=self.fingerprint(id) if self._has_overall(id) else "",
            scores={OVERALL: self.grid.round(score)},
            intervals={OVERALL: None if low is None or high is None else (low, high)},
            # Half a unit more covers the rounding of the score.
            spreads={OVERALL: rounded(spread + 10.0**-self.grid.decimals / 2, 12)},
            breakdowns={},
        )

    def ranked(self, entries: Mapping[str, Entry]) -> list[str]:
        """Return the entries that get a rank, best first. With a Ladder, a team has only one."""
        scored = {id: entry for id, entry in entries.items() if entry.scores[OVERALL] is not None}
        ranked = contenders(self.suite, self.split, self.runs, scored)
        best = {self.by_id[id].team: id for id in reversed(ranked)}
        return [id for id in ranked if not self.split.ladder or id in best.values()]

    def current_entries(self, stored: Standings | None) -> dict[str, Entry]:
        """Return the stored entries that still follow from what the parts show."""
        kept = stored.entries if stored else {}
        return {
            id: kept[id]
            for id in self.complete
            if id in kept and kept[id].fingerprint == self.fingerprint(id)
        }

    def public_entries(self) -> dict[str, Entry]:
        """Return the complete entries' overall figures, from the parts' published ones alone."""
        if not self.complete:
            return {}
        return self._mean_ranks() if self.suite.by_rank else self._means()

    def leaderboard(self, stored: Standings | None = None) -> SuiteLeaderboard:
        """Return the split's leaderboard. `stored` stands in for the standings on disk."""
        suite, split, exact = self.suite, self.split, is_stored(self.suite, self.split)
        stored = (stored or read_standings(suite, split)) if exact else None
        entries = self.current_entries(stored) if exact else self.public_entries()
        current = len(entries) == len(self.complete)
        ranked = self.ranked(entries)
        comparison = Comparison({id: entries[id] for id in ranked}, results={})
        places = comparison.ranks(self.metric)
        ranges = {
            id: spans[OVERALL]
            for id, spans in (stored.rank_ranges if stored else {}).items()
            if spans
        }
        paired = stored.differences if stored and current else {}
        if suite.by_rank:
            ranges, paired = _compare_mean_ranks(ranked, entries)
        elif not current or ranges.keys() != set(ranked):
            ranges = comparison.rank_ranges(self.metric)

        order, complete = best_first(self.metric, entries), set(self.complete)
        order += sorted(self.cells.keys() - complete, key=self._order_of_incomplete)
        rows = [self._row(id, entries.get(id), places.get(id), ranges.get(id)) for id in order]
        waiting = (self.pending | complete) - set(order)
        return SuiteLeaderboard(
            suite,
            split,
            suite.metrics,
            self.standings({row.run.id: row.entry for row in rows}, self._differences(paired)),
            rows,
            pending=[run for id, run in self.by_id.items() if id in waiting],
            withheld=[r for i, r in self.by_id.items() if i not in waiting and i not in self.cells],
            disqualified=[run for run in self.runs if run.id in suite.ledger.disqualified],
            late=self._late_rows([entries[id] for id in ranked]),
            invalid=self._invalid(),
            cells=self.cells,
            paired=exact and not suite.declared.shared_items,
        )

    def standings(self, entries: dict[str, Entry], differences: Differences) -> Standings:
        """Return standings of this split, with no rank ranges."""
        parts = [table.standings for table in self.tables.values() if table.standings]
        rules = [self.suite.settings.ranked, *self.suite.settings.baselines]
        return Standings(
            signature=self.suite.signature(self.split),
            view=view_digest(self.suite, self.split),
            basis=sha256(self._field_digest, *rules)[:16],
            items=sum(part.items for part in parts),
            entries=entries,
            withheld={},
            rank_ranges={},
            differences=differences,
            agreement={},
        )

    def _invalid(self) -> dict[str, list[str]]:
        """Return, by entry, why some of its parts cannot be scored any more."""
        found: dict[str, list[str]] = {}
        for table in self.tables.values():
            for id in table.invalid.keys() - self.suite.ledger.disqualified.keys():
                found.setdefault(id, []).append(
                    f"in {table.benchmark.title}, {table.invalid[id][0]}"
                )
        return found

    def _late_rows(self, official: Sequence[Entry]) -> list[Row]:
        """Return the entries that have late runs, worked out from what the parts show of them."""
        if not self.late:
            return []
        tables = {slug: replace(t, rows=[*t.rows, *t.late]) for slug, t in self.tables.items()}
        joined = SuiteSplit(self.suite, self.split.as_late, tables, self.runs)
        entries = {id: entry for id, entry in joined.public_entries().items() if id in self.late}
        places = would_rank(self.suite, self.split, [self.metric], official, entries)
        order = best_first(self.metric, entries)
        order += sorted(self.late & joined.cells.keys() - entries.keys())
        return [
            joined._row(id, entries.get(id), places.get(id, {}).get(OVERALL), None) for id in order
        ]

    def _find_cells(self) -> dict[str, dict[str, Row]]:
        """Return each scored entry's rows. A team's best stands for a run that a Ladder hides."""
        cells: dict[str, dict[str, Row]] = {id: {} for id in self.by_id if id not in self.pending}
        for slug, table in self.tables.items():
            tops = {row.run.team: row for row in table.rows}
            hidden = {run.id: tops[run.team] for run in table.withheld if run.team in tops}
            for id, row in (hidden | {row.run.id: row for row in table.rows}).items():
                if id in cells:
                    cells[id][slug] = row
        return cells

    def _choose_shown(self, cells: Mapping[str, Mapping[str, Row]]) -> dict[str, str]:
        """Of entries that have the same rows, the one that earned the most of them is shown."""
        if not self.split.ladder:
            return {id: id for id in cells}
        chosen: dict[object, str] = {}
        order = sorted(cells, key=lambda id: -sum(row.run.id == id for row in cells[id].values()))
        sources = {id: tuple((slug, row.run.id) for slug, row in cells[id].items()) for id in order}
        return {id: chosen.setdefault(rows, id) for id, rows in sources.items() if rows}

    def _score(self, id: str, slug: str) -> float | None:
        row = self.cells[id].get(slug)
        return row.entry.scores.get(self._mains[slug].name) if row else None

    def _has_overall(self, id: str) -> bool:
        """A poor or undefined score has a rank, the last one, but cannot be part of a mean."""
        if len(self.cells[id]) < len(self.suite.parts):
            return False
        scores = {slug: self._score(id, slug) for slug in self.suite.parts}
        known = (s is not None and not self._grids[p].is_capped(s) for p, s in scores.items())
        return self.suite.by_rank or all(known)

    @cached_property
    def _field_digest(self) -> str:
        each = (f"{self.fingerprint(id)} {self.by_id[id].settings.primary}" for id in self.complete)
        return sha256(str(self.field.tolist()), *self.complete, *each)[:32]

    def _means(self) -> dict[str, Entry]:
        weights, shared, entries = self.suite.weights, self.suite.declared.shared_items, {}
        scores = sum(weight * self.shown_scores(slug) for slug, weight in weights.items())
        for id, score in zip(self.complete, np.asarray(scores).tolist(), strict=True):
            shown = {p: r.entry.spreads.get(self._mains[p].name) for p, r in self.cells[id].items()}
            spreads = {slug: math.nan if s is None else s for slug, s in shown.items()}
            spread = mean_spread(weights, spreads, shared=shared)
            reach = Z * spread + 10.0**-self.grid.decimals / 2  # Rounding must not narrow it.
            low, high = np.clip([score - reach, score + reach], *self.metric.bounds)
            entries[id] = self.entry(id, score, (low, high), spread)
        return entries

    def _mean_ranks(self) -> dict[str, Entry]:
        """An interval runs from the mean of an entry's best ranks to the mean of its worst."""
        figures = np.zeros((len(self.complete), 3))
        counted = [id for id, counts in zip(self.complete, self.field, strict=True) if counts]
        for slug, weight in self.suite.weights.items():
            ranges = self._ranges_among(counted, slug)
            ends = [ranges.get(id, (math.nan, math.nan)) for id in self.complete]
            places = mid_ranks(self._mains[slug], self.shown_scores(slug), self.field)
            figures += weight * np.column_stack([places, ends])
        entries = {}
        for id, (score, best, worst) in zip(self.complete, figures.tolist(), strict=True):
            low, high = min(best, score), max(worst, score)  # NaN stays, as it comes first.
            entries[id] = self.entry(id, score, (low, high), max(score - low, high - score) / Z)
        return entries

    def _ranges_among(self, ids: Sequence[str], slug: str) -> dict[str, tuple[int, int]]:
        """Return the ranks that some entries could hold among themselves in a part.

        The part's own ranges are paired, and so narrower, but count its other runs too.
        """
        rows = {id: self.cells[id][slug] for id in ids}
        shown = Comparison({id: row.entry for id, row in rows.items()}, results={})
        ranges = shown.rank_ranges(self._mains[slug])
        own = {
            id: row.rank_range for id, row in rows.items() if row.rank_range and row.run.id == id
        }
        if len(own) < len(rows):
            return ranges
        others = sum(row.rank is not None for row in self.tables[slug].rows) - len(rows)
        return {
            id: (max(best, own[id][0] - others), min(worst, own[id][1]))
            for id, (best, worst) in ranges.items()
        }

    def _order_of_incomplete(self, id: str) -> tuple[int, list[int], float, str]:
        """Those with more parts come first. Those with the same parts stay together, best first."""
        rows, slugs = self.cells[id], list(self.suite.parts)
        places = sum(row.rank or math.inf for row in rows.values())
        return -len(rows), [slugs.index(slug) for slug in rows], places, id

    def _row(
        self, id: str, overall: Entry | None, rank: int | None, span: tuple[int, int] | None
    ) -> Row:
        overall = overall or self.entry(id, math.nan, (math.nan, math.nan), math.nan)
        rows = [(slug, self._mains[slug].name, row) for slug, row in self.cells[id].items()]
        figures = {
            kind: getattr(overall, kind)
            | dict.fromkeys(self.suite.parts)
            | {slug: getattr(row.entry, kind).get(main) for slug, main, row in rows}
            for kind in ("scores", "intervals", "spreads")
        }
        ranks = {OVERALL: rank} | {slug: row.rank for slug, _, row in rows}
        ranges = {OVERALL: span} | {slug: row.rank_range for slug, _, row in rows}
        receipts = [row.receipt for *_, row in rows if row.receipt and row.run.id == id]
        return Row(
            run=self.by_id[id],
            entry=overall.model_copy(update=figures),
            rank=rank,
            rank_range=span,
            ranks={name: place for name, place in ranks.items() if place},
            rank_ranges={name: ends for name, ends in ranges.items() if ends},
            baseline=self.suite.is_baseline(self.by_id[id]),
            receipt=max(receipts, key=lambda receipt: receipt.time, default=None),
        )

    def _differences(self, overall: Differences) -> Differences:
        """Return the overall differences, and those that the parts publish."""
        joined: Differences = {
            a: {b: dict(ends) for b, ends in others.items() if b in self.cells}
            for a, others in overall.items()
            if a in self.cells
        }
        for slug, table in self.tables.items():
            pairs, main = table.standings.differences if table.standings else {}, self._mains[slug]
            leading = set(pairs).union(*pairs.values())
            rows = [(id, cells[slug]) for id, cells in self.cells.items() if slug in cells]
            for (a, first), (b, second) in combinations(
                [(id, row) for id, row in rows if row.run.id in leading], 2
            ):
                ends = table.difference(first, second, main)
                joined.setdefault(a, {}).setdefault(b, {})[slug] = ends
        return joined


def is_stored(suite: Suite, split: Split) -> bool:
    """Return whether a split's overall figures are made from Results, and kept in `results/`."""
    parts = suite.part_splits(split.kind).items()
    limited = any(own.ladder or live_scores(suite.parts[slug], own) for slug, own in parts)
    return split.shown and not (limited or suite.by_rank or suite.lacking(split.kind))


def _compare_mean_ranks(
    ranked: Sequence[str], entries: Mapping[str, Entry]
) -> tuple[dict[str, tuple[int, int]], Differences]:
    """Return the rank ranges and the leaders' differences that follow from the intervals."""
    ends = {id: pair for id in ranked if (pair := entries[id].intervals[OVERALL])}
    if not ranked or len(ends) < len(ranked):
        return {}, {}
    spans = ranges_of_mean_ranks(np.array(list(ends.values()))).tolist()
    differences: Differences = {}
    for a, b in combinations(ranked[:COMPARED], 2):
        gap = round(ends[a][0] - ends[b][1], 6), round(ends[a][1] - ends[b][0], 6)
        differences.setdefault(a, {})[b] = {OVERALL: gap}
    return {id: (best, worst) for id, (best, worst) in zip(ends, spans, strict=True)}, differences
