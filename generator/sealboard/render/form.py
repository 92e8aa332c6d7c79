"""The Submit page's form: the npm packages that it seals with, and what it must know of a board.

None of the packages' code is in sealboard. A build copies it from an installation, and only if it
is byte for byte what is pinned here.
"""

import os
import posixpath
import re
from collections.abc import Mapping
from pathlib import Path

from sealboard.board.benchmark import Benchmark
from sealboard.board.names import NAME_RULE
from sealboard.board.repository import Board
from sealboard.board.site import KEYS_FILE
from sealboard.board.storage import sha256
from sealboard.board.suite import Suite
from sealboard.board.team import Team, contact_files
from sealboard.errors import Problem
from sealboard.words import stamp

PACKAGES = {
    "age-encryption": "0.3.1",
    "@noble/ciphers": "2.1.1",
    "@noble/curves": "2.0.1",
    "@noble/hashes": "2.0.1",
    "@noble/post-quantum": "0.5.4",
    "@scure/base": "2.0.0",
    "fflate": "0.8.2",
}
DIGEST = "aa56cb9445c9060e4e288bae32ddbfd360efd264b543897a334646743d0b892b"
"""Of the files of `PACKAGES` that a site serves. A test prints it when the versions change."""

VARIABLE = "SEALBOARD_NODE_MODULES"
FOLDER = "assets/npm"
INSTALL = "npm install --no-save --ignore-scripts"
PINS = [f"{name}@{version}" for name, version in PACKAGES.items()]

_ENTRIES = {
    "age-encryption": "age-encryption/dist/index.js",
    "@scure/base": "@scure/base/index.js",
    "fflate": "fflate/esm/browser.js",
}
_IMPORT = re.compile(rb"""^(?:import|export) [^;'"]*\bfrom ['"]([^'"]+)['"];""", re.MULTILINE)

Library = Mapping[str, bytes]
"""The files to serve, by their path in `node_modules`. Without any, there is no form."""


def installed_library() -> Library:
    """Return the library from the folder that `VARIABLE` names."""
    return pinned_library(Path(folder)) if (folder := os.environ.get(VARIABLE)) else {}


def pinned_library(folder: Path) -> Library:
    """Return the library in a `node_modules` or in a site's `FOLDER`, if it is the pinned one."""
    try:
        files = read_library(folder)
    except OSError:
        return {}
    return files if library_digest(files) == DIGEST else {}


def read_library(folder: Path) -> Library:
    """Return the packages' licences, and each module that the form's imports lead to."""
    files: dict[str, bytes] = {}
    waiting = [*_ENTRIES.values(), *(f"{name}/LICENSE" for name in PACKAGES)]
    while waiting:
        if (path := waiting.pop()) not in files:
            files[path] = (folder / path).read_bytes()
            for name in map(bytes.decode, _IMPORT.findall(files[path])):
                beside = posixpath.normpath(f"{posixpath.dirname(path)}/{name}")
                waiting.append(beside if name.startswith(".") else _ENTRIES.get(name, name))
    return dict(sorted(files.items()))


def library_digest(files: Library) -> str:
    """Return what `DIGEST` must be for these files."""
    return sha256(*(f"{sha256(data)}  {path}" for path, data in files.items()))


def import_map(root: str) -> dict[str, object]:
    """Return where a page, whose way to the site's top is `root`, finds each package."""
    places = {"@noble/": "@noble/", **_ENTRIES}
    return {"imports": {name: f"{root}{FOLDER}/{path}" for name, path in places.items()}}


def why_no_form(board: Board, library: Library) -> Problem | None:
    """Return why a board's Submit pages show the command alone, if they do."""
    what = "the Submit pages have no form"
    if not board.settings.repository:
        return Problem(f"{what}, as the board names no repository", "Set it in site/board.yml.")
    if others := [holder.name for holder in board.keyring.holders if not _can_seal_to(holder.key)]:
        remedy = "Give those holders age keys, with `sealboard keys new` and `keys add`."
        why = "as a browser cannot seal to SSH keys"
        return Problem(f"{what}, {why}", remedy, KEYS_FILE, examples=tuple(others))
    if not library:
        remedy = (
            f"Publish installs them. To have them here, run `{INSTALL} --prefix DIR "
            f"{' '.join(PINS)}`, and set {VARIABLE} to DIR/node_modules."
        )
        return Problem(f"{what}, as the pinned npm packages are not installed", remedy)
    return None


def form_data(board: Board, benchmark: Benchmark, teams: Mapping[str, Team]) -> dict[str, object]:
    """Return all that `assets/form.js` needs. Its shape is no part of the API."""
    parts = parts_of(benchmark)
    deadline = None if benchmark.takes_late_runs else benchmark.settings.rules.deadline
    asking = [part for part in parts if part.settings.terms]
    return {
        "repository": board.settings.repository,
        "recipients": board.keyring.recipients,
        "names": NAME_RULE,
        "deadline": deadline and stamp(deadline),
        "accepts": [part.slug for part in asking],
        "contact": benchmark.settings.rules.contact,
        "anonymous": benchmark.demands_anonymity,
        "suite": benchmark.slug if isinstance(benchmark, Suite) else None,
        "parts": {
            part.slug: {
                "runs": part.sealing,
                "runBytes": part.limits.run_bytes,
                "sealedBytes": part.limits.sealed_bytes,
                "files": part.limits.members,
            }
            for part in parts
        },
        "teams": {
            team.name: {
                "title": team.title,
                "keys": list(filter(_can_seal_to, team.keys)),
                "accepted": all(team.has_accepted(p.slug, p.settings.suite) for p in asking),
                "contact": bool(contact_files(board.root, team.name)),
            }
            for team in teams.values()
        },
    }


def parts_of(benchmark: Benchmark) -> list[Benchmark]:
    """Return the benchmarks that the form asks a file for."""
    return [*benchmark.parts.values()] if isinstance(benchmark, Suite) else [benchmark]


def _can_seal_to(key: str) -> bool:
    return key.startswith("age1")
