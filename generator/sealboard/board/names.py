"""Names of benchmarks, teams and runs. They become folders and URLs on every system."""

import re
import unicodedata

from sealboard.errors import fault

_SITE_PATHS = frozenset(
    {"api", "assets", "badges", "metrics", "pages", "runs", "teams"}
    | {"404.html", "build.json", "feed.xml", "index.html", "robots.txt", "sitemap.xml", "team.yml"}
)
_SHAPE = re.compile(r"[a-z0-9]([a-z0-9._-]{0,62}[a-z0-9_-])?")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?")
_SPELLINGS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "\u0131": "i"}

NAME_RULE = {
    "shape": _SHAPE.pattern,
    "reserved": "|".join([*map(re.escape, sorted(_SITE_PATHS)), _WINDOWS_DEVICE.pattern]),
    "spellings": _SPELLINGS,
}
"""What the Submit page needs to repeat `plain_name` and `name_fault`."""


def name_fault(name: str) -> str | None:
    """Return what to do about a name that cannot be used, or None if it can."""
    if not _SHAPE.fullmatch(name):
        return (
            "Use at most 64 of a-z, 0-9, '-', '_' and '.'; "
            "start with a letter or digit, and do not end with a dot."
        )
    if name in _SITE_PATHS:
        return "The site uses that name for a path of its own: choose another."
    if _WINDOWS_DEVICE.fullmatch(name):
        return "Windows cannot have a folder of that name: choose another."
    return None


def check_name(name: str, kind: str, *, file: str = "") -> str:
    """Return the name of a benchmark, team or run, or refuse it."""
    if remedy := name_fault(name):
        raise fault(f"this cannot be a {kind}'s name", remedy, file=file, examples=[name])
    return name


def plain_name(typed: str) -> str:
    """Return the folder for a name as people write it. `assets/names.js` has the same rule.

    Example:
        >>> plain_name("Équipe 7"), plain_name("Online-A")
        ('equipe-7', 'online-a')
    """
    text = unicodedata.normalize("NFKD", typed).lower().strip(" ")
    if _SHAPE.fullmatch(text):
        return text
    text = re.sub("[\u0300-\u036f]", "", text).translate(str.maketrans(_SPELLINGS))
    return re.sub(r"[^a-z0-9._]+", "-", text).lstrip("-._")[:64].rstrip("-._")


def name_and_title(typed: str, kind: str) -> tuple[str, str]:
    """Return the folder of a team or a run, and its title if that reads differently."""
    name, title = plain_name(typed), " ".join(unicodedata.normalize("NFC", typed).split())
    if remedy := name_fault(name) if name else "Give it some Latin letters or digits as well.":
        raise fault(f"this cannot be a {kind}'s name", remedy, examples=[typed])
    return name, "" if title == name else title


def check_same_title(title: str, name: str, taken: str, kind: str) -> None:
    """Refuse a title that is not that of the run or team which has its folder, such as B+ for B."""
    if title and title.casefold() != taken.casefold():
        raise fault(
            f"this name gives the folder '{name}', which a {kind} with another name has",
            f"If you mean that {kind}, write '{name}'. Otherwise choose a name that differs in "
            "more than punctuation or accents.",
            examples=[title, taken],
        )
