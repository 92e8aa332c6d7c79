"""A reference's classes: from one-hot columns, as the organiser sees them, and made public."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sealboard.errors import Report
from sealboard.metrics.base import Flags
from sealboard.reading.columns import Cells
from sealboard.reading.ids import loose
from sealboard.reading.tables import Table
from sealboard.tasks.classification.classes import in_class_order
from sealboard.tasks.tabular.records import POSITION
from sealboard.tasks.tabular.sheets import BOOKKEEPING, without
from sealboard.tasks.tabular.task import TRUTH

FEW_CLASSES = 100

_SHOWN_CLASSES = 20
_FLAG = re.compile(r"(?i)[01]([.,]0*)?(e\+0+)?|true|false")
_MISSING = re.compile(r"(?i)<?(n/?a|nan|null|nil|missing)>?|(?-i:None)|\\N|[?.-]+")


def from_one_hot(table: Table) -> Table:
    """Return the table with a column of truths, if it has a column of 0 and 1 for each class."""
    columns = {name: table.others[name] for name in without(table.others, BOOKKEEPING)}
    if TRUTH in table and table.header:  # A class may have a name such as gold.
        columns[table.header[1]] = table.columns[TRUTH]
    if len(columns) < 2 + (TRUTH in table):
        return table
    flags = {name: flag for name in columns if (flag := _flags(columns[name])) is not None}
    if len(flags) < 2 or (TRUTH in table and len(flags) < len(columns)):
        return table
    hot = np.column_stack(list(flags.values()))
    wrong = hot.sum(axis=1) != 1
    if wrong.any() if TRUTH in table else wrong.mean() > 0.5:
        return table
    table.error("a one-hot row does not have exactly one 1", "Give each item one class.", wrong)
    names = [name.removeprefix(POSITION) for name in flags]
    truths = Cells([names[at] for at in hot.argmax(axis=1).tolist()])
    others = {name: cells for name, cells in table.others.items() if name not in flags}
    return replace(table, columns={**table.columns, TRUTH: truths}, others=others)


def _flags(cells: Cells) -> Flags | None:
    """Return a column of 0 and 1, or of false and true, as flags."""
    if not _FLAG.fullmatch(cells.at(0)):
        return None
    codes = cells.codes()
    are_flags = all(map(_FLAG.fullmatch, codes.labels))
    return codes.apply(lambda text: text[0] in "1Tt") if are_flags else None


def describe_classes(counts: Counter[str]) -> str:
    """Return the classes with their counts. Of many, the commonest and the rarest are named."""
    ranked = sorted(in_class_order(counts), key=counts.__getitem__, reverse=True)
    shown = [f"{name} ({counts[name]:,})" for name in ranked]
    if len(shown) > _SHOWN_CLASSES:
        shown[_SHOWN_CLASSES // 2 : -_SHOWN_CLASSES // 2] = ["..."]
    return f"{len(counts):,} {'classes' if len(counts) > 1 else 'class'}: {', '.join(shown)}"


def note_odd_classes(counts: Counter[str], report: Report, file: str) -> None:
    """Warn of classes that are probably slips: near twins, and spellings of "missing"."""
    alike = defaultdict(list)
    for name in in_class_order(counts):
        # Signs tell classes apart in -1, A+ and C#, and so does the point in 1.5.
        key = loose(re.sub(r"\A-|-\Z|[+#<>=]|(?<=\d)\.(?=\d)", lambda m: f"x{ord(m[0])}", name))
        alike[key.lstrip("0") or name.lstrip("0")].append(name)
    if twins := [name for names in alike.values() if len(names) > 1 for name in names]:
        what = "some classes are spelled nearly alike, and count as different ones"
        report.warn(what, "If they are one class, spell it one way.", file=file, examples=twins)
    if missing := list(filter(_MISSING.fullmatch, in_class_order(counts))):
        what = "a class looks like a missing value, and counts as a class"
        report.warn(what, "Remove the items that have no answer.", file=file, examples=missing)


def harmless_classes(splits: Sequence[Counter[str]]) -> list[str]:
    """Return the classes if a public list of them tells nothing of any item or split, else none."""
    total = sum(splits, Counter[str]())
    note_odd_classes(total, report := Report(), "")
    everywhere = all(counts.keys() == total.keys() for counts in splits)
    if report.warnings or not (everywhere and 2 <= len(total) <= FEW_CLASSES):
        return []
    listable = not any("," in name or not name.isprintable() for name in total)
    return in_class_order(total) if listable and min(total.values()) > 2 else []
