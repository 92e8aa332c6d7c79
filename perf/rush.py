"""Is a deadline rush worked off within a workflow token's limits?

Teams send a run each just before the deadline, one of them broken, and Sync wakes after it. This
runs against the tests' stand-in for GitHub, whose clock moves only while Sync waits.

    python -m perf.rush [PULL_REQUESTS]
"""

import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

from tests.boards import Sandbox
from tests.github import routes  # noqa: F401  (Importing it adds the endpoints.)
from tests.github.rush import requests, start_rush
from tests.github.server import Server
from tests.github.stage import Stage


def play(server: Server, folder: Path, count: int, *, auto_merge: bool) -> None:
    """Play one rush, check its outcome, and print what it took."""
    github = server.start_afresh(folder)
    stage = Stage.of_quiz(github, Sandbox.quiz(folder / "quiz"), folder)
    pulls = start_rush(stage, count, auto_merge=auto_merge)
    for pull in pulls if not auto_merge else ():
        stage.say(pull.user, pull, "Just in time!")  # Then only Check's run proves the time.
    with (
        mock.patch.dict(os.environ, github.environment("") | {"no_proxy": "127.0.0.1"}),
        mock.patch("sealboard.github.client.sleep", github.advance),
    ):
        began, cpu = github.now, sum(os.times()[:4])
        stage.sync(fresh=True)
        used, pushes = requests(stage), len(github.calls) - requests(stage)
        print(
            f"{count} pull requests, {'merged' if auto_merge else 'left open'}: {used} requests "
            f"({used / count:.2f} each), {len(stage.writes()) - pushes} of them writes, "
            f"{pushes} pushes, {(github.now - began).total_seconds():.0f} s of pacing, "
            f"{len(github.limited)} refused, {sum(os.times()[:4]) - cpu:.0f} s of CPU"
        )
        answered = [c.pull for c in stage.repository.comments if c.user is github.bot]
        assert answered == pulls, "each is answered once, oldest first"
        assert [p for p in pulls if p.status["state"] != "success"] == pulls[1:2]
        assert sum(bool(pull.merge_commit) for pull in pulls) == (count - 1) * auto_merge
        assert not github.faults + github.limited
        stage.sync(fresh=True)
        print(f"  then idle: {requests(stage)} requests, {len(stage.writes())} writes")
        assert not stage.writes()


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 100
    for who in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{who}_NAME": "Example", f"GIT_{who}_EMAIL": "test@example.org"}
    with Server() as server:
        for auto_merge in (True, False):
            with tempfile.TemporaryDirectory() as folder:
                play(server, Path(folder), count, auto_merge=auto_merge)


if __name__ == "__main__":
    main()
