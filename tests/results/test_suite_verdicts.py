from itertools import permutations

import pytest

from sealboard.render.build import Site

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("limits", [{}, None])
def test_a_suite_and_its_part_give_one_verdict_on_a_pair(entered, limits):
    entered.configure({"live-scores": limits}, "art")
    entered.score()
    (view,) = Site(entered.board).catalogue.suites.values()
    split = view.main
    for part, verdicts in zip(split.parts, split.verdicts[1:], strict=True):
        for pair in permutations(part.split.by_id, 2):
            assert verdicts.gap(*pair) == part.split.verdicts[0].gap(*pair)
