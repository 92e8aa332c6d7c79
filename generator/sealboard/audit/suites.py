"""Do a suite's stored overall scores follow from its parts?"""

import math

from sealboard.audit.findings import RESCORE, Findings
from sealboard.audit.recompute import AGAIN, disagreements
from sealboard.board.benchmark import Split
from sealboard.board.keys import Key
from sealboard.board.repository import Board
from sealboard.board.suite import OVERALL, Suite
from sealboard.errors import Report
from sealboard.results.standings import Standings, read_standings, standings_file
from sealboard.results.suite import SuiteSplit, is_stored
from sealboard.scoring.suite import make_suite_standings


def audit_suite(board: Board, suite: Suite, key: Key, findings: Findings) -> None:
    """Check each split against the parts' standings and, with a key, against their Results.

    Give a key only once those Results are proved.
    """
    for split in suite.splits:
        with findings.checking("score"):
            _audit_split(board, suite, split, key, findings)


def _audit_split(board: Board, suite: Suite, split: Split, key: Key, findings: Findings) -> None:
    path = standings_file(suite, split)
    if not is_stored(suite, split):
        if path.is_file():
            what = "these overall scores are public, though their split does not show them"
            remedy = "Delete the file, and see whether it was pushed."
            findings.differ("score", what, remedy, file=path)
        return
    joined = SuiteSplit.read(suite, split, board.runs(suite.slug, Report()))
    stored = read_standings(suite, split)
    if stored is None or stored.basis != joined.standings({}, {}).basis:
        if joined.complete:
            what = "the overall standings are missing, or were made for other runs or settings"
            findings.differ("score", what, RESCORE, file=path)
    elif key:
        fresh = make_suite_standings(board, joined, key)
        for what in disagreements(stored.model_dump(), fresh.model_dump(), ""):
            findings.differ("score", what, AGAIN, file=path)
    else:
        _audit_against_parts(joined, stored, findings)


def _audit_against_parts(joined: SuiteSplit, stored: Standings, findings: Findings) -> None:
    """An exact mean can differ from that of the published scores only by their rounding."""
    suite, path = joined.suite, standings_file(joined.suite, joined.split)
    units = (10.0 ** -suite.parts[slug].settings.precision * w for slug, w in suite.weights.items())
    slack = 10.0**-joined.grid.decimals + sum(units) / 2
    public = joined.public_entries()
    for id in sorted(public.keys() | stored.entries.keys()):
        found, wanted = (
            entries[id].scores.get(OVERALL) if id in entries else None
            for entries in (stored.entries, public)
        )
        if found is None or wanted is None or not math.isclose(found, wanted, abs_tol=slack):
            what = f"the overall score of {id} is {found}, but its parts give {wanted}"
            findings.differ("score", what, AGAIN, file=path)
