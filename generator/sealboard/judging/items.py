"""The basic types of judging: queues, questions, answers, judges and judgments."""

from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict

from sealboard.judging.consensus import Ballot

ItemKey = tuple[str, ...]
"""What an item is about, such as (video, shot). Its first part decides the item's split."""


class Record(BaseModel):
    """The base of judging's stored and sent models. They are untrusted, so parsing is strict."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        strict=True,
        allow_inf_nan=False,
        validate_by_name=True,
        serialize_by_alias=True,
    )


class Answer(Record):
    """What a judge says of one item. Each queue has its own kind."""

    def ballot(self) -> Ballot:
        """Return the votes that this answer casts. One that only organisers give casts none."""
        return Ballot({})

    def fits(self, asked: tuple[str, ...]) -> bool:
        """Return whether this answers what was asked."""
        return True


@dataclass(frozen=True)
class Queue:
    """One kind of question. A single organiser settles those that are `for_organisers`."""

    name: str
    title: str
    answer: type[Answer]
    for_organisers: bool = False


@dataclass(frozen=True, slots=True)
class Question:
    """An item to judge.

    `asked` is what a judge must have been shown for their answer to be up to date, such as the
    names proposed for a shot. The higher its `worth`, the sooner it is asked. One that is
    `waiting` depends on an earlier queue.
    """

    key: ItemKey
    asked: tuple[str, ...] = ()
    worth: float = 0.0
    waiting: bool = False


@dataclass(frozen=True, slots=True)
class Judge:
    """Someone who can be given a packet. `name` is `team/login`, and `key` their public key."""

    name: str
    key: str
    organiser: bool = False
    github_id: int | None = None

    @property
    def team(self) -> str:
        """Return the judge's team."""
        return team_of(self.name)


@dataclass(frozen=True, slots=True)
class Judgment:
    """An accepted answer.

    `last_word` marks an organiser's ruling, which overrides the votes. `at` is a time in
    milliseconds that orders one judge's answers, and `seconds` is how long the answer took.
    """

    judge: str
    queue: str
    key: ItemKey
    asked: tuple[str, ...]
    answer: Answer
    last_word: bool = False
    at: int = 0
    seconds: float = 0.0


def team_of(judge: str) -> str:
    """Return the team in a judge's name."""
    return judge.partition("/")[0]
