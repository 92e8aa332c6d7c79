"""How often is a real reply misread, and does the time grow with a reply's length and no faster?

python -m perf.replies [DATA_FOLDER]
"""

import os
import sys
import time
from collections import Counter
from pathlib import Path

from sealboard.tasks.multiple_choice.replies import read_reply
from tests.tasks.multiple_choice.mmlu_pro import tally

OPTIONS = ["Oak", "Birch", "2", "Willow"]
REPEATED = ["The bark is white. ", "The answer is B. ", "the answer to ", "A.\n", "2 ", "\\boxed{"]


def print_rates(data: Path) -> None:
    models = dict(sorted(tally(data).items()))
    models["All"] = sum(models.values(), Counter())
    print("| Models | Replies | Wrong | Unread |\n|---|--:|--:|--:|")
    for name, counts in models.items():
        total = counts.total()
        rates = (f"{counts[kind]} ({counts[kind] / total:.2%})" for kind in ("wrong", "unread"))
        print(f"| {name} | {total:,} | {' | '.join(rates)} |")


def print_times() -> None:
    print("\n| A reply that repeats | CPU seconds for 128 KiB | For 1 MiB |\n|---|--:|--:|")
    for piece in REPEATED:
        times = []
        for size in (1 << 17, 1 << 20):
            start = time.process_time()
            read_reply(piece * (size // len(piece)), OPTIONS)
            times.append(f"{time.process_time() - start:.2f}")
        print(f"| `{piece!r}` | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    folder = (
        sys.argv[1] if sys.argv[1:] else os.environ.get("SEALBOARD_TEST_DATA", "../shared/data")
    )
    print_rates(Path(folder))
    print_times()
