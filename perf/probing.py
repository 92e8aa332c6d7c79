"""How many labels or memberships can a team read out of its live scores?

python -m perf.probing [SEEDS]
"""

import sys
import tempfile
from pathlib import Path

from sealboard.maintenance.disclosure import most_bits
from tests.scoring import probing
from tests.scoring.probing import ITEMS, Target

# The attack, the ranking metric, the Ladder, attempts, and whether to try it without limits too.
CASES = [
    (probing.powers_of_two, "log-loss", False, 4, True),
    (probing.huge_predictions, "rmse", False, 3, True),
    (probing.halving, "rmse", True, 5, True),
    (probing.inference, "accuracy", False, 50, False),
    (probing.inference, "log-loss", False, 50, False),
    (probing.inference, "rmse", False, 50, False),
    (probing.edge_of_a_step, "accuracy", True, 100, False),
    (probing.descent, "log-loss", True, 100, False),
    (probing.descent, "rmse", True, 100, False),
]


def main(seeds: int = 3) -> None:
    print(f"{ITEMS:,} live items. Right claims less wrong ones, the most of {seeds} seeds:\n")
    print("| Attack | Ranked by | Attempts | Without limits | With | An attempt | Bound, in bits |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for attack, metric, ladder, attempts, compared in CASES:
        found = {}
        for limited in (False, True) if compared else (True,):
            for seed in range(seeds):
                with tempfile.TemporaryDirectory() as folder:
                    target = Target(Path(folder), metric, limited=limited, ladder=ladder, seed=seed)
                    count = target.recovered(attack(target, attempts))
                    found[limited] = max(found.get(limited, 0), count)
                    if limited:
                        bits = most_bits(target.benchmark, target.split, attempts)
        cells = [attack.__name__.replace("_", " "), metric + ", Ladder" * ladder, attempts]
        cells += [f"{found[False]:,}" if compared else "", found[True]]
        cells += [f"{found[True] / attempts:.1f}", f"{bits:,}"]
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
