"""Bytes to text, whatever the encoding and the line ends."""

import codecs
import re
import unicodedata

from sealboard.errors import SealboardError, fault
from sealboard.reading.kinds import NPY, is_parquet, is_zip, refuse_foreign
from sealboard.reading.limits import too_long, within_memory
from sealboard.reading.source import Source

_MARKS = (  # UTF-32's little-endian mark opens with UTF-16's, so it comes first.
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8-sig"),
)
# Latin letters and punctuation in UTF-8, or two characters of any script. Windows-1252 has none.
_SURELY_UTF8 = re.compile(
    rb"[\xc3-\xc5][\x80-\xbf]|\xe2\x80[\x80-\xbf]|(?:[\xc2-\xf4][\x80-\xbf]{1,3}){2}"
)
_SAVE_AS_UTF8 = "Save it again as UTF-8."


def written_lines(source: Source) -> list[str]:
    """Return the lines of `decode(source)` as they are in the file, each with its line end."""
    return re.findall(r"[^\r\n]*+(?:\r{0,3}\n|\r|\Z)", _characters(source))


def decode(source: Source) -> str:
    """Return a file's text, with `\\n` for every line end and accents composed."""
    refuse_foreign(source)
    if source.data.startswith(NPY):
        raise fault("this is a NumPy array, not text", "Save it as text.", file=source.name)
    if is_zip(source.data) or is_parquet(source.data):
        raise fault("this is a workbook or Parquet, not text", "Save it as text.", file=source.name)
    with within_memory(source.name):
        text = _characters(source)
        if "\0" in text:
            raise fault(
                "this is not text: it holds zero bytes, so it is binary or damaged",
                _SAVE_AS_UTF8,
                file=source.name,
            )
        text = _unfenced(tidy(text).removesuffix("\x1a"))  # DOS ends a file with Ctrl-Z.
    if not text or text.isspace():
        raise fault("the file is empty", "Check that it was written in full.", file=source.name)
    return text


def as_utf8(source: Source) -> bytes:
    """Return a file's text as UTF-8. Plain ASCII is not copied, so it keeps its line ends."""
    data = source.data
    needs_decoding = b"\0" in data or b"```" in data[:6] or data.endswith(b"\x1a") or data.isspace()
    return data if data.isascii() and not needs_decoding else decode(source).encode()


def tidy(text: str) -> str:
    """Return text with `\\n` for every line end, accents composed, and no byte order marks."""
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if text.isascii():
        return text
    # Files that were joined end to end keep their marks.
    return unicodedata.normalize("NFC", text.replace("\n\ufeff", "\n").removeprefix("\ufeff"))


def refuse_long_lines(source: Source) -> None:
    """Raise an error at the first line over the limit. This copies nothing."""
    data, start = source.data, 0
    width = {"utf-16": 2, "utf-32": 4}.get(_encoding(data)[:6], 1)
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
    if (opening := re.match(r"```\w*(?=\n)", text)) and text.rstrip().endswith("\n```"):
        return text[opening.end() : text.rindex("```")]
    return text


def _encoding(data: bytes) -> str:
    for marks, encoding in _MARKS:
        if data.startswith(marks):
            return encoding
    if re.match(rb"(?:[^\0]\0){4}", data):
        return "utf-16-le"
    return "utf-16-be" if re.match(rb"(?:\0[^\0]){4}", data) else "utf-8"


def _characters(source: Source) -> str:
    data, encoding = source.data, _encoding(source.data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        position, at_end = error.start, error.end >= len(error.object)
    if b"\0" in data and encoding == "utf-8":
        return "\0"
    if encoding == "utf-8" and not _SURELY_UTF8.search(data):
        try:
            return data.decode("cp1252")
        except UnicodeDecodeError as error:
            position, at_end = error.start, False
    raise _undecodable(source, position, at_end)


def _undecodable(source: Source, position: int, at_end: bool) -> SealboardError:
    line = source.data.count(b"\n", 0, position) + 1
    if at_end:
        what, remedy = "the file is cut off within a character", "Copy or write it again."
    else:
        what, remedy = "the text's encoding is unknown, mixed or damaged", _SAVE_AS_UTF8
    return fault(what, remedy, file=source.name, line=line)
