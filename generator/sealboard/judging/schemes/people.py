"""Person Discovery: organisers judge the evidence for names, then judges label the shots."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator
from rapidfuzz import process
from rapidfuzz.distance import Indel

from sealboard.board.benchmark import Benchmark
from sealboard.board.judging import JudgingSettings
from sealboard.errors import fault
from sealboard.judging.consensus import DONT_KNOW, Ballot
from sealboard.judging.items import Answer, ItemKey, Question, Queue, Record
from sealboard.judging.schemes.base import Queues, Scheme, Shown
from sealboard.judging.status import PoolItem, Status
from sealboard.metrics.base import Integers, Values
from sealboard.reading.source import text_file
from sealboard.tasks.base import Files
from sealboard.tasks.person_discovery import files_2015
from sealboard.tasks.person_discovery.files_2015 import NOBODY, Labels, Run, Shot

SPEAKING = "speaking"
NO_FACE = "no-face"

NAME = r"^[a-z0-9][a-z0-9_]*$"
"""Underscores may repeat: the 2015 references have `george_w__bush`."""

LONGEST_NAME = 200

_Fraction = Annotated[float, Field(ge=0, le=1)]


class Mugshot(Record):
    """A face in the evidence's video. `box` is left, top, right and bottom, as fractions."""

    time: float = Field(ge=0)
    box: tuple[_Fraction, _Fraction, _Fraction, _Fraction]

    @model_validator(mode="after")
    def _has_area(self) -> Self:
        left, top, right, bottom = self.box
        if left >= right or top >= bottom:
            raise ValueError("The box is empty")
        return self


class EvidenceAnswer(Answer):
    """The name that a shot proves, rightly spelt, or None if it does not prove the one proposed."""

    name: Annotated[str, Field(pattern=NAME, max_length=LONGEST_NAME)] | None
    mugshot: Mugshot | None = None


class LabelAnswer(Answer):
    """The state of each name in a shot, and whether somebody else's face is speaking."""

    states: dict[str, Literal["speaking", "silent", "no-face", "dont-know"]]
    unknown: bool = False

    def ballot(self) -> Ballot:
        """A judge who flagged an unknown speaker may have meant a name that they did not rate."""
        votes = {**self.states, NOBODY: SPEAKING if self.unknown else NO_FACE}
        return Ballot(votes, DONT_KNOW if self.unknown else NO_FACE)

    def fits(self, asked: tuple[str, ...]) -> bool:
        added = self.states.keys() - asked
        named = all(len(name) <= LONGEST_NAME and re.fullmatch(NAME, name) for name in added)
        return named and len(added) <= 50 and self.states.keys() >= set(asked)


EVIDENCE = Queue("evidence", "Evidence", EvidenceAnswer, for_organisers=True)
LABEL = Queue("label", "Shots", LabelAnswer)

_SUGGESTIONS = 6


