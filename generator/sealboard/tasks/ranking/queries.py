"""The public list of queries."""

import re

from sealboard.reading.kinds import is_binary, kind_of
from sealboard.reading.source import Source
from sealboard.reading.text import decode
from sealboard.tasks.ranking.formats import QUERY_NAMES
from sealboard.tasks.tabular.items import IdIndex, ItemList, read_items

_ID_NAMES = ("query_id", *QUERY_NAMES[:-1], "id", "query")
_TREC_TOPIC = re.compile(r"<num>\s*(?:Number:\s*)?([^\s<]+)")
_ID_THEN_TEXT = re.compile(r'([^\s,;"]+)\s')


def read_queries(source: Source) -> ItemList:
    """Read TREC's topics, lines of an id and a query's text, or any list of items."""
    is_text = kind_of(source) == "table" and not is_binary(source.data)
    if is_text and (ids := _topic_ids(decode(source))):
        return ItemList(IdIndex.of(ids), {})
    return read_items(source, _ID_NAMES)


def _topic_ids(text: str) -> list[str]:
    """Return the ids of a file that is no table, as its text has any quotes and commas."""
    if text.lstrip().startswith("<top>"):
        return _TREC_TOPIC.findall(text)
    lines = [line for line in map(str.strip, text.split("\n")) if line and line[0] != "#"]
    ids = [match[1] for line in lines if (match := _ID_THEN_TEXT.match(line))]
    headless = ids and re.search(r"\d", ids[0])
    return ids if headless and len(ids) == len(lines) else []
