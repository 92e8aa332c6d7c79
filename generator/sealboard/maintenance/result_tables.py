"""Reading a table of results as people keep it: which column is what, and what its cells say."""

import re
import time
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from difflib import get_close_matches
from typing import Any

from sealboard.board.benchmark import Benchmark
from sealboard.board.names import name_fault
from sealboard.board.reported import ReportedMetric, ReportedResult
from sealboard.board.settings import make_settings
from sealboard.board.suite import OVERALL, Suite
from sealboard.errors import Report, SealboardError, fault, suggestion
from sealboard.maintenance.markdown import as_csv, first_link, plain_text
from sealboard.metrics.base import Metric
from sealboard.metrics.text import CER, WER
from sealboard.reading.cells import is_number
from sealboard.reading.columns import Cells
from sealboard.reading.schema import Schema, header_key, is_nameless
from sealboard.reading.source import Source
from sealboard.reading.tables import Column, Table, read_table
from sealboard.results.reported import describe_bounds, is_possible

_NAME = "system name"
_NAMES = ("name", "model", "system", "run", "method", "submission", "team")
_DETAILS = {
    "team": ("team", "teamname", "organisation", "organization", "institution", "affiliation"),
    "date": ("date", "published", "submitted", "released", "year"),
    "source": ("source", "url", "link", "paper", "sourceurl", "paperurl", "papersource"),
}
_OVERALL = ("all", "avg", "average", "mean", "score")
_SUMS = ("total", "sum", "average", "mean")
_COUNTERS = ("", "rank", "place", "position", "no", "id")

_LOWER_IS_BETTER = re.compile(
    r"↓|\b(errors?|error rate|loss|perplexity|ppl|[cw]er|r?mse|mae)(\s*\(.*\))?$", re.IGNORECASE
)

_NOTHING = re.compile(r"[-–—?/]*|n/?a|n\.a\.|nan|none|null", re.IGNORECASE)
_MARKS = r"(<su[bp]>[^<]*</su[bp]>|</?\w+>|[\s*†‡§♦%$_\ufeff])*+"
_DECORATION = re.compile(rf"^{_MARKS}|{_MARKS}((±|\+/?-|\\pm).*)?$")
_REMARK = re.compile(r"(?<=\S)\s*\([^()]*\)$")
_DATES = {
    "%Y-%m-%d": (
        "%Y/%m/%d",
        "%Y.%m.%d",
        "%d.%m.%Y",
        "%d %b %Y",
        "%d %B %Y",
        "%b %d %Y",
        "%B %d %Y",
    ),
    "%Y-%m": ("%Y/%m", "%m/%Y", "%b %Y", "%B %Y"),
}


@dataclass(frozen=True)
class Request:
    """How to read a table. `columns` says by heading what a column is, or "" to leave it out."""

    columns: Mapping[str, str] = field(default_factory=dict)
    percent: bool = False
    source: str | None = None
    lower_is_better: Sequence[str] = ()


@dataclass(frozen=True)
class ResultTable:
    """A table's rows, the metric of each column of scores, and the metrics that it brings."""

    results: list[ReportedResult]
    metrics: Mapping[str, str]
    declared: Mapping[str, ReportedMetric]


