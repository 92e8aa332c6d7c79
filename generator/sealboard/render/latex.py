"""Text and tables that pdfLaTeX compiles with its default fonts, and that fit an A4 page."""

import unicodedata
from collections.abc import Iterator, Sequence
from textwrap import wrap

from anyascii import anyascii

from sealboard.render.splits import AnyLine, Cell, SplitView
from sealboard.render.wording import field_text, heading, span

# Braces become commands, as BibTeX counts even escaped ones.
_SPECIAL = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_"}
    | {"\\": r"\textbackslash{}", "{": r"\textbraceleft{}", "}": r"\textbraceright{}"}
    | {"^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}"}
)
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma "
    "sigma tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_LETTERS = {
    letter: rf"{{\ensuremath{{\{name}}}}}"
    for letter, name in zip("αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK.split(), strict=True)
}
_LETTERS |= {"ß": r"{\ss}", "æ": r"{\ae}", "Æ": r"{\AE}", "œ": r"{\oe}", "Œ": r"{\OE}"}
_LETTERS |= {"ø": r"{\o}", "Ø": r"{\O}", "ł": r"{\l}", "Ł": r"{\L}", "ı": r"{\i}"}
_LETTERS |= {"–": "--", "—": "---", "−": "$-$", "²": "$^2$", "³": "$^3$", "“": "``", "”": "''"}
# By combining mark: the command in text, and the one in maths, which can stack on another accent.
_ABOVE = {
    "\u0300": ("`", "grave"),
    "\u0301": ("'", "acute"),
    "\u0302": ("^", "hat"),
    "\u0303": ("~", "tilde"),
    "\u0304": ("=", "bar"),
    "\u0306": ("u", "breve"),
    "\u0307": (".", "dot"),
    "\u0308": ('"', "ddot"),
    "\u030a": ("r", "mathring"),
    "\u030b": ("H", "ddot"),
    "\u030c": ("v", "check"),
}
_BELOW = {"\u0323": "d", "\u0326": "textcommabelow", "\u0327": "c", "\u0331": "b"}

_MOST_LINES = 36  # What a page holds at 12 points, with room for a caption.
_MOST_METRICS = 4
_MARKS = {
    "reported": (r"$^\dagger$", "Reported, not scored by this board."),
    "late": (r"$^\ddagger$", "Came after the close."),
}
_NAME_WIDTH = 24  # In characters. A longer name is broken into lines.
_WITHOUT_GRAPHICX = r"\ifdefined\resizebox\else\def\resizebox#1#2#3{#3}\fi" + "\n"
_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"


def latex(text: str) -> str:
    """Return text on one line, in ASCII. What the default fonts lack is transliterated."""
    line = unicodedata.normalize("NFC", " ".join(text.split()))
    return "".join(map(_character, line))


def tables(split: SplitView) -> str:
    """Return a split as booktabs tables, with the best scores in bold.

    A table that is too wide for the line is scaled down. Many runs or metrics make several tables.
    """
    count = len(split.columns) + len(split.ratings)
    groups = [range(i, min(i + _MOST_METRICS, count)) for i in range(0, count, _MOST_METRICS)]
    each = (_table(split, lines, columns) for columns in groups for lines in _pages(split))
    return _WITHOUT_GRAPHICX + "\\par\\bigskip\n".join(each)


def _character(character: str) -> str:
    if character.isascii():
        return character.translate(_SPECIAL) if character.isprintable() else ""
    if character in _LETTERS:
        return _LETTERS[character]
    base, *marks = list(unicodedata.normalize("NFD", character))
    if not (base.isascii() and base.isalpha()):
        return anyascii(character).translate(_SPECIAL)
    above = [_ABOVE[mark] for mark in marks if mark in _ABOVE]
    text = rf"\{base}" if above and base in "ij" else base
    for command in [text for text, _ in above[:1]] + [_BELOW[m] for m in marks if m in _BELOW]:
        text = rf"\{command}{{{text}}}"
    for _, command in above[1:]:
        text = rf"\ensuremath{{\{command}{{\mbox{{{text}}}}}}}"
    return text if text == base else f"{{{text}}}"


def _pages(split: SplitView) -> Iterator[list[AnyLine]]:
    page: list[AnyLine] = []
    used = 0
    for line in (*split.listed, *split.baselines, *split.late):
        height = max(len(wrap(name, _NAME_WIDTH)) for name in (line.team, line.name))
        if page and used + height > _MOST_LINES:
            yield page
            page, used = [], 0
        page.append(line)
        used += height
    yield page


def _table(split: SplitView, lines: Sequence[AnyLine], columns: range) -> str:
    intervals = split.columns[0].has_intervals and 0 in columns
    percent = [column.metric.name for column in split.columns if column.grid.shift]
    metrics = [
        _name(heading(metric) + " (%)" * (metric.name in percent), "b", _NAME_WIDTH // 2)
        + (r" $\downarrow$" if metric.sign < 0 else r" $\uparrow$")
        for metric in [*split.table.metrics, *split.ratings][columns.start : columns.stop]
    ]
    rank, scores = ["Rank"], metrics
    if intervals:
        rank, scores = ["Rank", "Range"], [metrics[0], r"95\,\% interval", *metrics[1:]]
    rows = [
        rf"\noindent{_FIT}{{%",
        rf"\begin{{tabular}}{{{'r' * len(rank)}ll{'r' * len(scores)}}}",
        r"\toprule",
        " & ".join([*rank, "Team", "Run", *scores]) + r" \\",
    ]
    for kinds in (("", "reported"), ("baseline",), ("late",)):
        if group := [line for line in lines if line.kind in kinds]:
            rows += [r"\midrule", *(_row(line, columns, intervals) for line in group)]
    notes = [
        rf"\multicolumn{{{len(rank) + 2 + len(scores)}}}{{l}}{{\footnotesize{mark} {meaning}}} \\"
        for kind, (mark, meaning) in _MARKS.items()
        if any(line.kind == kind for line in lines)
    ]
    return "\n".join([*rows, r"\bottomrule", *notes, r"\end{tabular}}", ""])


def _row(line: AnyLine, columns: range, intervals: bool) -> str:
    main = line.cells[0]
    figures = [*map(_score, line.cells), *(latex(field_text(rating)) for rating in line.ratings)]
    rank, scores = [str(main.rank or "")], figures[columns.start : columns.stop]
    if intervals:
        rank.append(latex(span(main.rank_range)) if main.rank_range else "")
        ends = main.interval.replace(" to ", ", ").replace("−", "-")
        scores.insert(1, ends and f"$[{ends}]$")
    name = _name(line.name) + (_MARKS[line.kind][0] if line.kind in _MARKS else "")
    return " & ".join([*rank, _name(line.team), name, *scores]) + r" \\"


def _score(cell: Cell) -> str:
    return rf"\textbf{{{latex(cell.text)}}}" if cell.best else latex(cell.text)


def _name(text: str, align: str = "t", width: int = _NAME_WIDTH) -> str:
    lines = [latex(line) for line in wrap(text, width)]
    if len(lines) < 2:
        return "".join(lines)
    # The braces keep a line that starts with [ or * from being read as an option of the break.
    body = r"\\{}".join(lines)
    return rf"\begin{{tabular}}[{align}]{{@{{}}l@{{}}}}{body}\end{{tabular}}"
