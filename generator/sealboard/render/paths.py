"""Where each page and download is, from the site's root. People link to these: keep them."""

import re

from sealboard.board.run import Run

MARKER = "build.json"


def run_page(run: Run) -> str:
    """Return a run's page."""
    return f"{run.benchmark}/runs/{run.id}/index.html"


def run_badge(run: Run) -> str:
    """Return a run's badge."""
    return f"badges/{run.benchmark}/{run.id}.svg"


def team_page(team: str) -> str:
    """Return a team's page."""
    return f"teams/{team}/index.html"


def leaderboard_page(folder: str, number: int) -> str:
    """Return one page of a split's leaderboard, counting from 1."""
    return f"{folder}/index.html" if number == 1 else f"{folder}/page/{number}/index.html"


def segment(name: str) -> str:
    """Return any name as one part of a path that is safe in a URL and on every system."""
    return re.sub(r"[^A-Za-z0-9@+_.-]+", "-", name).strip(".") or "-"


def root_from(path: str) -> str:
    """Return the relative path from a page to the site's root, such as `../../`."""
    return "../" * path.count("/")
