"""A split's data for the site's scripts. It is a script itself, so that it loads from file://.

Its shape belongs to `assets/split.js`, and is no part of the API.
"""

from dataclasses import asdict

from sealboard.board.names import NAME_RULE
from sealboard.render.api import to_json
from sealboard.render.catalogue import BenchmarkView
from sealboard.render.gaps import headline
from sealboard.render.splits import Cell, Line, SplitView, UnrankedLine
from sealboard.render.wording import gist, heading
from sealboard.stats.resampling import Z


def data_scripts(view: BenchmarkView, split: SplitView) -> dict[str, str]:
    """Return a split's scripts by name. The leaderboard needs only the rows."""
    return {"rows.js": _rows(view, split), "pairs.js": _pairs(split)}


def _rows(view: BenchmarkView, split: SplitView) -> str:
    """Return the script with a split's metrics, teams and rows."""
    titles = {line.run.team: line.team for line in split.lines}
    numbers = {team: number for number, team in enumerate(titles)}
    data = {
        "slug": view.slug,
        "z": Z,
        "spellings": NAME_RULE["spellings"],
        "hasIntervals": view.has_intervals,
        "metrics": [
            {
                "name": column.metric.name,
                "heading": heading(column.metric),
                "sign": column.metric.sign,
                "best": column.best,
                "decimals": column.grid.decimals,
                "shift": column.grid.shift,
                "digits": column.grid.digits,
                "largest": column.grid.largest,
                "worst": column.grid.worst,
                "hasIntervals": column.has_intervals,
                "low": column.scale.low,
                "high": column.scale.high,
                "ticks": column.scale.ticks,
                "stretch": split.verdicts[index].stretch,
                "headline": asdict(headline(split, index)),
            }
            for index, column in enumerate(split.columns)
        ],
        "fields": [
            *({"name": m.name, "type": "rating", "sign": m.sign} for m in split.ratings),
            *({"name": name, "type": f.type} for name, f in view.settings.fields.items()),
        ],
        "teams": [
            [team, title, len(view.attempts.get(team, ()))] for team, title in titles.items()
        ],
        "titles": {r.id: r.title for line in split.lines if (r := line.run).settings.title},
        "rows": [_row(line, numbers[line.run.team]) for line in split.lines],
        "unranked": [_unranked(line) for line in (*split.reported, *split.late)],
    }
    return f"var splitData={to_json(data)};\n"


def _pairs(split: SplitView) -> str:
    """Return the script with the leading runs' paired intervals."""
    standings = split.table.standings
    pairs = {
        a: {b: ends for b, ends in others.items() if b in split.by_id}
        for a, others in (standings.differences if standings else {}).items()
        if a in split.by_id
    }
    return f"var pairedData={to_json(pairs)};\n"


def _row(line: Line, team: int) -> list[object]:
    details = line.run.settings
    return [
        team,
        line.run.name,
        int(line.row.baseline),
        int(details.primary),
        line.time and int(line.time.timestamp()),
        gist(details.description),
        _other_words(details.description),
        line.live_rank,
        [*line.ratings, *line.fields],
        *(_cell(line, cell) for cell in line.cells),
    ]


def _other_words(description: str) -> str:
    """Return the words of a description that its gist leaves out, once each, for the search."""
    shown = set(gist(description).split())
    return " ".join(word for word in dict.fromkeys(description.split()) if word not in shown)


def _unranked(line: UnrankedLine) -> dict[str, object]:
    row, cells = line.about.row, []
    for cell in line.cells:
        low, high = (row and row.entry.intervals.get(cell.column.metric.name)) or (None, None)
        written = {"text": cell.text, "interval": cell.interval, "would": cell.would_rank}
        cells.append(
            {"score": cell.score, "low": low, "high": high, "capped": cell.capped, **written}
        )
    return {
        "kind": line.kind,
        "team": line.team,
        "name": line.name,
        "page": line.page,
        "source": line.about.source,
        "time": line.time and int(line.time.timestamp()),
        "day": line.day,
        "gist": gist(row.run.settings.description) if row else "",
        "words": _other_words(row.run.settings.description) if row else "",
        "values": [*line.ratings, *line.fields],
        "cells": cells,
    }


def _cell(line: Line, cell: Cell) -> list[float | None]:
    name, entry = cell.column.metric.name, line.row.entry
    ends = entry.intervals.get(name) or (None, None)
    ranks = [cell.rank, *(cell.rank_range or (None, None)), cell.live_rank]
    while ranks[1:] and ranks[-1] is None:
        ranks.pop()
    return [cell.score, *ends, entry.spreads.get(name), *ranks]
