"""The Atom feed, the sitemap and `robots.txt`."""

import heapq
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial
from html import escape
from uuid import NAMESPACE_URL, uuid5

from sealboard.board.ledger import Version
from sealboard.render import paths
from sealboard.render.catalogue import BenchmarkView, Catalogue
from sealboard.render.splits import AnyLine, SplitView
from sealboard.render.wording import heading
from sealboard.results.leaderboard import Row
from sealboard.words import stamp

_NEWEST = 50
_MOST_ADDRESSES = 50_000  # The sitemap protocol's limit.
_XML = '<?xml version="1.0" encoding="utf-8"?>\n'
_LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)


def atom(site: Catalogue) -> str:
    """Return a feed of the newest results, and of corrections of the references."""
    news: list[tuple[datetime, Callable[[], str]]] = []
    for view in site.listed:
        for split in view.published:
            late = zip(split.table.late, split.late, strict=True)
            lines: list[tuple[Row, AnyLine]] = [*((x.row, x) for x in split.lines), *late]
            for row, line in lines:
                if any(cell.score is not None for cell in line.cells):
                    time = _published(view, split, line)
                    news.append((time, partial(_result, site, time, view, split, row, line)))
    for view in site.benchmarks:
        for split in view.published:
            news += [
                (version.date, partial(_correction, site, view, split, version))
                for version in split.split.versions[1:]
            ]
    newest = heapq.nlargest(_NEWEST, news, key=lambda item: item[0])
    title, base = escape(site.settings.title), escape(site.settings.address or "")
    return (
        f'{_XML}<feed xmlns="http://www.w3.org/2005/Atom">\n'
        f"<id>{_id(site, '')}</id>\n<title>{title}</title>\n<subtitle>New results</subtitle>\n"
        f"<updated>{stamp(newest[0][0] if newest else _LONG_AGO)}</updated>\n"
        f"<author><name>{title}</name></author>\n"
        f'<link href="{base}index.html"/>\n<link rel="self" href="{base}feed.xml"/>\n'
        f"{''.join(entry() for _, entry in newest)}</feed>\n"
    )


def sitemap(address: str, pages: Sequence[str]) -> str:
    """Return a sitemap. If there are too many pages, the deepest are left out."""
    kept = sorted(pages, key=lambda page: (page.count("/"), page))[:_MOST_ADDRESSES]
    places = (escape(address + page.removesuffix("index.html")) for page in kept)
    urls = "".join(f"<url><loc>{place}</loc></url>\n" for place in places)
    return f'{_XML}<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n{urls}</urlset>\n'


def robots(address: str | None) -> str:
    """Return `robots.txt`, which allows everything."""
    return "User-agent: *\nAllow: /\n" + (f"Sitemap: {address}sitemap.xml\n" if address else "")


def _published(view: BenchmarkView, split: SplitView, line: AnyLine) -> datetime:
    """Return when a score became known: a final one, not before it was revealed."""
    revealed = view.ledger.revealed if split.split.kind == "final" else None
    return max(line.time or split.split.versions[0].date, revealed or _LONG_AGO)


def _result(
    site: Catalogue, time: datetime, view: BenchmarkView, split: SplitView, row: Row, line: AnyLine
) -> str:
    main, run = line.cells[0], row.run
    if view.parts:  # An entry that lacks parts has no overall score to tell.
        main = next((cell for cell in line.cells if cell.score is not None), main)
    title = f"{line.team} / {run.title}: {heading(main.column.metric)} {main.text}"
    title += f" on {view.title} ({split.name}{', late' if line.kind == 'late' else ''})"
    scores = ", ".join(f"{heading(cell.column.metric)} {cell.text}" for cell in line.cells)
    summary = f"{scores}. {run.settings.description}".strip()
    # A replaced run is news. One that was only scored or sealed again keeps its id and its date.
    content = line.time if view.parts else row.entry.fingerprint
    name = f"{run.folder}/{split.split.kind}/{content}"
    return _entry(site, name, time, view, title, summary, paths.run_page(run), line.team)


def _correction(site: Catalogue, view: BenchmarkView, split: SplitView, version: Version) -> str:
    name = f"{view.slug}/{split.split.kind}/references/{version.version}"
    title = f"{view.title} ({split.name}): the references changed, to version {version.version}"
    summary = f"{version.reason} Earlier runs are scored again.".strip()
    return _entry(site, name, version.date, view, title, summary, split.page, site.settings.title)


def _entry(
    site: Catalogue,
    name: str,
    time: datetime,
    view: BenchmarkView,
    title: str,
    summary: str,
    page: str,
    author: str,
) -> str:
    return (
        f'<entry><id>{_id(site, name)}</id><title type="text">{escape(title)}</title>'
        f"<updated>{stamp(time)}</updated><author><name>{escape(author)}</name></author>"
        f'<link href="{escape(site.settings.address or "")}{page}"/>'
        f'<category term="{view.slug}"/><summary type="text">{escape(summary)}</summary></entry>\n'
    )


def _id(site: Catalogue, name: str) -> str:
    return uuid5(NAMESPACE_URL, f"{site.settings.address or site.settings.title}{name}").urn
