"""The organiser's own content: Markdown pages, assets, and a benchmark's open files.

Only files in known places, or images that a page shows, ever reach the site.
"""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from markupsafe import Markup

from sealboard.board.ledger import version_folder
from sealboard.board.storage import Folder
from sealboard.errors import Report, describe_crash, fault
from sealboard.reading.source import Source
from sealboard.reading.text import decode
from sealboard.render import paths
from sealboard.render.catalogue import BenchmarkView, Catalogue
from sealboard.render.markup import markdown, split_title
from sealboard.words import capital

_IMAGES = (".avif", ".gif", ".ico", ".jpeg", ".jpg", ".png", ".svg", ".webp")
_ASSETS = (*_IMAGES, ".css", ".js", ".woff", ".woff2", ".pdf", ".mp4", ".webm")


@dataclass(frozen=True)
class Document:
    """A Markdown file of the board. `page` is where the site shows it."""

    source: str
    page: str
    title: str
    text: str


@dataclass(frozen=True)
class Download:
    """A file of the site that a page offers."""

    path: str
    size: int

    @property
    def name(self) -> str:
        """Return the file's own name."""
        return posixpath.basename(self.path)


class Documents:
    """A board's documents, and the files that the site copies for them."""

    def __init__(self, root: Path, site: Catalogue, report: Report) -> None:
        self._root, self._site, self._report = root, site, report
        self._copies: dict[str, str] = {}  # From a path in the board to one on the site.
        self._links = {"site/index.md": "index.html"}
        self.home = self._read("site/index.md", "index.html")
        self.pages = self._read_pages()
        self._links |= {page.source: page.page for page in self.pages}
        for view in site.views:
            self._links[view.benchmark.folder] = view.page
            self._links[f"{view.benchmark.folder}/README.md"] = f"{view.slug}/about/index.html"
            self._add_downloads(view)
        self.logo = self._read_logo()

    def readme(self, view: BenchmarkView) -> Document | None:
        """Return a benchmark's own description."""
        source = f"{view.benchmark.folder}/README.md"
        return self._read(source, self._links[source])

    def html(self, document: Document | None, level: int = 2, *, anchors: bool = True) -> Markup:
        """Return a document as part of its page."""
        if document is None:
            return Markup()
        return markdown(
            document.text,
            level,
            lambda address, image: self._resolve(document, address, image),
            anchors=anchors,
        )

    def downloads(self, folder: str) -> list[Download]:
        """Return the files that the site copies from a folder of the board."""
        return [
            Download(path, (self._root / source).stat().st_size)
            for source, path in self._copies.items()
            if source.startswith(f"{folder}/")
        ]

    def samples(self, view: BenchmarkView) -> dict[str, bytes]:
        """Return a small valid run by its paths on the site, if the task can make one."""
        with self._report.collecting(file=view.benchmark.folder):
            files = _sample_run(view)
            return {f"{view.slug}/sample/{paths.segment(file.name)}": file.data for file in files}
        return {}

    def assets(self) -> dict[str, bytes]:
        """Return the web files in `site/assets/`, by name."""
        found = {}
        for name in self._names("site/assets"):
            source = f"site/assets/{name}"
            if name.lower().endswith(_ASSETS):
                found[name] = (self._root / source).read_bytes()
                self._links[source] = f"assets/{name}"
            else:
                remedy = f"The site takes {', '.join(_ASSETS)}."
                self._report.warn("this kind of file is not published", remedy, file=source)
        return found

    def copies(self) -> Iterator[tuple[str, bytes]]:
        """Yield the copied files. Ask after the last page, as pages add their images."""
        for source, path in self._copies.items():
            yield path, (self._root / source).read_bytes()

    def _add_downloads(self, view: BenchmarkView) -> None:
        """Register a benchmark's public files and open references, to be copied to the site."""
        folders = ["public"] + [
            version_folder(kind, version.version)
            for kind, versions in view.ledger.references.items()
            for version in versions
            if version.salt
        ]
        for folder in folders:
            for name in self._names(f"{view.benchmark.folder}/{folder}"):
                inside = f"{folder}/{name}"
                self._copies[f"{view.benchmark.folder}/{inside}"] = f"{view.slug}/{inside}"

    def _read_pages(self) -> list[Document]:
        names = [f"pages/{name}" for name in self._names("site/pages")]
        names += sorted(path.name for path in (self._root / "site").glob("[!.]*.md"))
        found = []
        for name in names:
            if name.endswith(".md") and name not in ("index.md", "README.md"):
                stem = paths.segment(name.removeprefix("pages/").removesuffix(".md").lower())
                found.append(self._read(f"site/{name}", f"pages/{stem}/index.html"))
        return [document for document in found if document]

    def _read_logo(self) -> str | None:
        if not (name := self._site.settings.logo):
            return None
        if not self._is_file(f"site/{name}"):
            self._report.warn("the logo is missing", "Add the file.", file=f"site/{name}")
            return None
        if name.startswith("assets/"):
            return name
        return self._copies.setdefault(f"site/{name}", f"assets/images/site/{name}")

    def _read(self, source: str, page: str) -> Document | None:
        if self._is_file(source) and (data := (self._root / source).read_bytes()).strip():
            with self._report.collecting(file=source):
                title, text = split_title(_text(source, data))
                title = title or capital(Path(source).stem.replace("-", " "))
                return Document(source, page, title, text)
        return None

    def _resolve(self, document: Document, address: str, image: bool) -> str | None:
        """Return where a link that is written for GitHub's view of the file leads on the site."""
        root, (name, mark, anchor) = paths.root_from(document.page), address.partition("#")
        if name.startswith("/"):
            page = f"{name}index.html" if name.endswith("/") else name
            return f"{root or './'}{page[1:]}{mark}{anchor}"
        source = posixpath.normpath(f"{posixpath.dirname(document.source)}/{unquote(name)}")
        path = self._links.get(source) or self._copies.get(source)
        if not path and source.lower().endswith(_IMAGES) and self._is_file(source):
            path = self._copies.setdefault(source, f"assets/images/{source}")
        if path:
            return f"{root}{quote(path)}{mark}{anchor}"
        if not image and (repository := self._site.settings.repository) and source[:2] != "..":
            return f"https://github.com/{repository}/blob/HEAD/{quote(source)}{mark}{anchor}"
        remedy = "Link to a page, an image, or a file in site/assets/ or a benchmark's public/."
        what = "a link leads to nothing on the site"
        self._report.warn(what, remedy, file=document.source, examples=[address])
        return None

    def _is_file(self, source: str) -> bool:
        """Return whether a path is a file of the board, with no symbolic link on the way."""
        path = self._root.resolve() / source
        return "\0" not in source and path.is_file() and path.resolve() == path

    def _names(self, folder: str) -> Sequence[str]:
        with self._report.collecting():
            names = Folder(self._root, folder)
            return [name for name in names if self._is_file(f"{folder}/{name}")]
        return []


def _text(source: str, data: bytes) -> str:
    # A README may well open with a tag, which the reader would take for a saved web page.
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        return decode(Source(source, data))


def _sample_run(view: BenchmarkView) -> list[Source]:
    public = view.benchmark.public
    try:
        return view.task.sample_run(public)
    except Exception as error:  # A board's own task can raise anything.
        what = f"the task failed to make a sample run: {describe_crash(error)}"
        raise fault(what, "Correct its sample_run.") from None
