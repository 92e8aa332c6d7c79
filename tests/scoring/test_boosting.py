"""A quick version of perf/boosting.py: a board shows what the rule says, and the rule holds."""

import json

import numpy as np
import pytest

from sealboard.board.submission import OpenedRun
from sealboard.reading.source import Source
from tests.boards import answers
from tests.scoring.boosting import draw, gains, modelled_scores, shown_scores


@pytest.mark.parametrize("ladder", [False, True])
def test_a_prober_is_shown_what_the_rule_allows_and_no_more(ladder):
    case = draw(seed=2, items=200, tries=30)  # No gain is so near the bar that the salt decides.
    shown = shown_scores(*case, ladder=ladder)
    assert shown == modelled_scores(*case, ladder=ladder)
    steps = sum(score is not None for score in shown)
    assert 2 <= steps <= 5 if ladder else steps == 30


@pytest.mark.slow
def test_probing_gains_at_most_two_fifths_as_much_against_the_ladder():
    exact, ladder = np.mean([gains(seed, modelled_scores) for seed in range(8)], axis=0)
    assert exact > 5
    assert ladder <= 0.4 * exact


def test_renaming_files_so_that_another_is_scored_makes_a_new_run():
    def digest(**files):
        sources = [Source(name, json.dumps(answers(live)).encode()) for name, live in files.items()]
        return OpenedRun(sources).content_digest

    assert digest(run=10, README=30) != digest(run=30, README=10)
    assert digest(run=10, README=30) == digest(README=30, run=10)
    assert digest(run=10) == digest(renamed=10)
