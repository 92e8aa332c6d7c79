"""The leaderboards for programs and spreadsheets: JSON and CSV."""

import json
import re
from typing import Any

from sealboard.reading.spreadsheet import write_csv
from sealboard.render.catalogue import BenchmarkView, Catalogue, SuiteView
from sealboard.render.splits import AnyLine, Line, SplitView, UnrankedLine
from sealboard.results.leaderboard import Row
from sealboard.words import stamp

FORMAT = 1

_MARKUP = re.compile("[<>&\u2028\u2029]")


def to_json(data: object) -> str:
    """Return compact JSON that stays text even if it is pasted into a page."""
    text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return _MARKUP.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def index_json(site: Catalogue) -> str:
    """Return the list of benchmarks, with the files of their published splits."""
    benchmarks = [
        {
            "benchmark": view.slug,
            "title": view.title,
            "task": view.task.name,
            "splits": {split.name: f"{view.slug}/{split.name}.json" for split in view.published},
        }
        for view in site.benchmarks
    ]
    suites = [
        {
            "suite": view.slug,
            "title": view.title,
            "parts": list(view.parts),
            "splits": {split.name: f"{view.slug}/{split.name}.json" for split in view.published},
        }
        for view in site.suites.values()
    ]
    about = {"format": FORMAT, "title": site.settings.title, "demo": site.keyring.demo}
    return to_json({**about, "benchmarks": benchmarks, "suites": suites}) + "\n"


def split_json(view: BenchmarkView, split: SplitView) -> str:
    """Return a split with a row for every published run, best first."""
    metrics = [
        {
            "name": column.metric.name,
            "title": column.metric.title,
            "lower_is_better": column.metric.lower_is_better,
            **(column.grid.model_dump(exclude={"sign"}) if split.limits else {}),
        }
        for column in split.columns
    ]
    data = {
        "format": FORMAT,
        "benchmark": view.slug,
        "split": split.name,
        "kind": split.split.kind,
        "signature": split.signature,
        "precision": split.precision,
        "ladder": split.split.ladder,
        "metrics": metrics,
        **(_overall(view) if isinstance(view, SuiteView) else {}),
        "rows": [_row(view, split, line) for line in split.lines],
        "reported_metrics": [
            {"name": m.name, "title": m.title, "lower_is_better": m.lower_is_better}
            for m in split.ratings
        ],
        "reported": [_reported(view, split, line) for line in split.reported],
        "late": [_late(view, split, line, line.about.row) for line in split.late if line.about.row],
    }
    return to_json(data) + "\n"


def split_csv(view: BenchmarkView, split: SplitView) -> str:
    """Return a split's rows, with the ends of each interval in columns of their own.

    Reported results and late runs follow them, marked in a column `kind`.
    """
    names = [metric.name for metric in split.table.metrics]
    header = ["rank", "team", "run", *names]
    header += [f"{name}_{end}" for name in names for end in ("low", "high")]
    header += ["rank_best", "rank_worst", "team_title", "baseline", "primary", "submitted"]
    header += [f"field_{name}" for name in view.settings.fields]
    grids = (grid for c in split.columns for grid in (c.grid, *[c.late_grid][: len(split.late)]))
    capped = any(grid.worst is not None for grid in grids)
    header += ["worse_than"] if capped else []
    header += [f"reported_{metric.name}" for metric in split.ratings]
    unranked = [*split.reported, *split.late]
    header += ["kind", "source", "would_rank"] if unranked else []

    def last_cells(line: AnyLine, source: str | None) -> list[object]:
        mark = [line.kind or "run", source, line.cells[0].would_rank] if unranked else []
        return [*line.fields, *([" ".join(_capped(line))] if capped else []), *line.ratings, *mark]

    rows = [
        [
            line.row.rank,
            line.run.team,
            line.run.name,
            *(cell.score for cell in line.cells),
            *(end for name in names for end in line.row.entry.intervals.get(name) or (None, None)),
            *(line.row.rank_range or (None, None)),
            line.team,
            line.row.baseline,
            line.run.settings.primary,
            line.time and stamp(line.time),
            *last_cells(line, None),
        ]
        for line in split.lines
    ]
    for line in unranked:
        row = line.about.row
        ends = row.entry.intervals if row else {}
        rows.append(
            [
                None,
                row.run.team if row else line.team,
                row.run.name if row else line.name,
                *(cell.score for cell in line.cells),
                *(end for name in names for end in ends.get(name) or (None, None)),
                *(None, None, line.team, False, False, line.about.date),
                *last_cells(line, line.about.source),
            ]
        )
    return write_csv([header, *rows])


def _overall(view: SuiteView) -> dict[str, object]:
    return {"overall": view.suite.declared.overall, "weights": view.suite.declared.parts}


def _capped(line: AnyLine) -> list[str]:
    """Return the metrics on which a run is worse than the number that is given as its score."""
    return [cell.column.metric.name for cell in line.cells if cell.capped]


def _row(view: BenchmarkView, split: SplitView, line: Line) -> dict[str, Any]:
    row = line.row
    return {
        "rank": row.rank,
        "team": line.run.team,
        "run": line.run.name,
        "scores": row.entry.scores,
        **({"worse_than": _capped(line)} if split.limits else {}),
        "intervals": row.entry.intervals,
        "rank_range": row.rank_range,
        "ranks": row.ranks,
        "rank_ranges": {name: row.rank_ranges.get(name) for name in row.ranks},
        **({"live_rank": line.live_rank} if split.split.kind == "final" else {}),
        **_run_details(view, split, line, row),
    }


def _late(view: BenchmarkView, split: SplitView, line: UnrankedLine, row: Row) -> dict[str, Any]:
    return {
        "would_rank": row.rank,
        "team": row.run.team,
        "run": row.run.name,
        "scores": row.entry.scores,
        "worse_than": _capped(line),
        "intervals": row.entry.intervals,
        **_run_details(view, split, line, row),
    }


def _reported(view: BenchmarkView, split: SplitView, line: UnrankedLine) -> dict[str, Any]:
    scores = {cell.column.metric.name: cell.score for cell in line.cells}
    return {
        "team": line.team or None,
        "run": line.name,
        "scores": scores | _ratings(split, line),
        "date": line.about.date or None,
        "source": line.about.source,
        "fields": dict(zip(view.settings.fields, line.fields, strict=True)),
    }


def _ratings(split: SplitView, line: AnyLine) -> dict[str, float | None]:
    return {metric.name: value for metric, value in zip(split.ratings, line.ratings, strict=True)}


def _run_details(view: BenchmarkView, split: SplitView, line: AnyLine, row: Row) -> dict[str, Any]:
    details = row.run.settings
    receipt = None if details.anonymous else row.receipt  # GitHub would name its author.
    return {
        **({"reported_scores": _ratings(split, line)} if split.ratings else {}),
        "team_title": line.team,
        "run_title": row.run.title,
        "baseline": row.baseline,
        "primary": details.primary,
        "submitted": line.time and stamp(line.time),
        "description": details.description,
        **({"anonymous": True} if details.anonymous else {}),
        "authors": details.authors,
        **({"affiliation": details.affiliation} if details.affiliation else {}),
        "paper": details.paper,
        "code": details.code,
        "fields": dict(zip(view.settings.fields, line.fields, strict=True)),
        "digest": row.run.digest,
        "pull_request": receipt and receipt.pull_request,
        "commit": receipt and receipt.commit,
    }
