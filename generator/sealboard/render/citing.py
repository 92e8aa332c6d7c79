"""Results for papers and READMEs: LaTeX tables, BibTeX entries and badges."""

import re
import unicodedata
from html import escape

from sealboard.board.run import Run
from sealboard.render import paths
from sealboard.render.catalogue import BenchmarkView, Catalogue
from sealboard.render.latex import latex, tables
from sealboard.render.splits import SplitView
from sealboard.render.wording import gist, heading, ordinal

_ADDRESS_MARKS = str.maketrans({mark: f"%{ord(mark):02X}" for mark in "{}|^`[]()"})

_BADGE = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="20" role="img">'
    "<title>{label}: {value}</title>"
    '<clipPath id="c"><rect width="{width}" height="20" rx="4"/></clipPath><g clip-path="url(#c)">'
    '<rect width="{width}" height="20" fill="{colour}"/>'
    '<rect width="{left}" height="20" fill="#3d4247"/></g>'
    '<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">'
    '<text x="7" y="14" textLength="{label_width}">{label}</text>'
    '<text x="{start}" y="14" textLength="{value_width}">{value}</text></g></svg>\n'
)
_GREY = "#666c73"


def latex_table(view: BenchmarkView, split: SplitView) -> str:
    """Return a split as a file for a paper to include."""
    comment = rf"% {view.slug}, {split.name} split. Needs \usepackage{{booktabs,graphicx}}."
    return f"{comment}\n{tables(split)}"


def bibtex(site: Catalogue, view: BenchmarkView, run: Run) -> str:
    """Return an entry that cites a run."""
    time, address = view.time_of(run), site.settings.address
    authors = " and ".join(map(_author, filter(None, run.settings.authors)))
    fields = {
        "author": authors or f"{{{latex(site.teams[run.team].title)}}}",
        "title": f"{{{latex(run.title)}}}: a run on {{{latex(view.title)}}}",
        "howpublished": latex(site.settings.title),
        "year": time and time.year,
        "url": address and web_address(address + paths.run_page(run).removesuffix("index.html")),
    }
    body = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@misc{{{view.slug}:{run.team}:{run.name},\n{body}}}"


def web_address(address: str) -> str:
    """Return an address without the marks that would end it in Markdown or BibTeX."""
    return address.translate(_ADDRESS_MARKS)


def run_badge(view: BenchmarkView, run: Run, colour: str) -> str:
    """Return a badge with a run's main score and its place."""
    line = view.main.by_id.get(run.id) or view.main.late_by_id.get(run.id)
    if line is None:
        return _badge(view.title, view.status(run), _GREY)
    cell = line.cells[0]
    value = f"{heading(cell.column.metric)} {cell.text}"
    if cell.rank:
        value += f" · {ordinal(cell.rank)} of {len(view.main.ranked):,}"
    value += " · late" if line.kind == "late" else ""
    return _badge(view.title, value, colour if cell.rank else _GREY)


def benchmark_badge(view: BenchmarkView, colour: str) -> str:
    """Return a badge with a benchmark's best main score."""
    if not view.main.leaders:
        state = "reported results" if view.main.reported else "no scores yet"
        return _badge(view.title, state, _GREY)
    cell = view.main.leaders[0].cells[0]
    return _badge(view.title, f"{heading(cell.column.metric)} {cell.text} · best", colour)


def _author(name: str) -> str:
    """Return one name, in braces if BibTeX would take it for several."""
    several = name.count(",") > 1 or re.search(r"(?i)(^|\s)and(\s|$)|,$", name)
    return f"{{{latex(name)}}}" if several else latex(name)


def _badge(label: str, value: str, colour: str) -> str:
    label = gist(label, 40)
    label_width, value_width = _width(label), _width(value)
    return _BADGE.format(
        label=escape(label),
        value=escape(value),
        colour=colour,
        label_width=label_width,
        value_width=value_width,
        left=label_width + 14,
        start=label_width + 21,
        width=label_width + value_width + 28,
    )


def _width(text: str) -> int:
    """Estimate a text's width in pixels. `textLength` makes up the difference."""
    narrow = sum(map(text.count, " .,:·'fijlrtI"))
    wide = sum(map(text.count, "mwMW@"))
    if not text.replace("·", "").isascii():
        wide += sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return round(6.9 * len(text) - 3 * narrow + 4 * wide)
