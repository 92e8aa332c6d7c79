"""Single values, as people and programs spell them."""

import math
import re
from collections.abc import Sequence
from typing import Literal

_WHOLE = re.compile(r"([+-]?[0-9]+)\.0*")
_PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]*)?")
_PRINTED_EXPONENT = re.compile(r"-?[0-9](?:\.[0-9]+)?[eE]\+[0-9]{2}")  # But 1e5 may be an id.
_ASCII = str.maketrans("０１２３４５６７８９．，＋－−", "0123456789.,+--")
_GROUPS = r"[+-]?[1-9][0-9]{0,2}(?:%s[0-9]{3})+"
_THOUSANDS = {
    ",": re.compile(_GROUPS % "," + r"(?:\.[0-9]*)?"),
    ".": re.compile(_GROUPS % r"\." + r"(?:,[0-9]*)?"),
}
_SPACED = re.compile(_GROUPS % "[ \u00a0\u202f'’]" + r"(?:[.,][0-9]*)?")

Mark = Literal[".", ","]


def label(value: object) -> str:
    """Return a class or an index as text, in which `3`, `"3"` and `3.0` agree. `007` stays."""
    text = str(value).strip()
    if isinstance(value, bool) or text.lower() in ("true", "false"):
        return text.lower()
    if not text.isascii() and is_number(text):
        text = text.translate(_ASCII)
    if "." not in text and "+" not in text:
        return text
    if whole := _WHOLE.fullmatch(text):
        digits = whole[1].lstrip("+-").lstrip("0")
        return "-" + digits if digits and text[0] == "-" else digits or "0"
    if _PRINTED_EXPONENT.fullmatch(text) and float(text).is_integer() and abs(float(text)) < 2**53:
        return str(int(float(text)))
    return text


def number(value: object) -> float | None:
    """Return a JSON value or a cell as a finite number, or None if it is not one."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        found = parse(value.strip()) if isinstance(value, str) else float(value)
    except OverflowError:
        return None
    return found if found is not None and math.isfinite(found) else None


def parse(text: str, mark: Mark = ".") -> float | None:
    """Return the number, finite or not, that a cell spells with this decimal mark."""
    if mark == "." and (value := _float(text)) is not None:
        return value
    return _float(plain_number(text, mark))


def _float(text: str) -> float | None:
    try:  # Python also reads 1_000, and the digits of any script.
        return float(text) if text.isascii() and "_" not in text else None
    except ValueError:
        return None


def plain_number(text: str, mark: Mark) -> str:
    """Respell a number with a decimal point, an ASCII minus and no marks between thousands."""
    text = text if text.isascii() else text.translate(_ASCII)
    other = "," if mark == "." else "."
    if _SPACED.fullmatch(text):
        text = re.sub(r"[\s'’]", "", text)
    if other in text:
        if not _THOUSANDS[other].fullmatch(text):
            return ""
        text = text.replace(other, "")
    return text.replace(",", ".")


def is_number(text: str) -> bool:
    """Tell whether a cell spells a number with either decimal mark."""
    if _PLAIN.fullmatch(text):
        return True
    return parse(text) is not None or parse(text, ",") is not None


def may_be_thousands(column: Sequence[str]) -> bool:
    """Tell whether all cells could be whole numbers with points between thousands: `12.500`."""
    return all(text.lstrip("-").isdigit() or _THOUSANDS["."].fullmatch(text) for text in column)


def decimal_marks(column: Sequence[str]) -> set[Mark]:
    """Return the decimal marks that a column's cells prove. `1,234` and `1.234` prove neither."""
    marks: set[Mark] = set()
    for text in column:
        point, comma = parse(text) is not None, parse(text, ",") is not None
        if point != comma:
            marks.add("." if point else ",")
    return marks
