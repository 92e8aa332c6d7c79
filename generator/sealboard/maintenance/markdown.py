"""A table of results that was written in Markdown, and the links and marks in its cells."""

import csv
import io
import re
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from sealboard.errors import fault
from sealboard.reading.kinds import is_parquet, is_zip
from sealboard.reading.source import Source
from sealboard.reading.text import decode

_LINK = re.compile(r"\[((?:[^][]|\[[^][]*\])*)\]\(\s*((?:[^()\s]|\([^()\s]*\))*)[^()]*\)")
_ADDRESS = re.compile(r'https?://[^\s<>"]+', re.IGNORECASE)
# A lone * or _ stays, as names have them.
_MARKS = re.compile(r"\\([*_\[\]])|\*\*+|`")


def as_csv(file: Source) -> Source:
    """Return a Markdown file's table as CSV, with each row on its line. Other files stay."""
    if is_zip(file.data) or is_parquet(file.data):
        return file
    page = SyntaxTreeNode(MarkdownIt("zero").enable("table").parse(decode(file)))
    tables = [node for node in page.walk() if node.type == "table"]
    if len(tables) > 1:
        what = f"this holds {len(tables):,} tables"
        raise fault(what, "Copy one to a file of its own.", file=file.name)
    if not tables:
        return file
    rows = {
        row.map[0]: [cell.children[0].content for cell in row.children]
        for row in tables[0].walk()
        if row.type == "tr" and row.map
    }
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows.get(n, ()) for n in range(max(rows) + 1))
    return replace(file, data=text.getvalue().encode())


def plain_text(cell: str) -> str:
    """Return a cell without its links' addresses, bold marks, backticks and escapes."""
    return _MARKS.sub(r"\1", _LINK.sub(r"\1", cell)).strip()


def first_link(cell: str) -> str:
    """Return the first web address in a cell, bare or in a link, or "" if it has none."""
    found = _ADDRESS.search(_LINK.sub(r" \2 ", cell))
    return found[0] if found else ""