def read_results(
    file: Source, benchmark: Benchmark, known: Sequence[Metric], request: Request, report: Report
) -> ResultTable:
    """Return a table's results, or raise all that is wrong. `known` are the metrics so far."""
    chosen = [heading for heading, target in request.columns.items() if target == "name"]
    taken = set(map(header_key, request.columns))
    columns = [Column(_NAME, [*chosen, *(name for name in _NAMES if name not in taken)])]
    table = read_table(as_csv(file), columns, report, others=True)
    header = table.header or ["?"]
    # pandas writes no heading above its index.
    if not (
        Schema(columns, (), trailing=False, others=True).match(header) or is_nameless(header[0])
    ):
        remedy = "Start it with a row of headings, such as Model,Date,F1. If the names have "
        remedy += "another heading, give --column HEADING=name."
        raise fault("no column is headed Model, System, Run or Name", remedy, file=file.name)
    metrics = {metric.name: metric for metric in known}
    targets = _targets(table, benchmark, known, request)
    details = {t: h for h, t in targets.items() if t in _DETAILS and t not in metrics}
    fields = {t: h for h, t in targets.items() if t in benchmark.settings.fields.keys() - metrics}
    scored = {h: t for h, t in targets.items() if t not in details and t not in fields}
    declared = _declare(benchmark, scored, metrics, request)
    metrics |= {name: metric.named(name) for name, metric in declared.items()}
    if not scored:
        remedy = (
            f"Give --column HEADING=METRIC. The metrics are: {', '.join(metrics) or 'none yet'}."
        )
        raise fault("no column is a metric", remedy, file=file.name, examples=list(table.others))

    fractions = [name for name in scored.values() if _is_fraction(benchmark, metrics[name])]
    others = [name for name in scored.values() if metrics[name].bounds[1] != 100]
    shares = (fractions or others) if request.percent else []
    scores = {
        name: _scores(table, heading, metrics[name], name in fractions, percent=name in shares)
        for heading, name in scored.items()
    }
    texts = {target: _texts(table, heading) for target, heading in (details | fields).items()}
    for name, heading in fields.items():
        asked = benchmark.settings.fields[name]
        wrong = [bool(text) and asked.parse(text) is None for text in texts[name]]
        table.error(f"the field '{name}' is wrong", f"Give {asked.wanted}.", wrong, heading)
    links = _sources(table, details.get("source"))
    order = _day_and_month(texts.get("date", ()))
    results, empty = [], []
    for row, name in enumerate(table.text(_NAME)):
        own = {target: texts[target][row] for target in details if texts[target][row]}
        source = links[row] or request.source or first_link(name) or None
        values: dict[str, Any] = {**own, "name": plain_text(name) or "?", "source": source}
        values["date"] = _iso_date(own["date"], order) if "date" in own else None
        values["fields"] = {key: texts[key][row] for key in fields if texts[key][row]}
        values["scores"] = {m: some[row] for m, some in scores.items() if some[row] is not None}
        try:
            results += [make_settings(ReportedResult, **values)] if values["scores"] else []
        except SealboardError as error:
            for key, problem in ((problem.examples[0], problem) for problem in error.problems):
                what = f"the {key} cannot be used"
                table.error(what, problem.remedy, [row], details.get(key, _NAME))
        empty += [] if values["scores"] else [row]
    report.check()
    sums = [name.casefold() in _SUMS for name in table.text(_NAME)]
    table.warn("a row may sum up the others", "If so, delete its result.", sums, _NAME)
    table.warn("a row has no score, and is left out", "", empty, _NAME)
    return ResultTable(results, scored, declared)


def _targets(
    table: Table, benchmark: Benchmark, known: Sequence[Metric], request: Request
) -> dict[str, str]:
    """Return what each column is, by its heading: a detail, a field or a metric."""
    asked = _asked_columns(table, request)
    spellings = _spellings(benchmark, known)
    targets: dict[str, str] = {}
    unknown: list[str] = []
    for heading in table.others:
        key = header_key(re.sub(r"\(\s*[%↑↓]\s*\)", "", plain_text(heading)))
        if heading in asked:
            target = asked[heading] and _asked_for(asked[heading], benchmark, known)
        elif key in spellings:
            target = "" if spellings[key] in asked.values() else spellings[key]
        elif not benchmark.has_task and key not in _COUNTERS and _is_numeric(table, heading):
            target = _metric_name(plain_text(heading))
        else:
            target = ""
        if target in targets.values() and target in _DETAILS and heading not in asked:
            target = ""
        if target in targets.values():
            remedy = f"Leave one out with --column '{heading}='."
            raise fault(f"two columns give {target}", remedy, file=table.name, examples=[heading])
        if target == OVERALL and isinstance(benchmark, Suite) and benchmark.by_rank:
            target = ""  # A rank among other entries says nothing here.
        targets |= {heading: target} if target else {}
        unknown += [heading] if not (target or heading in asked or key in _COUNTERS) else []
    if unknown:
        remedy = "To keep one, give --column HEADING=METRIC. A new name makes a new metric."
        table.report.warn("a column is left out", remedy, file=table.name, examples=unknown)
    return targets