class People(Scheme):
    """A claim is a run's evidence for a name: video, shot, name and source.

    A label proposes the claim of its name, so a spelling corrected there carries over to it.
    """

    queues = (EVIDENCE, LABEL)
    medium = "video"
    method = (
        "An organiser checks the evidence that the runs give for each name, and picks the "
        "person's face. Each shot that a run labelled with a proven name then goes to judges of "
        "different teams, who say whose face is speaking. Runs are scored on the settled shots "
        "only, and a person whom no run proposed is not among the queries."
    )

    def __init__(self, benchmark: Benchmark, settings: JudgingSettings) -> None:
        super().__init__(benchmark, settings)
        if "shots" not in benchmark.public_files:
            remedy = f"Put it in {benchmark.folder}/public/shots.txt."
            raise fault("judging needs a public list of shots, with their times", remedy)
        self._times = files_2015.read_times(benchmark.public_files["shots"])
        self._claims: dict[ItemKey, int] = {}
        self._listed, self._rows = np.unique(benchmark.public.keys, return_index=True)
        self._pairs: list[Integers] = []
        """For each run, each label's shot and claim as one number."""
        self._worth: list[Values] = []
        self._people: dict[str, Shown | None] = {}
        """The mugshot of each proven name."""
        self._names_by_video: dict[str, set[str]] = defaultdict(set)
        """The proven names that are proposed in each video."""

    def media(self) -> Sequence[str]:
        return sorted({video for video, _ in self._times})

    def add(self, run: Run, weight: float) -> None:
        numbers = {
            name: self._claims.setdefault(
                (*_key(shot), name[:LONGEST_NAME], source), len(self._claims)
            )
            for shot, name, source in run.evidence
        }
        labels = run.labels
        claims = np.array([numbers[name] for name in labels.names.distinct])[labels.names.codes]
        shots = np.searchsorted(self._listed, labels.shots.keys_in(self.benchmark.public))
        self._pairs.append(shots << 32 | claims)
        self._worth.append(weight / _ranks(labels))

    @cached_property
    def _proposed(self) -> dict[Shot, dict[int, float]]:
        """Return what each claim is worth in each shot, over all runs."""
        proposed: dict[Shot, dict[int, float]] = defaultdict(dict)
        if self._pairs:
            pairs, rows = np.unique(np.concatenate(self._pairs), return_inverse=True)
            worth = np.bincount(rows, np.concatenate(self._worth)).tolist()
            shots = self.benchmark.public[self._rows[pairs >> 32]]
            claims = (pairs & 0xFFFFFFFF).tolist()
            for ((video,), number), claim, total in zip(shots, claims, worth, strict=True):
                proposed[video, number][claim] = total
        return proposed

    def questions(self, queue: Queue, earlier: Queues) -> Iterable[Question]:
        return self._evidence() if queue is EVIDENCE else self._labels(earlier[EVIDENCE.name])

    def to_confirm(self, queue: Queue, items: Sequence[PoolItem]) -> Sequence[PoolItem]:
        """Return the rejected claims of each name that nothing proves, and nothing still may."""
        if queue is not EVIDENCE:
            return ()
        kept = {*_proven_spellings(items), *(item.key[2] for item in items if item.is_asked)}
        kept_claims = {key for key, _, _ in _proofs(items)}
        pooled = (item for item in items if item.key in self._claims)
        return [item for item in pooled if item.key[2] not in kept and item.key not in kept_claims]

    def _evidence(self) -> Iterator[Question]:
        """A claim is worth its share of the shots that wait on it."""
        worth = [0.0] * len(self._claims)
        for claims in self._proposed.values():
            share = sum(claims.values()) / len(claims)
            for claim in claims:
                worth[claim] += share
        return (Question(key, worth=worth[claim]) for key, claim in self._claims.items())

    def _labels(self, evidence: Sequence[PoolItem]) -> Iterator[Question]:
        self._collect_people(evidence)
        names = self._names(evidence)
        # No shot waits for a rejection to be confirmed, as the second organiser may never come.
        unsettled = {self._claims[item.key] for item in evidence if not item.ruling}
        for shot, claims in self._proposed.items():
            asked = sorted({names[claim] for claim in claims if claim in names})
            waiting = not unsettled.isdisjoint(claims)
            self._names_by_video[shot[0]].update(asked)
            if asked or waiting:
                yield Question(_key(shot), tuple(asked), sum(claims.values()), waiting)

    def _collect_people(self, evidence: Sequence[PoolItem]) -> None:
        """Note each proven person, with the largest of their mugshots."""
        areas: dict[str, float] = {}
        for (video, *_), name, answer in sorted(_proofs(evidence), key=lambda proof: proof[0]):
            self._people.setdefault(name, None)
            self._names_by_video[video].add(name)
            if answer.mugshot:
                left, top, right, bottom = answer.mugshot.box
                if (area := (right - left) * (bottom - top)) > areas.get(name, 0):
                    areas[name] = area
                    self._people[name] = {"video": video, **answer.mugshot.model_dump(mode="json")}

    def _names(self, evidence: Sequence[PoolItem]) -> dict[int, str]:
        """Return the person that each settled claim proposes.

        A claim that proves nothing still proposes its name where other evidence proves that one,
        as `map` scores a run's labels whatever its evidence.
        """
        own = {key: name for key, name, _ in _proofs(evidence)}
        elsewhere = _proven_spellings(evidence)
        settled = (item.key for item in evidence if not item.is_asked and item.key in self._claims)
        named = ((key, own.get(key) or elsewhere.get(key[2])) for key in settled)
        return {self._claims[key]: name for key, name in named if name}

    def show(self, item: PoolItem) -> Shown:
        start, end = self._times.get(_shot(item.key), (0, 0))  # An answered shot may be delisted.
        clip: Shown = {"video": item.key[0], "start": start, "end": end}
        if item.queue is EVIDENCE:
            return clip | {"name": item.key[2], "source": item.key[3], "confirm": bool(item.ruling)}
        added = {name for each in item.judgments for name in each.answer.ballot().votes}
        return clip | {"names": [*sorted({*item.question.asked, *(added & self._people.keys())})]}

    def context(self, items: Sequence[PoolItem]) -> Shown:
        """Give the people who can be added to a shot and, for evidence, other runs' spellings."""
        typed = {item.key[2] for item in items if item.queue is EVIDENCE}
        known = set(self._people) if typed or self.settings.known_people == "all" else set()
        for item in items:
            known |= self._names_by_video[item.key[0]]
            known |= {name for each in item.judgments for name in each.answer.ballot().votes}
        pooled = sorted({key[2] for key in self._claims})
        people: Shown = {name: self._people[name] for name in sorted(known & self._people.keys())}
        similar = {near for name in typed for near in _similar_names(name, pooled)}
        return {"people": people, "spellings": [*sorted(similar)]}

    def references(self, queues: Queues, groups: Collection[str]) -> Files | None:
        """Every split has all the evidence, as a run gives one proof of a name for all of them."""
        settled = [
            item
            for item in queues[LABEL.name]
            if item.status is Status.SETTLED and item.key[0] in groups
        ]
        speakers = [
            (_shot(item.key), name)
            for item in settled
            for name, state in (item.verdict or {}).items()
            if state == SPEAKING and (name == NOBODY or name in self._people)
        ]
        queries = {name for _, name in speakers} - {NOBODY}
        if not queries:
            return None
        proofs = [(_shot(key), name, key[3]) for key, name, _ in _proofs(queues[EVIDENCE.name])]
        files = files_2015.write_references((_shot(item.key) for item in settled), speakers, proofs)
        return {**files, "queries": text_file("queries.txt", sorted(queries))}


