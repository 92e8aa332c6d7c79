"""Do intervals and rank ranges hold the truth as often as they claim?

python -m perf.uncertainty [TRIALS]
"""

import sys

from sealboard.metrics.classification import ACCURACY
from sealboard.results.grid import Grid
from tests.stats.suites import SUITES, simulate_suite
from tests.stats.worlds import HARD_WORLDS, RUNS, WORLDS, World, right_or_wrong, simulate


def main(trials: int = 400) -> None:
    print(f"{trials} trials of {RUNS} close runs. Shares that hold the truth, in %:\n")
    print("| World | Items | Intervals | Differences | Rank ranges | All 20 ranges |")
    print("|---|--:|--:|--:|--:|--:|")
    for world in WORLDS + HARD_WORLDS:
        found = simulate(world, trials)
        shares = (found.intervals, found.differences, found.ranges, found.boards)
        cells = " | ".join(f"{100 * share:.1f}" for share in shares)
        print(f"| {world.name} | {world.items:,} | {cells} |", flush=True)
    print_ranks(trials)
    print_suites(trials)
    print_live(trials)


def print_live(trials: int) -> None:
    """Print the same shares for the rounded figures of a live split."""
    print("\nOn a live split:\n")
    for world in WORLDS + HARD_WORLDS:
        found = simulate(world, trials, grid=Grid(decimals=3, digits=3))
        shares = (found.intervals, found.differences, found.ranges, found.boards)
        cells = " | ".join(f"{100 * share:.1f}" for share in shares)
        print(f"| {world.name} | {world.items:,} | {cells} |", flush=True)


def print_ranks(trials: int) -> None:
    """Print how well runs are told apart, and what becomes of those that are not paired."""
    world = World("accuracy", ACCURACY, right_or_wrong, 2000)
    clear = simulate(world, trials, step=0.4, runs=8)
    print(f"\n8 clearly different runs: {clear.single_ranks:.1%} get a single rank.")
    tail = simulate(world, trials, step=0.03, paired=5)
    print(f"20 runs, of which 5 are paired: all ranges hold in {tail.boards:.1%} of trials.")


def print_suites(trials: int) -> None:
    """Print the same shares for the overall score of suites of 10 runs."""
    print("\n| Suite | Intervals | Differences | Rank ranges | All 10 ranges |")
    print("|---|--:|--:|--:|--:|")
    for suite in SUITES:
        found = simulate_suite(suite, trials)
        shares = (found.intervals, found.differences, found.ranges, found.boards)
        cells = " | ".join(f"{100 * share:.1f}" for share in shares)
        print(f"| {suite.name} | {cells} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