def _asked_columns(table: Table, request: Request) -> dict[str, str]:
    """Return what `--column` says, by the headings as the table spells them."""
    by_key = {header_key(heading): heading for heading in table.others}
    asked = {}
    for heading, target in request.columns.items():
        found = heading if heading in table.others else by_key.get(header_key(heading))
        if found is not None and target != "name":
            asked[found] = target
        elif found is not None:
            remedy = "Rename or remove the other column that holds names."
            raise fault("two columns hold the names", remedy, file=table.name, examples=[heading])
        elif target != "name":
            remedy = suggestion(heading, list(table.others))
            raise fault(f"there is no column of values '{heading}'", remedy, file=table.name)
    return asked


def _spellings(benchmark: Benchmark, known: Sequence[Metric]) -> dict[str, str]:
    """Return what each heading stands for. A short form counts only if it fits one metric."""
    short: dict[str, set[str]] = {}
    for metric in known:
        for text in (metric.name, metric.title):
            words = re.findall(r"[^\W_]+", text.casefold())
            forms = ["".join(word[0] for word in words)] if len(words) > 1 else []
            if isinstance(benchmark, Suite):  # The part tweeteval-emoji is headed Emoji.
                forms += ["".join(words[start:]) for start in range(1, len(words))]
                forms += _OVERALL if metric.name == OVERALL else ()
            for form in (*forms, *(["acc"] if text == "accuracy" else [])):
                short.setdefault(form, set()).add(metric.name)
    found = {form: min(names) for form, names in short.items() if len(names) == 1}
    found |= {key: detail for detail, keys in _DETAILS.items() for key in keys}
    for name, asked in benchmark.settings.fields.items():
        found |= {header_key(asked.title or name): name, header_key(name): name}
    found |= {header_key(metric.title): metric.name for metric in known}
    return found | {header_key(metric.name): metric.name for metric in known}


def _asked_for(target: str, benchmark: Benchmark, known: Sequence[Metric]) -> str:
    """Return the name that `--column` means. One that looks like a slip is refused."""
    names = [*_DETAILS, *benchmark.settings.fields, *(metric.name for metric in known)]
    name = target.lower()
    if name in names or _offered(benchmark, name):
        return name
    digits = re.findall(r"\d+", name)  # As top-5 is no slip for top-1.
    alike = [other for other in names if re.findall(r"\d+", other) == digits]
    if close := get_close_matches(name, alike, 1, 0.85):
        raise fault(f"there is no metric '{target}'", suggestion(name, close))
    if remedy := name_fault(name):
        raise fault(f"'{target}' cannot be the name of a metric", remedy)
    return name


def _offered(benchmark: Benchmark, name: str) -> Metric | None:
    """Return a metric that the task knows, whether or not the benchmark shows it."""
    with suppress(SealboardError):
        return None if benchmark.has_program else benchmark.task.metric(name)
    return None


def _declare(
    benchmark: Benchmark, scored: Mapping[str, str], known: Mapping[str, Metric], request: Request
) -> dict[str, ReportedMetric]:
    """Return the metrics that are new, and those whose direction changes."""
    declared = {}
    for heading, name in ((h, name) for h, name in scored.items() if name not in known):
        offered, title = _offered(benchmark, name), plain_text(heading)
        is_error = bool(_LOWER_IS_BETTER.search(title))
        low, high = offered.bounds if offered else (None, None)
        declared[name] = make_settings(
            ReportedMetric,
            title=title.strip("↑↓ "),
            lower_is_better=offered.lower_is_better if offered else is_error,
            min=None if low == float("-inf") else low,
            max=None if high == float("inf") else high,
        )
    own = benchmark.reported.metrics | declared
    for given in request.lower_is_better:
        if (name := scored.get(given, given.lower())) not in own:
            remedy = suggestion(name, own) if own else "The task decides that for its own."
            raise fault(f"'{given}' is no metric that an organiser gives", remedy)
        declared[name] = own[name].model_copy(update={"lower_is_better": True})
    return declared


def _metric_name(heading: str) -> str:
    plain = unicodedata.normalize("NFKD", heading.casefold().replace("+", "p"))
    name = "-".join(re.findall("[a-z0-9]+", re.sub("[\u0300-\u036f]", "", plain)))
    return "" if name_fault(name) else name


def _is_fraction(benchmark: Benchmark, metric: Metric) -> bool:
    """Return whether 1 is 100 % of a metric. Error rates are such, though they can be above it."""
    if isinstance(benchmark, Suite) and metric in benchmark.metrics:
        parts = [part for part in benchmark.parts.values() if metric.name in (part.slug, OVERALL)]
        return all(_is_fraction(part, part.metrics[0]) for part in parts)
    is_rate = benchmark.settings.task == "transcription" and metric.name in (WER.name, CER.name)
    return is_rate or metric.bounds[1] == 1


