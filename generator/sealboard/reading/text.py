"""Bytes to text, whatever the encoding and the line ends."""

import json
import re
import unicodedata
from collections.abc import Iterable

from sealboard.errors import Report, fault
from sealboard.reading.kinds import is_binary, refuse_foreign
from sealboard.reading.limits import too_long, within_memory
from sealboard.reading.source import Source

_CODE_PAGES = ("windows-1252", "iso-8859-1")
_SAVE_AS_UTF8 = "Save it again as UTF-8."


def decode(source: Source, *, verbatim: bool = False) -> str:
    """Return a file's text. Unless `verbatim`, every line end is `\\n` and accents are composed."""
    with within_memory(source.name):
        text = characters(source)
        # Files that were joined end to end keep their marks, and DOS ends a file with Ctrl-Z.
        text = _unfenced(text.replace("\n\ufeff", "\n").removeprefix("\ufeff").removesuffix("\x1a"))
        text = text if verbatim else tidy(text)
    if not text or text.isspace():
        raise fault("the file is empty", "Check that it was written in full.", file=source.name)
    return text


def characters(source: Source) -> str:
    """Return all of a text's characters, with nothing changed."""
    refuse_foreign(source)
    if is_binary(source.data):
        what = "this is not text: it is an array, a workbook or Parquet"
        raise fault(what, "Save it as text.", file=source.name)
    text, _ = _decoded(source.data)
    if "\0" in text:
        what = "this is not text: it has zero bytes, so it is binary, cut off or damaged"
        raise fault(what, _SAVE_AS_UTF8, file=source.name)
    return text


def note_encodings(files: Iterable[Source], report: Report) -> None:
    """Warn of each text that is not Unicode, as nothing in it tells its code page."""
    for file in files:
        in_doubt = not (file.data.isascii() or b"\0" in file.data)
        if in_doubt and _decoded(file.data)[1] in _CODE_PAGES:
            what = "the file is not UTF-8, so its letters may be misread"
            report.warn(what, f"It was read as Windows-1252. {_SAVE_AS_UTF8}", file=file.name)


def tidy(text: str) -> str:
    """Return text with `\\n` for every line end, and accents composed."""
    return unicodedata.normalize("NFC", unix_lines(text))


def whole_characters(text: str) -> str:
    """Replace each lone surrogate, which JSON can spell and no encoding can, with U+FFFD."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def composed(text: str) -> str:
    """Return a JSON string with whole characters, and its accents composed."""
    return unicodedata.normalize("NFC", whole_characters(text))


def unix_lines(text: str) -> str:
    """Return text with `\\n` for every line end."""
    if "\r" not in text:
        return text
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def refuse_long_lines(source: Source) -> None:
    """Raise an error at the first line over the limit. This copies nothing."""
    data, start = source.data, 0
    width = {"utf-16": 2, "utf-32": 4}.get(json.detect_encoding(data)[:6], 1)
    limit = source.limits.line_bytes * width
    while len(data) - start > limit:
        stop = start + limit + width
        end = data.rfind(b"\n", start, stop)
        end = max(end, data.rfind(b"\r", max(start, end), stop))
        if end < 0:
            line = data.count(b"\n", 0, start) or data.count(b"\r", 0, start)
            raise too_long(source.name, source.limits, line + 1)
        start = end + 1


def _unfenced(text: str) -> str:
    """Return text that was copied with its Markdown code fence, with those two lines empty."""
    if (opening := re.match(r"```\w*(?=[\r\n])", text)) and text.rstrip().endswith("\n```"):
        return text[opening.end() : text.rindex("```")]
    return text


def _decoded(data: bytes) -> tuple[str, str | None]:
    """Return the text in the first encoding that fits, and that. Latin-1 fits any bytes."""
    from bs4 import UnicodeDammit

    found = UnicodeDammit(data, user_encodings=[json.detect_encoding(data), *_CODE_PAGES])
    return found.unicode_markup or "", found.original_encoding
