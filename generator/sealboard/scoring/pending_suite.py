"""Where an entry would stand in its suite, once the runs that were just scored are merged."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from sealboard.board.benchmark import Split
from sealboard.board.keys import Key
from sealboard.board.repository import Board
from sealboard.board.run import Run
from sealboard.board.suite import Suite
from sealboard.results.leaderboard import Leaderboard, Row, leaderboard
from sealboard.results.standings import Entry, read_standings
from sealboard.results.suite import SuiteSplit, is_stored
from sealboard.scoring.feedback import SplitFeedback
from sealboard.scoring.suite import make_suite_standings
from sealboard.stats.result import Result


def overall_feedback(
    board: Board,
    suite: Suite,
    key: Key,
    main: Mapping[str, Sequence[Run]],
    told: Sequence[tuple[Run, Sequence[SplitFeedback]]],
    unstored: Mapping[Path, Result],
) -> list[SplitFeedback]:
    """Return an entry's overall score on each split where it has one.

    Args:
        board: The board as main has it.
        suite: One of its suites.
        key: The board's key.
        main: Each part's runs on main.
        told: The entry's new runs, with what the team is told of each. A split counts only if
            all of them tell of it, so this adds nothing that needs another attempt.
        unstored: The new runs' Results, by where they belong once they are merged.
    """
    id, new = told[0][0].id, {run.benchmark: run for run, _ in told}
    others = {
        slug: [r for r in runs if slug not in new or r.id != id] for slug, runs in main.items()
    }
    entries = suite.join([*new.values(), *(run for runs in others.values() for run in runs)])
    found = []
    for split in suite.splits:
        on_split = {
            run.benchmark: one.entry
            for run, splits in told
            for one in splits
            if one.split.kind == split.kind and not one.failure
        }
        if len(on_split) < len(told) or suite.lacking(split.kind):
            continue
        tables = {}
        for slug, own in suite.part_splits(split.kind).items():
            table = leaderboard(suite.parts[slug], own, others[slug])
            tables[slug] = _with_run(table, new[slug], on_split[slug]) if slug in new else table
        joined = SuiteSplit(suite, split, tables, entries)
        if feedback := _feedback(board, joined, split, key, id, unstored):
            found.append(feedback)
    return found


def _with_run(table: Leaderboard, run: Run, entry: Entry | None) -> Leaderboard:
    """Return a part's leaderboard with one more run. Without an entry, the Ladder hides it."""
    if entry is None:
        return replace(table, withheld=[*table.withheld, run])
    beaten = [row.run for row in table.rows if table.split.ladder and row.run.team == run.team]
    rows = [row for row in table.rows if row.run not in beaten]
    added = Row(run, entry, None, None, {}, {}, table.benchmark.is_baseline(run), None)
    if table.benchmark.is_late(run):
        return replace(table, late=[*table.late, added])
    return replace(table, rows=[*rows, added], withheld=[*table.withheld, *beaten])


def _feedback(
    board: Board,
    joined: SuiteSplit,
    split: Split,
    key: Key,
    id: str,
    unstored: Mapping[Path, Result],
) -> SplitFeedback | None:
    if id in joined.late:
        table = joined.leaderboard()
        late = next((row for row in table.late if row.run.id == id and row.rank), None)
        ranked = 1 + sum(row.rank is not None for row in table.rows)
        return SplitFeedback(split.as_late, late.entry, late.rank, ranked) if late else None
    shown = joined.shown_as.get(id)
    if shown not in joined.complete:
        return None
    stored = None
    if is_stored(joined.suite, split):
        old = read_standings(joined.suite, split)
        stored = make_suite_standings(board, joined, key, old, unstored)
    table = joined.leaderboard(stored)
    rows, verdicts = table.rows, table.verdicts(joined.metric)
    row = next(row for row in rows if row.run.id == shown)
    ranked = sum(other.rank is not None for other in rows)
    others = (other.run.id for other in rows if other.rank and other is not row)
    rival = next(((other, verdicts.gap(row.run.id, other)) for other in others), None)
    return SplitFeedback(split, row.entry, row.rank, ranked, row.rank_range, rival=rival)
