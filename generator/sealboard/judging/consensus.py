"""The voting rule that decides when judges agree. It is the same for every task."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

DONT_KNOW = "dont-know"

QUORUM = 2
"""The fewest judges, and the fewest votes, that settle anything."""

Verdict = Mapping[str, str]
"""The settled state of each subject of an item."""


@dataclass(frozen=True, slots=True)
class Ballot:
    """One judge's vote on each subject. A subject that they did not rate counts as `otherwise`."""

    votes: Mapping[str, str]
    otherwise: str = DONT_KNOW


def tally(ballots: Sequence[Ballot]) -> dict[str, Counter[str]]:
    """Count the votes on every subject that some judge rated."""
    subjects = sorted({subject for ballot in ballots for subject in ballot.votes})
    return {
        subject: Counter(ballot.votes.get(subject, ballot.otherwise) for ballot in ballots)
        for subject in subjects
    }


def winner(votes: Counter[str]) -> str | None:
    """Return the state that settles a subject, if there is one.

    It is commoner than *don't know*, has at least two votes, and has more than half of the votes
    that are not *don't know*.
    """
    unsure = votes[DONT_KNOW]
    state, count = votes.most_common(1)[0]
    if count > unsure and count >= QUORUM and 2 * count > votes.total() - unsure:
        return state
    return None


def consensus(ballots: Sequence[Ballot]) -> Verdict | None:
    """Return the verdict of these judges, or None unless every subject is settled."""
    if len(ballots) < QUORUM:
        return None
    first = ballots[0].votes
    if all(ballot.votes == first for ballot in ballots):  # Most items, so it is worth a shortcut.
        return None if DONT_KNOW in first.values() else first
    verdict = {}
    for subject, votes in tally(ballots).items():
        if (state := winner(votes)) is None:
            return None
        verdict[subject] = state
    return verdict
