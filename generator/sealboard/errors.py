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

    Attributes:
        what: What is wrong. It may be published, so it never quotes a file.
        remedy: What to do about it, as a sentence. It never quotes a file either.
        file: The name of the file, if the fault is in one.
        lines: The first few places where the fault occurs.
        examples: What is quoted from the file. These are left out of anything public.
        count: How often the fault occurs.
        unit: What `lines` count: "line", "row" or "record".
        code: A name, such as `read-by-position`, for a kind of problem that a program has to
            recognise. The wording may change between releases, and a code does not.
        output: What a task or its program said as it failed. Like `examples`, it is never public.

    Example:
        >>> problem = Problem("an id is unknown", "Remove it.", "run.csv", (3,), ("q9",))
        >>> print(problem)
        run.csv, line 3: an id is unknown ('q9'). Remove it.
        >>> print(problem.redacted())
        run.csv, line 3: an id is unknown. Remove it.
    """

    what: str
    remedy: str = ""
    file: str = ""
    lines: tuple[int, ...] = ()
    examples: tuple[str, ...] = ()
    count: int = 1
    unit: str = "line"
    code: str = ""
    output: str = ""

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
        return replace(self, examples=(), output="")

    def __str__(self) -> str:
        place = f"{self.place}: " if self.place else ""
        quoted = f" ({', '.join(map(_quote, self.examples))})" if self.examples else ""
        text = printable(f"{place}{self.what}{quoted}. {self.remedy}".rstrip())
        return "".join([text, *(f"\n  | {printable(line)}" for line in self.output.splitlines())])


class SealboardError(Exception):
    """The input or the board is at fault. The message gives place, problem and remedy.

    Attributes:
        problems: A `Problem` for each kind of fault. The message has a line for each.

    Example:
        >>> from sealboard import evaluate
        >>> try:
        ...     evaluate("regression", {"a": "high"}, {"reference": {"a": 1}})
        ... except SealboardError as error:
        ...     print(error.problems[0].what)
        the prediction is not a number
    """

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


class RunFailedError(SealboardError):
    """A task cannot score a valid run on one split. On a live split, that uses an attempt.

    The team is told the `what` of its one problem. Only key holders can read the `output`. Plain
    text counts as output, since it may quote an answer.

    Example:
        >>> raise RunFailedError(Problem("the alignment diverged", output="at item q7"))
        Traceback (most recent call last):
        sealboard.errors.RunFailedError: the alignment diverged.
          | at item q7
    """

    def __init__(self, problem: Problem | str = "") -> None:
        if not isinstance(problem, Problem):
            problem = Problem("the task could not score the run", output=str(problem))
        super().__init__(problem)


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
    """Collects the errors and warnings of some input, so that they can all be shown at once.

    Faults with the same `what` in the same file are merged into one problem.

    Attributes:
        errors: The problems that make the input invalid.
        warnings: The problems that do not.

    Example:
        >>> report = Report()
        >>> for line in (2, 5):
        ...     report.error("a tag is empty", "Fill it in.", file="run.csv", lines=[line])
        >>> report.check()
        Traceback (most recent call last):
        sealboard.errors.SealboardError: run.csv, lines 2, 5: a tag is empty. Fill it in.
    """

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
        """Add a fault that makes the input invalid. Nothing is raised until `check`.

        Args:
            what: What is wrong. It may be published, so it must not quote the file.
            remedy: What to do about it, as a sentence. It must not quote the file either.
            file: The name of the file.
            lines: Every line that has the fault. All are counted, and the first few are shown.
            examples: Content of the file to quote. Only the file's owner sees it.
            unit: What `lines` count, such as "row".
            code: A stable name for this kind of fault, if a program has to recognise it.
        """
        _merge(self.errors, Problem(what, remedy, file, unit=unit, code=code), lines, examples)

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
        """Add a warning, after which the input is still scored. See `error` for the arguments."""
        _merge(self.warnings, Problem(what, remedy, file, unit=unit, code=code), lines, examples)

    @contextmanager
    def collecting(self, *, file: str = "") -> Iterator[None]:
        """Catch a block's `SealboardError` and add its problems, in `file` unless they name one."""
        try:
            yield
        except SealboardError as error:
            self.errors += error.placed(file).problems

    def check(self) -> None:
        """Raise a `SealboardError` with all the errors so far, if there are any."""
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


def _merge(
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
