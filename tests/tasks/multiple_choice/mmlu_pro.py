"""How well the real replies of MMLU-Pro are read.

`mmlu-pro-labels.json` is model-labelled. It has the choice, or null, of each reply on which some
version of our rules differed from MMLU-Pro's own reading. For any other, that reading counts.
"""

import gzip
import json
from collections import Counter, defaultdict
from pathlib import Path

from sealboard.tasks.multiple_choice.replies import read_reply


def tally(data):
    """Return for each model how many replies are read "right", "wrong" or left "unread"."""
    labels = json.loads(Path(__file__).with_name("mmlu-pro-labels.json").read_bytes())
    counts = defaultdict(Counter)
    with gzip.open(data / "mmlu-pro" / "replies.jsonl.gz") as lines:
        for reply in map(json.loads, lines):
            choice = read_reply(reply["response"], reply["options"]).choice
            found = None if choice is None else chr(ord("A") + choice)
            label = labels.get(reply["id"], reply["harness"])
            outcome = "right" if found == label else "wrong" if found else "unread"
            counts[reply["id"].partition("/")[0]][outcome] += 1
    return counts
