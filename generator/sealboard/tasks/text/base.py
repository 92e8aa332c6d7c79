"""What the text tasks share: the public list of items, references, and dividing them.

A file of lines has no ids, so its items are numbered from 1. A split that holds only some of them
is stored as JSON with those numbers, while a run still covers them all.
"""

import json
import re
import unicodedata
from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from sealboard.errors import Report, fault
from sealboard.metrics.base import Metric
from sealboard.reading.kinds import kind_of
from sealboard.reading.source import Source, once_per_file
from sealboard.reading.text import characters
from sealboard.tasks.base import Files, Items, Role, Task
from sealboard.tasks.dividing import quantiles, stratified
from sealboard.tasks.tabular.items import (
    CATEGORY,
    GROUP,
    IdIndex,
    fill_groups,
    read_items,
    write_ids,
)
from sealboard.tasks.tabular.sheets import Wanted, read_sheet, require_answer, without
from sealboard.words import plural

ITEMS = Role(
    "items",
    "The items' ids, which for files without ids are their numbers from 1. Optional columns are "
    "category (for breakdowns) and group (items that are resampled together).",
    required=False,
)

_PART, _PART_VERSION = "sealboard-text-references", 1
# Thai and Lao, Tibetan, Burmese, Khmer, kana, and Chinese characters.
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")

Run = TypeVar("Run")
Prepared = TypeVar("Prepared")


class Answer(NamedTuple):
    """What a reference says of one item: its translations, answers or tags, and any group."""

    texts: Sequence[str]
    group: str = ""


@dataclass(frozen=True)
class Listing:
    """What is public of the items. `ids` is empty if nothing is."""

    ids: Sequence[str] = ()
    labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For `group` and for each breakdown, the label of each id."""
    lengths: Mapping[str, int] = field(default_factory=dict)
    """How many tokens each has, where a run must agree with that."""

    @property
    def numbered(self) -> bool:
        """Return whether the ids are the numbers from 1, so that a file can do without them."""
        return set(self.ids) == set(numbers(len(self.ids)))


@dataclass(frozen=True)
class Reference(Generic[Prepared]):
    """A split's items, the `texts` of each in all reference files, and what a task made of them."""

    items: Items
    texts: Sequence[Sequence[str]]
    prepared: Prepared


