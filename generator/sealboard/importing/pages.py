"""A bundle's pages, in HTML or Markdown, as Markdown with no HTML and with images as files."""

import base64
import posixpath
import re
from contextlib import suppress
from urllib.parse import quote, unquote

from bs4 import BeautifulSoup, Tag, UnicodeDammit
from markdown_it import MarkdownIt
from markdownify import MarkdownConverter

from sealboard.board.storage import sha256
from sealboard.errors import Report
from sealboard.importing.answers import Answers
from sealboard.importing.bundle import Bundle

_IMAGE_KINDS = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpg", b"GIF8": "gif", b"RIFF": "webp"}
_ACTIVE = ["script", "iframe", "object", "embed", "video", "audio", "svg", "form"]
_UNSEEN = ["title", "style", "template"]
_HEADINGS = [f"h{level}" for level in range(1, 7)]
_REMOTE = ("https://", "http://", "mailto:")


class Pages:
    """Converts a bundle's pages, and collects the `images` that they show, by file name."""

    def __init__(self, bundle: Bundle, answers: Answers, report: Report) -> None:
        self._bundle, self._answers, self._report = bundle, answers, report
        self.images: dict[str, bytes] = {}

    def convert(self, file: str, title: str, *, level: int, image_folder: str) -> str:
        """Return a page under a heading of that level, or nothing if it cannot be published."""
        data = self._bundle.file(file)
        if data is None:
            self._report.warn("a page that the bundle lacks", "Write it again.", examples=[file])
            return ""
        text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
        if not (file.lower().endswith((".html", ".htm")) and re.search(r"</\w+>", text)):
            text = MarkdownIt("js-default", {"html": True}).render(text)
        page = BeautifulSoup(f"<div>{text}</div>", "html.parser")
        if page.find(_ACTIVE):
            what = "scripts, frames, forms and players in pages"
            self._report.warn(what, "Link to what they showed.", examples=[file])
        for tag in page.find_all([*_ACTIVE, *_UNSEEN]):
            tag.extract()
        _arrange_headings(page, title, level)
        images = dict(self.images)
        for tag in page.find_all(["a", "img"]):
            self._relink(tag, file, image_folder)
        body = _converter().convert_soup(page).strip()
        if self._answers.may_be_in(body.encode()):
            self.images = images
            remedy = "Take them out of it, and add it to the benchmark's README.md."
            self._report.warn("a page that holds references", remedy, examples=[file])
            return ""
        return f"{'#' * level} {escaped(title)}\n\n{body}\n" if body else ""

    def image(self, data: bytes | None, place: str) -> str | None:
        """Return a name for an image, unless it is missing or could hold a script or answers."""
        kinds = [kind for start, kind in _IMAGE_KINDS.items() if data and data.startswith(start)]
        if data and kinds and not self._answers.may_be_in(data):
            self.images[name := f"{sha256(data)[:12]}.{kinds[0]}"] = data
            return name
        what = "images that are missing, hold references, or are not PNG, JPEG, GIF or WebP"
        self._report.warn(what, "Add to site/assets/ any that may be public.", examples=[place])
        return None

    def _relink(self, tag: Tag, file: str, image_folder: str) -> None:
        key = "src" if tag.name == "img" else "href"
        address = str(tag.get(key) or "").strip()
        tag.attrs = {"alt": re.sub(r"[][<>\\\s]+", " ", str(tag.get("alt") or ""))}
        if address.lower().startswith(_REMOTE):
            tag[key] = quote(address, safe="%/:?#@!$&'*+,;=")
        elif key == "src" and (name := self.image(self._find(address, file), address or file)):
            tag[key] = f"{image_folder}/{name}"
        else:
            if key == "href" and address and not address.startswith("#"):
                what = "links to files, or within the old site"
                remedy = "Their text is kept: give them new addresses."
                self._report.warn(what, remedy, examples=[address])
            tag.name = "span"

    def _find(self, address: str, page: str) -> bytes | None:
        if address.startswith("data:"):
            with suppress(ValueError):
                return base64.b64decode(unquote(address.partition(",")[2]))
        path = unquote(re.split("[?#]", address)[0])
        beside = posixpath.join(posixpath.dirname(page), path)
        return self._bundle.file(beside) or self._bundle.file(path)


def escaped(text: str) -> str:
    """Return plain text as one line of Markdown."""
    return re.sub(r"([][\\`*_<>&#|~])", r"\\\1", " ".join(text.split()))


def plain(text: str) -> str:
    """Return a title or a description as one line, without any HTML."""
    page = BeautifulSoup(f"<p>{text}</p>", "html.parser")
    return " ".join("".join(c for c in page.get_text() if c.isprintable() or c.isspace()).split())


def _converter() -> MarkdownConverter:
    return MarkdownConverter(
        heading_style="atx",
        bullets="-",
        escape_misc=True,
        table_infer_header=True,
        keep_inline_images_in=["td", "th", "a", "p", *_HEADINGS],
    )


def _arrange_headings(page: BeautifulSoup, title: str, level: int) -> None:
    """Put a page's headings below its title, and drop one that only repeats the title."""
    headings = list(page.find_all(_HEADINGS))
    if headings and headings[0].get_text().strip().lower() == title.lower():
        headings.pop(0).extract()
    used = sorted({heading.name for heading in headings})
    for heading in headings:
        heading.name = f"h{min(level + 1 + used.index(heading.name), 6)}"
