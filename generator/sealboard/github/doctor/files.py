"""Checks of the board's own files."""

import re

from sealboard.board.repository import Board
from sealboard.board.site import BOARD_FILE, KEYS_FILE
from sealboard.github.doctor.findings import Finding, Findings, error, warning, workflow_finding
from sealboard.github.workflows.generate import workflow_files
from sealboard.github.workflows.pin import FOLDER, OWN_CHECKOUT, check_requirement, own_pin
from sealboard.github.workflows.upgrade import same_text
from sealboard.maintenance.check import check_board
from sealboard.maintenance.scaffold import DEMO_KEY_FILE, schema_files

_UPGRADE = "Run `sealboard upgrade`."
_EXACT = re.compile(r"@[0-9a-f]{40}(#|$)|#sha256=|==[\w.+]+$|\.whl$")


def check_contents(board: Board) -> Findings:
    """Find all that `sealboard check` does."""
    report = check_board(board).report
    yield from map(Finding, report.errors)
    yield from (Finding(problem, serious=False) for problem in report.warnings)


def check_demo_key(board: Board) -> Findings:
    """Find a published key among the holders."""
    if board.keyring.demo:
        yield warning(
            "the demo key is still trusted, so nothing on this board is secret",
            "Before a real benchmark goes on it, run `sealboard keys rotate --key-file "
            f"{DEMO_KEY_FILE} --new-key-file FILE`, delete {DEMO_KEY_FILE} and run "
            "`sealboard upgrade`.",
            file=KEYS_FILE,
        )


def check_pin(board: Board) -> Findings:
    """Find a pin that is missing, that could change by itself, or that is not this sealboard."""
    if not (install := board.settings.install):
        yield error("'install' does not say what the workflows install", _UPGRADE, file=BOARD_FILE)
        return
    needed = [f"{FOLDER}/{n}" for n in ("python-version", "requirements.txt", "constraints.txt")]
    if install.startswith("."):
        needed.append("pyproject.toml" if install == OWN_CHECKOUT else install)
    else:
        check_requirement(install)
    for path in needed:
        if not (board.root / path).is_file():
            yield error("the workflows need this file, and it is missing", _UPGRADE, file=path)
    if install == OWN_CHECKOUT:
        return
    if not _EXACT.search(install):
        what = "'install' names no exact version, so new code could run beside the key unasked"
        yield warning(what, _UPGRADE, file=BOARD_FILE)
    elif install != own_pin().install:
        remedy = "If yours is the newer, run `sealboard upgrade`."
        yield warning("the workflows install another sealboard than yours", remedy, file=BOARD_FILE)


def check_written_files(board: Board) -> Findings:
    """Find workflows and schemas that this sealboard would write differently."""
    install = board.settings.install or ""
    workflows = workflow_files(install, demo=board.keyring.demo)
    for path, wanted in (workflows | schema_files()).items():
        if not (board.root / path).is_file():
            kind = workflow_finding(path) if path in workflows else warning
            yield kind("the file is missing", _UPGRADE, file=path)
        elif not same_text(found := (board.root / path).read_bytes(), wanted):
            if path in workflows and install and f'"{install}"'.encode() not in found:
                what = f"it does not install what 'install' in {BOARD_FILE} names"
                yield error(what, f'Run `sealboard upgrade --install "{install}"`.', file=path)
            else:
                remedy = "`sealboard upgrade` shows the difference."
                yield warning("the file is out of date, or was edited", remedy, file=path)