class TextTask(Task[Listing, Reference[Prepared], Mapping[str, Run]]):
    """A task whose runs give something for each id. A subclass reads its files, and scores."""

    @abstractmethod
    def read_answers(self, source: Source, listing: Listing) -> Mapping[str, Answer]:
        """Return one reference file's answers by id, or raise a `SealboardError`."""

    @abstractmethod
    def prepare(self, texts: Sequence[Sequence[str]]) -> Prepared:
        """Return what scoring needs of each item's texts, once for any number of runs."""

    def remedy_for_unspaced_text(self) -> str:
        """Return what to do about text such as Chinese, if the task would split it at spaces."""
        return ""

    def read_public(self, files: Files) -> Listing:
        if "items" not in files:
            return Listing()
        listed = read_items(files["items"])
        labels = {
            name: {key: cells[row] for key, row in listed.rows.items()}
            for name, cells in listed.columns.items()
        }
        return Listing(listed.rows.texts, labels)

    def check_public(self, files: Files, report: Report) -> None:
        if "items" not in files:
            return
        others = read_sheet(files["items"], Wanted(), report).others
        if without(filter(None, others), [CATEGORY, GROUP, f"{CATEGORY}_id", f"{GROUP}_id"]):
            what = "the list of items has other columns than id, category and group"
            remedy = "Remove them, as they could hold answers."
            report.error(what, remedy, file=files["items"].name)

    def note_look_alikes(self, texts: Collection[str], file: str, report: Report) -> None:
        """Warn of characters that look right but will not match, as text is scored as written."""
        if any(len(unicodedata.normalize("NFC", text)) < len(text) for text in texts):
            what = "some accents are written apart from their letters, and are scored so"
            remedy = "Compose them (Unicode's NFC), unless runs and references agree in this."
            report.warn(what, remedy, file=file)

    def review_reference(self, files: Files, report: Report) -> list[str]:
        for role, answers in self._answers_by_role(files).items():
            texts = [text for answer in answers.values() for text in answer.texts]
            self.note_look_alikes(texts, files[role].name, report)
            whole, remedy = " ".join(texts), self.remedy_for_unspaced_text()
            if remedy and len(_UNSPACED.findall(whole)) > 3 * len(whole.split()):
                what = "the text has no spaces between words, so a whole phrase counts as one"
                report.warn(what, remedy, file=files[role].name)
        return []

    def derive_public(self, given: Files, splits: Sequence[Files]) -> dict[str, Source]:
        if "items" in given or not splits:
            return {}
        ids = [key for files in splits for key in self.answers({**given, **files})]
        return {"items": write_ids("items.csv", [IdIndex.of(self.read_public(given).ids or ids)])}

    def read_reference(self, files: Files, metrics: Sequence[Metric]) -> Reference[Prepared]:
        answers, labels = self.answers(files), self.read_public(files).labels
        ids, texts = list(answers), [answer.texts for answer in answers.values()]
        found = {name: [cells[key] for key in ids] for name, cells in labels.items()}
        groups = found.pop(GROUP, [answer.group for answer in answers.values()])
        attributes = {name: [cell or "(none)" for cell in cells] for name, cells in found.items()}
        items = Items(ids, fill_groups(ids, groups) if any(groups) else None, attributes)
        return Reference(items, texts, self.prepare(texts))

    def items(self, reference: Reference[Prepared]) -> Items:
        return reference.items

    def divide(self, files: Files, share: float, rng: np.random.Generator) -> tuple[Files, Files]:
        reference = self.read_reference(files, ())
        items = reference.items
        lengths = np.array([len(" ".join(texts)) for texts in reference.texts], np.float64)
        strata = next(iter(items.attributes.values()), None) or quantiles(lengths)
        first = stratified(strata, share, rng, items.groups)
        chosen = {key for key, is_first in zip(items.ids, first, strict=True) if is_first}
        return self.select(files, chosen), self.select(files, set(items.ids) - chosen)

    def select(self, files: Files, ids: Set[str]) -> Files:
        parts = {}
        for role, answers in self._answers_by_role(files).items():
            kept = {
                key: answers[key]._asdict()
                for key in sorted(answers, key=short_first)
                if key in ids
            }
            text = json.dumps({_PART: _PART_VERSION, "items": kept}, ensure_ascii=False, indent=1)
            parts[role] = Source(f"{role}.json", text.encode(errors="backslashreplace"))
        return {**files, **parts}

    def answers(self, files: Files) -> dict[str, Answer]:
        """Return each item of a split in order, with its texts from all reference files."""
        first, *others = self._answers_by_role(files).values()
        return {
            key: Answer([t for file in (first, *others) for t in file[key].texts], first[key].group)
            for key in sorted(first, key=short_first)
        }

    def _answers_by_role(self, files: Files) -> dict[str, Mapping[str, Answer]]:
        listing, found = self.read_public(files), dict[str, Mapping[str, Answer]]()
        listed = set(listing.ids)
        for role in sorted(filter(self.holds_answers, files), key=short_first):
            file = files[role]
            found[role] = answers = _read_part(file) or self.read_answers(file, listing)
            if not answers:
                raise fault("the file holds no items", "Check its content.", file=file.name)
            if listed and (unlisted := [key for key in answers if key not in listed]):
                what = "an id is not in the list of items"
                remedy = "Add it. In a file without ids, the items are numbered from 1."
                raise fault(what, remedy, file=file.name, examples=unlisted)
            if answers.keys() != (first := found["reference"]).keys():
                what = f"this reference has {plural(len(answers), self.item)}, and the first has "
                remedy = "Give every reference the same ones."
                raise fault(f"{what}{len(first):,}", remedy, file=file.name)
        return found


