"""Does a pull request take longer on a board that has many runs?

Each Sync is a new process in the workflow's checkout, against the tests' stand-in for GitHub. Its
CPU time includes the checkout, git and the stand-in.

    python -m perf.pull_request [RUNS] [ITEMS]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np

from sealboard.board.run import SEALED_RUN, Run, RunSettings
from sealboard.board.sealing import Content, seal
from sealboard.board.submission import run_label
from tests.boards import Sandbox
from tests.github import routes  # noqa: F401  (Importing it adds the endpoints.)
from tests.github.server import Server
from tests.github.stage import Stage, workflow_patterns

CLASSES = 10


def labels(items: int, seed: int) -> str:
    """Return a CSV of labels. Seed 0 gives the reference, any other a run that is 70 % right."""
    truth, random = np.arange(items) % CLASSES, np.random.default_rng(seed)
    wrong = random.random(items) < (0.3 if seed else 0)
    given = (truth + wrong * random.integers(1, CLASSES, items)) % CLASSES
    return "id,label\n" + "".join(f"i{item},c{label}\n" for item, label in enumerate(given))


def run_files(stage: Stage, team: str, items: int, seed: int) -> dict[str, bytes]:
    """Return the files of a sealed run."""
    run = Run("large", team, f"run-{seed}", RunSettings(), {})
    content = Content({"run.csv": labels(items, seed).encode()})
    sealed = seal(run_label(run), content, stage.box.board.keyring.recipients)
    return {f"{run.folder}/{SEALED_RUN}": sealed, f"{run.folder}/run.yml": run.settings.dump()}


def timed_sync(stage: Stage, what: str) -> float:
    """Run a Sync from a fresh checkout, print what it took, and return its CPU time."""
    stage.github.fetches.clear()
    began = sum(os.times()[:4])
    folder = Path(tempfile.mkdtemp(dir=stage.folder))
    checkout = stage.repository.clone_sparsely(folder, workflow_patterns())
    command = [sys.executable, "-m", "sealboard", "sync", "--key-file", stage.box.key_file]
    subprocess.run(command, cwd=checkout, check=True, stdout=subprocess.DEVNULL)
    seconds = sum(os.times()[:4]) - began
    runs = len(list(checkout.glob(f"submissions/*/*/*/{SEALED_RUN}")))
    results = len(list(checkout.glob("results/*/scores/*/*/*")))
    print(
        f"{what}: {seconds:.2f} s of CPU, {len(stage.github.fetches)} fetches; "
        f"{runs} runs and {results} Results on disk",
        flush=True,
    )
    return seconds


def timed_pull(stage: Stage, items: int, seed: int, what: str) -> float:
    """Have a run scored and merged, and return the CPU time of that Sync."""
    pull = stage.propose(stage.ada, run_files(stage, "red", items, seed))
    seconds = timed_sync(stage, what)
    assert pull.merge_commit, stage.comment(pull)
    return seconds


def play(server: Server, folder: Path, runs: int, items: int) -> None:
    github, box = server.start_afresh(folder), Sandbox.empty(folder / "box")
    reference = f"reference={box.file('reference.csv', labels(items, 0))}"
    box.run("benchmark", "add", "large", "--task", "classification", "--ref", reference)
    stage = Stage.of_quiz(github, box, folder)
    with mock.patch.dict(os.environ, github.environment(stage.token) | {"no_proxy": "127.0.0.1"}):
        timed_sync(stage, "An empty board")
        first = timed_pull(stage, items, 1, "The first run")
        for seed in range(2, runs + 1):
            stage.repository.commit(run_files(stage, "blue", items, seed))
        timed_sync(stage, f"Scoring {runs - 1} more")
        timed_sync(stage, "Idle")
        last = timed_pull(stage, items, runs + 1, f"One more run beside {runs}")
    print(f"That is {last / first:.2f} times the first.")


def main() -> None:
    runs, items = [*map(int, sys.argv[1:]), *(100, 100_000)[len(sys.argv) - 1 :]]
    for who in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{who}_NAME": "Example", f"GIT_{who}_EMAIL": "test@example.org"}
    with Server() as server, tempfile.TemporaryDirectory() as folder:
        play(server, Path(folder), runs, items)


if __name__ == "__main__":
    main()
