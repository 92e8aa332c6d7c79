"""Placing labels beside a chart's dots, so that none covers another or leaves the chart.

A chart fills any width while its text keeps its size. So labels are placed for a phone first, and
those that only fit a larger chart are marked `minor`, which a small one hides.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_SMALL, _LARGE = (250, 140), (440, 190)  # The least room that a chart has, in pixels.
_LETTER, _HEIGHT = 6.4, 12
_MOST = 12
_SIDES = ((-7, -7), (7, -7), (7, 15), (-7, 15), (-9, 4), (9, 4))

Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Label:
    """Text at `dx` and `dy` pixels from a point, which is given in percentages."""

    text: str
    x: float
    y: float
    dx: int = 0
    dy: int = 0
    minor: bool = False

    def box(self, size: tuple[int, int]) -> Box:
        """Return its left, top, right and bottom in a chart of this size."""
        wide = sum(unicodedata.east_asian_width(c) in "WF" or c in "mwMW" for c in self.text)
        width = _LETTER * (len(self.text) + 0.7 * wide)
        left = self.x * size[0] / 100 + self.dx - (width if self.dx < 0 else 0)
        bottom = self.y * size[1] / 100 + self.dy + 2
        return left, bottom - _HEIGHT, left + width, bottom


def place(wanted: Sequence[Label]) -> list[Label]:
    """Return the labels that fit, each on a free side of its point. Earlier ones choose first."""
    placed: dict[int, Label] = {}
    for size in (_SMALL, _LARGE):
        points = [(label.x * size[0] / 100, label.y * size[1] / 100) for label in wanted]
        taken = [(x - 4, y - 4, x + 4, y + 4) for x, y in points]
        taken += [label.box(size) for label in placed.values()]
        for number, label in enumerate(wanted):
            if number in placed or len(placed) == _MOST:
                continue
            if free := next(_free_sides(label, size, taken), None):
                placed[number] = free
                taken.append(free.box(size))
    return list(placed.values())


def _free_sides(label: Label, size: tuple[int, int], taken: Sequence[Box]) -> Iterator[Label]:
    for dx, dy in _SIDES:
        moved = Label(label.text, label.x, label.y, dx, dy, minor=size != _SMALL)
        left, top, right, bottom = moved.box(size)
        inside = left >= 0 and right <= size[0] + 10 and bottom <= size[1] + 8
        if inside and not any(
            left < other[2] and other[0] < right and top < other[3] and other[1] < bottom
            for other in taken
        ):
            yield moved