def numbers(count: int) -> list[str]:
    """Return the ids of a file that has none."""
    return [str(number) for number in range(1, count + 1)]


def by_number(
    values: Sequence[Run], listing: Listing, source: Source, noun: str = "line"
) -> dict[str, Run]:
    """Return the values of a file without ids by their numbers. It must have one for each item."""
    if not listing.numbered:
        what = f"the {noun}s have no ids, and the list of items is not numbered from 1"
        raise fault(what, "Give the benchmark's whole list as the role items.", file=source.name)
    if listing.ids and len(values) != len(listing.ids):
        remedy = f"Give one {noun} for each of the benchmark's, in all its splits and in order."
        if (extra := values[len(listing.ids) :]) and not "".join(map(str, extra)).strip():
            remedy = "Remove the empty lines at its end: each one counts."
        what = f"the file has {plural(len(values), noun)}, but {len(listing.ids):,} are expected"
        raise fault(what, remedy, file=source.name)
    return dict(zip(numbers(len(values)), values, strict=True))


def read_lines(source: Source) -> list[str]:
    """Return a file's lines as they are written. Only a line feed ends one."""
    text = characters(source)
    if "\r" in text.rstrip("\r") and "\n" not in text:
        what = "the lines end in carriage returns alone"
        raise fault(what, "Save the file with Unix or Windows line ends.", file=source.name)
    return [line.rstrip("\r") for line in text.removesuffix("\n").split("\n")]


@once_per_file
def whole_json(source: Source) -> Any:
    """Return the list or the object that a whole file is, or None: text may open as JSON does."""
    if kind_of(source) != "json":
        return None
    try:
        return json.loads(characters(source))
    except (ValueError, RecursionError):
        return None


def read_keyed(source: Source, names: Sequence[str], report: Report) -> dict[str, str]:
    """Return the text of each id in a table or in JSON. `names` are those of its column."""
    wanted = Wanted(names[0], names, verbatim=True, lists=True)
    table = read_sheet(source, wanted, report)
    require_answer(table, wanted, f"Name the columns id and {wanted.answer}.")
    values = getattr(table.columns[wanted.answer], "values", ())
    nested = [row for row, value in enumerate(values) if isinstance(value, list | dict)]
    table.error(f"the {wanted.answer} is not text", "Give one string for each id.", nested)
    texts = table.verbatim(wanted.answer)
    return {key: texts[row] for key, row in IdIndex.read(table, texts).items()}


def ids_tell(traits: Mapping[str, bool]) -> bool:
    """Return whether ids that start alike, end alike or are as long mostly have the same trait.

    This is the runs test: in some order of the ids, the trait changes far less than by chance.
    """
    having = sum(traits.values())
    by_chance = 2 * having * (len(traits) - having) / len(traits)
    orders = (sorted(traits, key=order) for order in (str, short_first, lambda key: key[::-1]))
    changes = min(sum(traits[a] != traits[b] for a, b in pairwise(ids)) for ids in orders)
    return by_chance >= 10 and changes < by_chance / 4


def strings(value: Any) -> bool:
    """Return whether a JSON value is a list of strings."""
    return isinstance(value, list) and all(isinstance(entry, str) for entry in value)


def _read_part(source: Source) -> dict[str, Answer] | None:
    """Return the answers in a file that `select` wrote, or None for any other file."""
    part = whole_json(source)
    if not isinstance(part, dict) or _PART not in part:
        return None
    if part[_PART] != _PART_VERSION:
        raise fault("a later sealboard wrote this file", "Upgrade sealboard.", file=source.name)
    try:
        answers = {key: Answer(**item) for key, item in part["items"].items()}
        if all(strings(texts) and isinstance(group, str) for texts, group in answers.values()):
            return answers
    except (AttributeError, KeyError, TypeError):
        pass
    raise fault("this part of the references is damaged", "Restore it.", file=source.name)


def short_first(key: str) -> tuple[int, str]:
    """Sort keys so that 9 comes before 10, and nothing is left of their order in a file."""
    return len(key), key