def _texts(table: Table, heading: str) -> list[str]:
    texts = map(plain_text, table.text(heading))
    return ["" if _NOTHING.fullmatch(text) else text for text in texts]


def _sources(table: Table, heading: str | None) -> list[str]:
    """Return what each row gives as its link, or "". A title alone is left out, with a warning."""
    if heading is None:
        return [""] * len(table)
    links, titles = list(map(first_link, table.text(heading))), []
    for row, text in enumerate(_texts(table, heading)):
        if not links[row] and re.fullmatch(r"\w+:\S+", text):
            links[row] = text  # An address of another kind, which the result will refuse.
        titles.append(bool(text) and not links[row])
    table.warn("a source has no link, and is left out", "Give its address.", titles, heading)
    return links


def _figures(table: Table, heading: str) -> list[str]:
    """Return a column's numbers without footnote marks, per cent signs, `± 0.3` or `(uncased)`."""
    bare = (_DECORATION.sub("", _REMARK.sub("", text)) or text for text in _texts(table, heading))
    return ["" if _NOTHING.fullmatch(text) else text for text in bare]


def _is_numeric(table: Table, heading: str) -> bool:
    figures = [is_number(text) for text in _figures(table, heading) if text]
    return 2 * sum(figures) > len(figures)


def _scores(
    table: Table, heading: str, metric: Metric, fraction: bool, *, percent: bool
) -> list[float | None]:
    figures, written = _figures(table, heading), table.text(heading)
    title, filled = f"value of {metric.name}", [row for row, text in enumerate(figures) if text]
    remarks = [row for row in filled if _REMARK.search(plain_text(written[row]))]
    table.warn("what follows a score in brackets is left out", "", remarks, heading)
    cells = {title: Cells([figures[row] for row in filled])}
    numbers = replace(table, lines=table.lines[filled], columns=cells).numbers(title).tolist()
    scores: list[float | None] = [None] * len(table)
    for row, number in zip(filled, numbers, strict=True):
        marked = fraction and "%" in written[row]
        if number == number:  # One that is not a number has had its error.
            scores[row] = float(Decimal(repr(number)) / (100 if percent or marked else 1))
    outside = [s is not None and not is_possible(metric, s) for s in scores]
    hint = "Correct it." if percent else "If these are percentages, add --percent."
    what = f"a value of {metric.name} is outside {describe_bounds(metric)}"
    table.error(what, hint, outside, heading)
    above = [row for row in filled if (scores[row] or 0) > 1 and "%" not in written[row]]
    if fraction and not (percent or any(outside)) and 2 * len(above) > len(filled):
        table.error(
            f"most values of {metric.name} are above 1, which is 100 %", hint, above, heading
        )
    if len(numbers) > 1 and max(map(abs, numbers)) <= 1 and (percent or metric.bounds[1] == 100):
        what = f"the values of {metric.name} were read as percentages, but none is above 1"
        table.report.warn(what, "Check their scale, and report them again.", file=table.name)
    return scores


def _day_and_month(dates: Sequence[str]) -> str:
    """Return the form of dates such as 22/02/2021, if some of them prove which part is the day."""
    found = filter(None, (re.fullmatch(r"(\d\d?)/(\d\d?)/\d{4}", text) for text in dates))
    days = {part for date in found for part in (1, 2) if int(date[part]) > 12}
    return "%d/%m/%Y" if days == {1} else "%m/%d/%Y" if days == {2} else ""


def _iso_date(text: str, order: str) -> str:
    """Return a date as ISO 8601 writes it. One in doubt, such as 03/04/2021, is left as it is."""
    with suppress(ValueError):
        return time.strftime("%Y-%m-%d", time.strptime(text, order))
    if found := re.fullmatch(r"(\d{4}-\d\d-\d\d)[T ]\d\d:.*|(\d{4})\.0", text):
        return found[1] or found[2]
    for written, forms in _DATES.items():
        for form in (written, *forms):
            with suppress(ValueError):
                return time.strftime(written, time.strptime(text.replace(",", ""), form))
    return text
