"""Which sealboard `init` makes the workflows install."""

import csv
import hashlib
import json
import sys
import zipfile
from base64 import urlsafe_b64decode
from importlib.metadata import distribution, version

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from sealboard import __version__
from sealboard.board.repository import Board
from sealboard.github.workflows import pin
from sealboard.github.workflows.generate import WORKFLOWS
from sealboard.github.workflows.wheel import PACKAGE
from tests.github.workflows.runner import read_workflow
from tests.lock import LOCK, requirements
from tests.support import ROOT, sealboard

COMMIT = "c0ffee" + "0" * 34
FROM_GIT = {"vcs_info": {"vcs": "git", "commit_id": COMMIT, "requested_revision": "main"}}


@pytest.fixture
def installed_from(monkeypatch):
    """Return a function that sets what pip noted of the place that sealboard came from."""

    def pretend(origin):
        found = distribution("sealboard")
        read = found.read_text
        found.read_text = lambda n: json.dumps(origin) if n == "direct_url.json" else read(n)
        found.locate_file = lambda name: PACKAGE
        monkeypatch.setattr(
            pin, "distribution", lambda n: found if n == "sealboard" else distribution(n)
        )
        monkeypatch.setattr("sealboard.cli.init.own_pin", pin.own_pin.__wrapped__)  # Not cached.

    return pretend


def pins(root):
    """Return what board.yml and each step of each workflow would install."""
    workflows = (read_workflow((root / path).read_bytes()) for path in WORKFLOWS.values())
    steps = [s for w in workflows for job in w["jobs"].values() for s in job.get("steps", [])]
    in_steps = [step["env"]["PIN"] for step in steps if "pip install" in step.get("run", "")]
    assert len(in_steps) == 5
    return {Board(root).settings.install, *in_steps}


def pinned(root):
    return set((root / pin.CONSTRAINTS).read_text("utf-8").splitlines()[1:])


def text_of(root):
    paths = (path for path in root.rglob("*") if path.is_file() and path.suffix != ".whl")
    return "".join(path.read_text("utf-8") for path in paths)


@pytest.mark.parametrize(
    ("origin", "expected"),
    [
        ({"url": "https://example.org/s", **FROM_GIT}, f"git+https://example.org/s@{COMMIT}"),
        (
            {"url": "https://example.org/s", "subdirectory": "lib", **FROM_GIT},
            f"git+https://example.org/s@{COMMIT}#subdirectory=lib",
        ),
        (
            {"url": "https://example.org/s.whl", "archive_info": {"hashes": {"sha256": "ab"}}},
            "https://example.org/s.whl#sha256=ab",
        ),
    ],
)
def test_a_public_source_is_pinned_exactly(installed_from, tmp_path, origin, expected):
    installed_from(origin)
    assert expected in sealboard("init", tmp_path).stdout
    assert pins(tmp_path) == {f"sealboard @ {expected}"}
    assert f'--from "sealboard @ {expected}" sealboard submit' in text_of(tmp_path)
    assert not list(tmp_path.rglob("*.whl"))


@pytest.mark.parametrize(
    "origin",
    [
        {"url": "file:///home/hidden/sealboard", **FROM_GIT},
        {"url": "ssh://git@example.org/hidden", **FROM_GIT},
        {"url": "https://me:hidden@example.org/s", **FROM_GIT},
        {
            "url": "https://example.org/s.whl?key=hidden",
            "archive_info": {"hashes": {"sha256": "ab"}},
        },
        {},
    ],
)
@pytest.mark.slow
def test_any_other_source_is_carried_in_the_board(installed_from, tmp_path, origin):
    installed_from(origin)
    assert "a copy of this sealboard" in sealboard("init", tmp_path, "--repo", "example/b").stdout
    (install,) = pins(tmp_path)
    assert (tmp_path / install).is_file()
    text = text_of(tmp_path)
    assert f'--from "https://github.com/example/b/raw/HEAD/{install}"' in text
    assert "/hidden" not in text and "hidden@" not in text and "=hidden" not in text
    assert str(ROOT) not in text


