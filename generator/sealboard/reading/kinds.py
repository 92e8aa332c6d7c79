"""What a file is, told by its content and never by its name."""

import codecs
import re
from typing import Literal

from sealboard.errors import fault
from sealboard.reading.source import Source

Kind = Literal["json", "table", "array"]

NPY = b"\x93NUMPY"
HEAD = 1 << 16
"""How many of a file's first bytes tell what it is."""

_SAVE_AGAIN = "Save the data as text, CSV or JSON, or an array with numpy.save."
_DOWNLOAD = "A download probably failed: fetch the raw file again."
_PICKLE = ("this is a Python pickle, which is never opened because it can run code", _SAVE_AGAIN)
_FOREIGN = {
    rb"version https://git-lfs": (
        "this is a Git LFS pointer, not the file that it stands for",
        "Run 'git lfs pull', and commit the file itself without LFS.",
    ),
    rb"(?is)\s*(<!--.*?-->\s*)?<(!doctype html|html|head|body)[\s>]": (
        "this is an HTML page, not data",
        _DOWNLOAD,
    ),
    rb"\s*<\?xml": ("this is an XML or HTML page, not data", _DOWNLOAD),
    rb"\x80[\x02-\x05]|\([dl]p0\r?\n|[\]}]q\x00|c(copy_reg|numpy[\w.]*)\n\w+\n[pq]": _PICKLE,
    rb"(?s)PK\x03\x04.{26}[^/]{1,255}/data\.pkl": _PICKLE,
    rb"age-encryption\.org/|-----BEGIN AGE ENCRYPTED": (
        "this file is sealed",
        "Give the plain file.",
    ),
    rb"\xd0\xcf\x11\xe0": (
        "this is an old or password-protected Office file",
        "Save it as .xlsx with no password, or as CSV.",
    ),
    rb"(?s)PK\x03\x04.{26}mimetypeapplication/vnd\.oasis": (
        "this is an OpenDocument file",
        "Save it as .xlsx or CSV.",
    ),
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": (
        "this is a 7z, RAR or Zstandard file",
        "Pack it as .zip, .tar.gz, .gz, .bz2 or .xz.",
    ),
    rb"\x89HDF|MATLAB \d\.\d MAT|ARROW1\x00": (
        "this is an HDF5, MATLAB or Feather file",
        _SAVE_AGAIN,
    ),
    rb"%PDF-|\{\\rtf": ("this is a PDF or rich text document", "Save it as plain text."),
}
_OPENINGS = [(re.compile(pattern).match, told) for pattern, told in _FOREIGN.items()]

# A table's first cell may open with a bracket too, as in `[a],1` or `{6F96-19FF},1`.
_JSON = re.compile(
    rb"""(?:\s*+(?:\#|//|```)[^\r\n]*+)*+\s*+
    (?: \{ \s*+ (?: ["'}] | \w+\s*: | \Z )
      | \[ (?! [^\]\r\n\[{"]* \] [ \t,;]* [^\s\[] ) )""",
    re.VERBOSE,
)


def kind_of(source: Source) -> Kind:
    """Tell which reader a file is for. A file that is for none gets an error that names it."""
    if source.data.startswith(NPY):
        return "array"
    refuse_foreign(source)
    return "json" if is_json(source.data) else "table"


def refuse_foreign(source: Source) -> None:
    """Raise an error if the file is empty, or of a kind that no reader takes."""
    if source.data in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        raise fault("the file is empty", "Check that it was written in full.", file=source.name)
    head = source.data[:HEAD]
    narrow = _narrow(head[:1024])
    for opens, (what, remedy) in _OPENINGS:
        if opens(head) or opens(narrow):
            raise fault(what, remedy, file=source.name)


def is_json(data: bytes) -> bool:
    """Tell whether these bytes open as JSON or JSON Lines do."""
    return _JSON.match(_narrow(data[:HEAD])) is not None


def is_binary(data: bytes) -> bool:
    """Tell whether these bytes are an array, a workbook or Parquet, and so are no text."""
    return data.startswith(NPY) or is_zip(data) or is_parquet(data)


def is_zip(data: bytes) -> bool:
    """Tell whether these bytes open as a zip file does. An Excel workbook is one too."""
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_tar(data: bytes) -> bool:
    """Tell whether these bytes open as a tar file does."""
    return data[257:263] in (b"ustar\0", b"ustar ") and b"\0" in data[:257]


def is_parquet(data: bytes) -> bool:
    """Tell whether these bytes open as a Parquet file does, and not as an id such as PAR12."""
    return data.startswith((b"PAR1\x15", b"PAR1\x19"))


def _narrow(head: bytes) -> bytes:
    """Return the ASCII characters of any Unicode encoding as single bytes, with no mark."""
    return head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
