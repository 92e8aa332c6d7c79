"""What went wrong, where, and what to do about it.

A problem keeps what it quotes from a file (`examples`) apart from what it says of it. So the
same problem can be shown in full to the file's owner, and without content to everybody else.
"""

import difflib
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

SHOWN = 5
"""How many lines and examples a problem keeps."""

_EXAMPLE_WIDTH = 80


@dataclass(frozen=True)
class Problem:
    """One kind of fault in one file.

    `what` and `remedy` may be published, so they never hold a file's content: that goes in
    `examples`. `count` is how often the fault occurs, of which `lines` are the first few.
    `code`, such as `read-by-position`, names a kind of problem that a program has to recognise.
    The wording may change between releases, and a code does not.
    """

    what: str
    remedy: str = ""
    file: str = ""
    lines: tuple[int, ...] = ()
    examples: tuple[str, ...] = ()
    count: int = 1
    unit: str = "line"
    code: str = ""

    @property
    def place(self) -> str:
        """Return the file and lines, such as `run.txt, lines 3, 7 and 12 more`."""
        if not self.lines:
            return self.file
        more = self.count - len(self.lines)
        where = f"{self.unit}{'s' if len(self.lines) > 1 else ''} {', '.join(map(str, self.lines))}"
        where += f" and {more:,} more" if more > 0 else ""
        return f"{self.file}, {where}" if self.file else where

    def redacted(self) -> "Problem":
        """Return the problem without anything that it quotes."""
        return replace(self, examples=())

    def __str__(self) -> str:
        place = f"{self.place}: " if self.place else ""
        quoted = f" ({', '.join(map(_quote, self.examples))})" if self.examples else ""
        return printable(f"{place}{self.what}{quoted}. {self.remedy}".rstrip())


class SealboardError(Exception):
    """The input or the board is at fault. The message gives place, problem and remedy."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))

    def redacted(self) -> "SealboardError":
        """Return the same error without anything that it quotes."""
        return type(self)(*(problem.redacted() for problem in self.problems))

    def placed(self, file: str) -> "SealboardError":
        """Return these problems, with `file` as the place of those that have none."""
        return SealboardError(*(replace(p, file=p.file or file) for p in self.problems))


def fault(
    what: str,
    remedy: str,
    *,
    file: str | Path = "",
    line: int | None = None,
    examples: Sequence[str] = (),
    code: str = "",
) -> SealboardError:
    """Return an error with a single problem, ready to raise."""
    lines = () if line is None else (line,)
    return SealboardError(
        Problem(what, remedy, str(file), lines, tuple(examples[:SHOWN]), code=code)
    )


class Report:
    """Gathers all that is wrong with some input, grouped by kind, to tell it at once."""

    def __init__(self) -> None:
        self.errors: list[Problem] = []
        self.warnings: list[Problem] = []

    def error(
        self,
        what: str,
        remedy: str,
        *,
        file: str = "",
        lines: Iterable[int] = (),
        examples: Iterable[str] = (),
        unit: str = "line",
        code: str = "",
    ) -> None:
        """Note a fault that makes the input invalid. Give all its lines: they are counted."""
        _gather(self.errors, Problem(what, remedy, file, unit=unit, code=code), lines, examples)

    def warn(
        self,
        what: str,
        remedy: str = "",
        *,
        file: str = "",
        lines: Iterable[int] = (),
        examples: Iterable[str] = (),
        unit: str = "line",
        code: str = "",
    ) -> None:
        """Note something that the owner should know, though the input is still scored."""
        _gather(self.warnings, Problem(what, remedy, file, unit=unit, code=code), lines, examples)

    @contextmanager
    def collecting(self, *, file: str = "") -> Iterator[None]:
        """Note the error that ends a block, and go on. `file` is the place of those with none."""
        try:
            yield
        except SealboardError as error:
            self.errors += error.placed(file).problems

    def check(self) -> None:
        """Raise every error noted so far, if there is one."""
        if self.errors:
            raise SealboardError(*self.errors)


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return a remedy for an unknown word: the nearest known one, or else all of them."""
    choices = list(known)
    if close := difflib.get_close_matches(word.lower(), choices, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(choices)}." if choices else "There are none to choose from."


def describe_crash(error: BaseException) -> str:
    """Return an unexpected exception's type and place. Its message could quote a secret."""
    stack = traceback.extract_tb(error.__traceback__)
    frames = [frame for frame in stack if not frame.filename.startswith("<frozen")][-3:]
    places = [f"{'/'.join(Path(f.filename).parts[-2:])}:{f.lineno}" for f in reversed(frames)]
    return f"{type(error).__name__} at {', from '.join(places) or 'an unknown place'}"


def printable(text: str) -> str:
    """Return one line in which control characters cannot drive a terminal or a workflow log."""
    visible = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    return visible.replace("##[", "# #[")


def _quote(example: str) -> str:
    cut = example if len(example) <= _EXAMPLE_WIDTH else example[: _EXAMPLE_WIDTH - 1] + "…"
    return f"'{cut}'"


def _gather(
    problems: list[Problem], kind: Problem, lines: Iterable[int], examples: Iterable[str]
) -> None:
    """Add occurrences to the problem of the same kind, which is made if it is new."""
    kinds = [(problem.file, problem.what) for problem in problems]
    if (kind.file, kind.what) not in kinds:
        problems.append(replace(kind, count=0))
        kinds.append((kind.file, kind.what))
    index = kinds.index((kind.file, kind.what))
    known, new_lines = problems[index], list(lines)
    quoted = dict.fromkeys(known.examples)
    for example in examples:
        if len(quoted) >= SHOWN:
            break
        quoted[str(example)] = None
    problems[index] = replace(
        known,
        lines=(*known.lines, *map(int, new_lines[:SHOWN]))[:SHOWN],
        examples=tuple(quoted),
        count=known.count + (len(new_lines) or 1),
    )