def _proofs(evidence: Iterable[PoolItem]) -> Iterator[tuple[ItemKey, str, EvidenceAnswer]]:
    """Yield each claim that an organiser accepts. Another's rejection does not undo that."""
    for item in evidence:
        for answer in (ruling.answer for ruling in reversed(item.rulings)):
            if isinstance(answer, EvidenceAnswer) and answer.name:
                yield item.key, answer.name, answer
                break


def _proven_spellings(evidence: Iterable[PoolItem]) -> dict[str, str]:
    """Return the proven person for each name that is theirs, or was corrected to theirs alone."""
    spellings: dict[str, set[str]] = defaultdict(set)
    for key, name, _ in _proofs(evidence):
        spellings[key[2]].add(name)
    corrected = {typed: min(right) for typed, right in spellings.items() if len(right) == 1}
    return corrected | {name: name for right in spellings.values() for name in right}


def _ranks(labels: Labels) -> Values:
    """Return each label's place among those of its name, by confidence and from 1."""
    order = np.lexsort((labels.shots.keys, -labels.confidence, labels.names.codes))
    names = labels.names.codes[order]
    ranks = np.empty(order.size)
    ranks[order] = np.arange(1, order.size + 1) - np.searchsorted(names, names)
    return ranks


def _similar_names(name: str, names: Sequence[str]) -> list[str]:
    scorer = Indel.normalized_similarity
    near = process.extract(name, names, scorer=scorer, limit=_SUGGESTIONS, score_cutoff=0.7)
    return [found[0] for found in near]


def _key(shot: Shot) -> ItemKey:
    return shot[0], f"{shot[1]:06d}"


def _shot(key: ItemKey) -> Shot:
    return key[0], int(key[1])
