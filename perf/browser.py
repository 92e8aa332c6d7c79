"""Time a long leaderboard in Chromium, and weigh one of 100 runs.

    python -m perf.browser [SITE]

SITE is a site built from `python -m perf.inputs board FOLDER 10000`. Without it, one is made.
"""

import gzip
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, Page

from perf import inputs
from tests.browser import chromium
from tests.render.visiting import serving

LOADS = 5
ACTIONS = {
    "Sort by score, reversed": "$('[data-sort=accuracy] button').click()",
    "Sort by date": "$('[data-sort=date] button').click()",
    "Sort by name": "$('[data-sort=run] button').click()",
    "Best per team": "$('[value=best]').click()",
    "Search": "$('[name=q]').value = 'run-0'; $('[name=q]').dispatchEvent(new Event('input'))",
}
# From the action until the frame with the first screenful of rows has been laid out and painted.
TIMED = """async () => {
    const $ = selector => document.querySelector(selector), start = performance.now();
    %s;
    await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
}"""


def make_site(folder: Path, runs: int) -> Path:
    inputs.board(folder, runs)
    for command in (["score", "--key-file", "../board.key"], ["build"]):
        line = [sys.executable, "-m", "sealboard", *command]
        subprocess.run(line, cwd=folder / "board", check=True, stdout=subprocess.DEVNULL)
    return folder / "board" / "_site"


def load(browser: Browser, address: str) -> Page:
    """Open the leaderboard with an empty cache, and wait until its controls work."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.goto(f"{address}quiz/index.html")
    page.wait_for_selector("[data-ready]")
    return page


def weigh(page: Page) -> float:
    loaded = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    bodies = (page.request.get(url).body() for url in (page.url, *loaded))
    return sum(len(gzip.compress(body, 6)) for body in bodies) / 1000


def tell(what: str, values: list[float], unit: str, target: int) -> None:
    middle = statistics.median(values)
    outcome = "met" if middle < target else "MISSED"
    print(
        f"| {what} | {middle:.0f} {unit} | {max(values):.0f} {unit} | {target} {unit} | {outcome} |"
    )


def main(folder: Path, site: Path | None) -> None:
    small, large = make_site(folder / "small", 100), site or make_site(folder / "large", 10_000)
    print("| What | Median | Worst | Target | |\n|---|---|---|---|---|")
    with chromium() as browser, serving(small) as few, serving(large) as many:
        with load(browser, few) as page:
            tell("100 runs, everything, gzipped", [weigh(page)], "kB", 100)
        usable, times = [], {name: [] for name in ACTIONS}
        for _ in range(LOADS):
            with load(browser, many) as page:
                usable += [page.evaluate("performance.getEntriesByType('navigation')[0].duration")]
                for name, action in ACTIONS.items():
                    page.wait_for_selector("table:not([aria-busy])")
                    page.wait_for_timeout(200)  # Nobody acts in the instant that a page appears.
                    times[name].append(page.evaluate(TIMED % action))
        tell("10,000 runs, usable", usable, "ms", 1000)
        for name, values in times.items():
            tell(f"{name}, the first time", values, "ms", 100)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), Path(sys.argv[1]) if sys.argv[1:] else None)
