import os
import subprocess
import sys

import pytest

_COMPLETE = """
import atexit, sys
from sealboard.cli import main
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
main(prog_name="sealboard")
"""


def complete(line):
    """Return what bash is offered at the end of a line, and the modules that this imported."""
    place = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    env = os.environ | place | {"_SEALBOARD_COMPLETE": "bash_complete"}
    command = [sys.executable, "-c", _COMPLETE]
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
    return [offer.partition(",")[2] for offer in done.stdout.split()], set(done.stderr.split())


def test_commands_are_completed_without_importing_any():
    offers, modules = complete("sealboard s")
    assert sorted(offers) == ["score", "serve", "status", "submit", "suite", "sync"]
    assert "click" in modules
    assert not modules & {"numpy", "pydantic", "sealboard.cli.score"}


@pytest.mark.parametrize(
    ("line", "expected"),
    [("sealboard doctor --f", ["--fix"]), ("sealboard keys ro", ["rotate"])],
)
@pytest.mark.slow
def test_flags_and_subcommands_are_completed_without_the_heavy_libraries(line, expected):
    offers, modules = complete(line)
    assert offers == expected
    assert not modules & {"pandas", "sklearn", "pyarrow", "ghapi"}
