import pytest

from sealboard.judging.consensus import Ballot, consensus


@pytest.mark.parametrize(
    ("votes", "settled"),
    [
        ("a", None),
        ("aa", "a"),
        ("ab", None),
        ("aab", "a"),
        ("abc", None),
        ("aabb", None),
        ("aabc", None),  # Half is not more than half.
        ("a?", None),
        ("??", None),
        ("aa?", "a"),
        ("aab?", "a"),  # Two of the three who know.
        ("aa??", None),
        ("aa???", None),
    ],
)
def test_a_subject_is_settled_by_a_majority_of_those_who_know(votes, settled):
    verdict = consensus([Ballot({"x": vote.replace("?", "dont-know")}) for vote in votes])
    assert verdict == (settled and {"x": settled})
