"""Is a built site what the board and its results give?"""

from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path

from sealboard.audit.findings import Findings
from sealboard.errors import fault

_REBUILD = "If the board has changed since the site was built, run `sealboard build`."
_OF_THE_HOST = {".git", ".nojekyll", "CNAME"}


def audit_site(site: Path, fresh: Iterable[tuple[str, bytes]], findings: Findings) -> None:
    """Compare a site with the paths and contents of a fresh build."""
    if not site.is_dir():
        raise fault("there is no such folder", "Give the folder of a built site.", file=site)
    unmatched = _files(site)
    findings.checked.site_files += len(unmatched)
    for name, wanted in fresh:
        if name not in unmatched:
            findings.differ("site", "this file of the site is missing", _REBUILD, file=site / name)
            continue
        unmatched.remove(name)
        if (found := (site / name).read_bytes()) != wanted:
            what = f"a fresh build differs, from line {_first_change(found, wanted)}"
            findings.differ("site", what, _REBUILD, file=site / name)
    for name in sorted(unmatched):
        findings.differ("site", "a fresh build has no such file", _REBUILD, file=site / name)


def _files(site: Path) -> set[str]:
    paths = (path.relative_to(site) for path in site.rglob("*") if path.is_file())
    return {p.as_posix() for p in paths if p.parts[0] not in _OF_THE_HOST and p.name != ".DS_Store"}


def _first_change(a: bytes, b: bytes) -> int:
    pairs = zip_longest(a.splitlines(keepends=True), b.splitlines(keepends=True))
    return next(number for number, (x, y) in enumerate(pairs, 1) if x != y)