def test_the_carried_wheel_is_this_package_and_its_record_is_true(original):
    with zipfile.ZipFile(original.root / original.board.settings.install) as wheel:
        files = {name: wheel.read(name) for name in wheel.namelist()}
    assert files["sealboard/errors.py"] == (PACKAGE / "errors.py").read_bytes()
    assert {
        "sealboard/py.typed",
        "sealboard/github/workflows/templates/sync.yml.j2",
    } <= files.keys()
    assert not [name for name in files if "__pycache__" in name or "direct_url" in name]
    metadata = files[f"sealboard-{__version__}.dist-info/METADATA"].decode()
    assert f"Version: {__version__}" in metadata.splitlines()
    (record,) = (name for name in files if name.endswith("/RECORD"))
    rows = list(csv.reader(files[record].decode().splitlines()))
    assert [row[0] for row in rows] == list(files)
    for name, digest, size in rows[:-1]:
        expected = urlsafe_b64decode(digest.removeprefix("sha256=") + "=")
        assert (hashlib.sha256(files[name]).digest(), len(files[name])) == (expected, int(size))


def test_python_and_the_libraries_are_pinned_too(original):
    folder = original.root / pin.FOLDER
    lines = (folder / "constraints.txt").read_text("utf-8").splitlines()
    assert {f"{name}=={version(name)}" for name in ("pyrage", "pydantic-core")} <= set(lines)
    assert not [line for line in lines if line.startswith(("pytest", "flask", "sealboard"))]
    assert [line for line in lines if line.startswith("hatchling==")]  # It builds a git pin.
    python = (folder / "python-version").read_text("utf-8")
    assert sys.version.startswith(python.strip() + ".")


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("sealboard==1.2.3", "sealboard==1.2.3"),
        ("git+https://example.org/s@v1", "sealboard @ git+https://example.org/s@v1"),
    ],
)
def test_another_source_can_be_named(tmp_path, given, expected):
    sealboard("init", tmp_path, "--install", given)
    assert pins(tmp_path) == {expected}
    assert pinned(tmp_path) == set(LOCK.read_text("utf-8").splitlines())
    assert ("--exclude-newer" in Board(tmp_path).settings.launcher) == ("/" in given)


def test_the_lock_pins_every_requirement():
    locked = [Requirement(line) for line in LOCK.read_text("utf-8").splitlines()]
    for needed in map(Requirement, requirements()):
        pins = [str(one.specifier) for one in locked if one.name == canonicalize_name(needed.name)]
        assert pins, f"{needed} is not locked. Run `make lock`."
        assert all(pin.removeprefix("==") in needed.specifier for pin in pins), "Run `make lock`."


def test_a_named_wheel_is_copied_in(tmp_path):
    (wheel := tmp_path / "sealboard-9.0-py3-none-any.whl").write_bytes(b"PK")
    sealboard("init", tmp_path / "board", "--install", wheel)
    (install,) = pins(tmp_path / "board")
    assert (tmp_path / "board" / install).read_bytes() == b"PK"
    assert str(tmp_path) not in text_of(tmp_path / "board")


def test_a_board_in_sealboards_own_repository_installs_its_checkout(tmp_path):
    assert "own repository" in sealboard("init", tmp_path, "--install", ".", status=1).stderr
    (tmp_path / "pyproject.toml").touch()
    sealboard("init", tmp_path, "--install", ".", "--repo", "https://github.com/example/s.git")
    assert pins(tmp_path) == {"."}
    assert Board(tmp_path).settings.requirement == "git+https://github.com/example/s"
    assert "up to date" in sealboard("upgrade", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    "given",
    [
        "/home/me/sealboard",
        "git+file:///home/me/sealboard",
        "git+https://me:password@example.org/s",
        "sealboard @ http://example.org/s.whl",
        "sealboard @ https://localhost/s.whl",
        "sealboard @ https://example.org/${{secrets.SEALBOARD_KEY}}",
        'sealboard @ https://example.org/"`id`',
        "sealboard\nrun: id",
        "--index-url=https://example.org",
        "no-such-folder/sealboard-1-py3-none-any.whl",
    ],
)
def test_a_pin_that_is_private_or_no_plain_text_is_refused(tmp_path, given):
    arguments = tmp_path / "board", "--key-file", tmp_path / "key", f"--install={given}"
    result = sealboard("init", *arguments, status=1)
    assert "unexpected" not in result.stderr and "password@" not in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_workflow_that_is_there_already_is_kept_with_a_warning(tmp_path):
    (path := tmp_path / WORKFLOWS["Publish"]).parent.mkdir(parents=True)
    path.write_text("mine", "utf-8")
    assert "publish.yml was there already" in sealboard("init", tmp_path).stderr
    assert path.read_text("utf-8") == "mine"
