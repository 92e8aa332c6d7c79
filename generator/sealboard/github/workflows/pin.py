"""The pin: which sealboard a board's workflows install.

It is published with the board, so it never holds a path of this machine or a password.
"""

import json
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import Distribution, PackageNotFoundError, distribution
from pathlib import Path
from urllib.parse import urlsplit

from packaging.requirements import InvalidRequirement, Requirement

from sealboard.errors import fault
from sealboard.github.workflows.wheel import PACKAGE, build_wheel

FOLDER = ".github/sealboard"
CONSTRAINTS = f"{FOLDER}/constraints.txt"
OWN_CHECKOUT = "."
"""The pin of a board whose repository holds sealboard's source too."""

_EXAMPLE = '"sealboard @ git+https://github.com/OWNER/sealboard@COMMIT"'


@dataclass(frozen=True)
class Pin:
    """The requirement that is installed in the board's root, and the files that it needs."""

    install: str
    files: Mapping[str, bytes]
    told: str
    """The end of the sentence "The workflows install …"."""


@cache
def own_pin() -> Pin:
    """Return the pin of the running sealboard, with the versions of the libraries that it uses."""
    try:
        installed = distribution("sealboard")
    except PackageNotFoundError:
        what = "this sealboard was not installed by pip, so there is no version to pin"
        raise fault(what, f"Name one with --install {_EXAMPLE}.") from None
    files = _environment(dict(_libraries(installed)))
    if url := _public_source(installed):
        return Pin(f"sealboard @ {url}", files, f"sealboard from {url}, as you did")
    name, wheel = build_wheel(installed)
    told = f"a copy of this sealboard from {FOLDER}/, as it came from no public address"
    return Pin(f"{FOLDER}/{name}", {**files, f"{FOLDER}/{name}": wheel}, told)


def named_pin(given: str, root: Path) -> Pin:
    """Return the pin that a person named: a requirement, an address, a wheel's path, or `.`."""
    given, files = given.strip(), _environment({})
    if given in (OWN_CHECKOUT, "./"):
        if not (root / "pyproject.toml").is_file():
            what = "--install . is for a board in sealboard's own repository, and this is none"
            raise fault(what, "Leave --install out to pin the sealboard that you are running.")
        return Pin(OWN_CHECKOUT, files, "sealboard from this repository's default branch")
    if given.endswith(".whl") and "://" not in given:
        wheel = Path(given)
        if not re.fullmatch(r"sealboard-[\w.+-]+", wheel.name, re.ASCII):
            raise fault("this is no wheel of sealboard", "Keep the name that it was built with.")
        install = f"{FOLDER}/{wheel.name}"
        return Pin(install, {**files, install: wheel.read_bytes()}, f"that wheel, from {FOLDER}/")
    install = f"sealboard @ {given}" if re.match(r"[\w+]+://", given) else given
    check_requirement(install)
    return Pin(install, files, install)


def check_requirement(install: str) -> None:
    """Refuse a requirement that a runner could not install, or that must not be published."""
    try:
        url = Requirement(install).url
    except InvalidRequirement:
        remedy = f"Give a requirement such as {_EXAMPLE}, or the path of a wheel."
        raise fault("pip could not install that in a workflow", remedy) from None
    if url and not _is_public(url):
        raise fault(
            "the workflows need a public https address, with no user name, password or query",
            "Give one, or the path of a wheel, which is then copied into the board.",
        )


def _public_source(installed: Distribution) -> str | None:
    """Return the address from which anybody gets these very files, if there is one."""
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    running = Path(str(installed.locate_file("sealboard"))).resolve() == PACKAGE
    if not (running and _is_public(origin.get("url", ""))):
        return None
    inside = f"subdirectory={origin['subdirectory']}" if "subdirectory" in origin else ""
    if vcs := origin.get("vcs_info"):
        return f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}#{inside}".rstrip("#")
    digest = origin.get("archive_info", {}).get("hashes", {}).get("sha256")
    return f"{origin['url']}#sha256={digest}&{inside}".rstrip("&") if digest else None


def _is_public(url: str) -> bool:
    parts = urlsplit(url)
    named = re.fullmatch(r"[\w.-]+\.(?!local$|internal$)[a-z]+", parts.netloc.lower())
    return bool(named) and parts.scheme in ("https", "git+https") and not parts.query


def _libraries(installed: Distribution) -> Iterator[tuple[str, str]]:
    """Yield the name and version of all that a distribution needs here, directly or not."""
    waiting, seen = list(installed.requires or []), set()
    while waiting:
        needed = Requirement(waiting.pop())
        name = re.sub(r"[-_.]+", "-", needed.name).lower()
        if name in seen or (needed.marker and not needed.marker.evaluate({"extra": ""})):
            continue
        seen.add(name)
        try:
            found = distribution(name)
        except PackageNotFoundError:
            continue
        waiting += found.requires or []
        if re.fullmatch(r"[\d.]+(post\d+)?", found.version):  # Other builds are on no index.
            yield name, found.version


def _environment(libraries: Mapping[str, str]) -> dict[str, bytes]:
    """Return the files that pin Python and `libraries`, and all others as sealboard locks them."""
    locked = (PACKAGE / "github/workflows/templates/libraries.txt").read_text("utf-8").splitlines()
    others = [line for line in locked if line.partition("==")[0] not in libraries]
    lines = [
        "# These libraries run beside the key, so only `sealboard upgrade` changes their versions.",
        *sorted([*others, *(f"{name}=={version}" for name, version in libraries.items())]),
    ]
    return {
        CONSTRAINTS: "".join(f"{line}\n" for line in lines).encode(),
        f"{FOLDER}/python-version": b"%d.%d\n" % sys.version_info[:2],
    }
