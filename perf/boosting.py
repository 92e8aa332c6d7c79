"""How much does fitting the live split gain, against exact scores and against the Ladder?

python -m perf.boosting [SEEDS]
"""

import sys

import numpy as np

from tests.scoring.boosting import ITEMS, TRIES, gains, modelled_scores, shown_scores

MODELLED_SEEDS = 200


def main(seeds: int = 5) -> None:
    print(f"{ITEMS:,} binary items, {TRIES} tries. Points gained above chance:\n")
    print("| | Exact scores | Ladder | Ratio |\n|---|--:|--:|--:|")
    found = []
    for seed in range(seeds):
        found.append(gains(seed, shown_scores))
        _print_row(f"Seed {seed}", *found[-1])
    _print_row("Mean", *np.mean(found, axis=0))
    modelled = np.array([gains(seed, modelled_scores) for seed in range(MODELLED_SEEDS)])
    _print_row(f"Mean of {MODELLED_SEEDS} seeds, with the rule alone", *modelled.mean(axis=0))
    over = np.mean(modelled[:, 1] > 0.4 * modelled[:, 0])
    print(f"\nThe ratio of a single seed is above 40 % for {over:.0%} of those.")


def _print_row(name: str, exact: float, ladder: float) -> None:
    print(f"| {name} | {exact:.1f} | {ladder:.1f} | {ladder / exact:.0%} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
