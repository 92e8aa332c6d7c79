import os
import subprocess
import sys

import pytest

from sealboard.github.workflows.generate import WORKFLOWS
from tests.github.workflows.test_pin import pins

NEW = "sealboard==9.0"


def test_a_board_that_is_up_to_date_is_left_alone_even_with_windows_line_ends(box):
    path = box.root / WORKFLOWS["Sync"]
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    before = box.files()
    assert "up to date" in box.run("upgrade").stdout
    assert box.files() == before


def test_without_a_terminal_or_yes_it_only_shows_the_difference(box):
    before, old = box.files(), box.board.settings.install
    result = box.run("upgrade", "--install", NEW, status=1)
    assert f'-install: "{old}"\n+install: "{NEW}"' in result.stdout
    assert f'+          PIN: "{NEW}"' in result.stdout
    assert "--yes" in result.stderr
    assert box.files() == before


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("answer", "changed"), [(b"n\n", False), (b"y\n", True)])
@pytest.mark.slow
def test_on_a_terminal_it_asks(box, answer, changed):
    ours, theirs = os.openpty()
    os.write(ours, answer)
    command = [sys.executable, "-m", "sealboard", "upgrade", "--install", NEW]
    subprocess.run(command, cwd=box.root, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE)
    assert b"files? [y/N]" in os.read(ours, 10_000)
    os.close(ours)
    os.close(theirs)
    assert (box.board.settings.install == NEW) == changed


def test_the_pin_changes_everywhere_and_the_old_wheel_goes(box):
    before = box.files()
    box.run("upgrade", "--install", NEW, "--yes")
    assert pins(box.root) == {NEW}
    assert f'--from "{NEW}" sealboard submit' in (box.root / "README.md").read_text("utf-8")
    assert not list(box.root.rglob("*.whl"))
    box.run("upgrade", "--yes")
    assert box.files() == before


def test_our_files_are_restored_and_the_organisers_are_kept(box):
    ours = [WORKFLOWS["Check"], ".github/schemas/team.json"]
    theirs = [".github/pull_request_template.md", ".github/sealboard/requirements.txt", "README.md"]
    before = box.files()
    for name in [*ours, *theirs, ".github/workflows/mine.yml"]:
        (box.root / name).write_bytes(b"edited")
    (box.root / WORKFLOWS["Sync"]).unlink()
    box.run("upgrade", "--yes")
    assert box.files() == before | dict.fromkeys([*theirs, ".github/workflows/mine.yml"], b"edited")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "# Hi\ntitle: Ü\ninstall: a==1  # Why\n# Bye\n",
            "# Hi\ntitle: Ü\ninstall: NEW  # Why\n# Bye\n",
        ),
        ("\ufefftitle: T\r\ninstall: 'a'\r\n", "\ufefftitle: T\r\ninstall: NEW\r\n"),
        ("install: >-\n  a\n\n# Name\ntitle: T\n", "install: NEW\n\n# Name\ntitle: T\n"),
        ("install:\ntitle: T\n", "install: NEW\ntitle: T\n"),
        ("title: T\n# install: a", "title: T\n# install: a\ninstall: NEW\n"),
        ("{title: T, install: a}", "{title: T, install: NEW}"),
    ],
)
def test_all_else_in_board_yml_stays_as_it_was(box, before, after):
    (path := box.root / "site/board.yml").write_bytes(before.encode())
    box.run("upgrade", "--install", NEW, "--yes")
    assert path.read_bytes().decode() == after.replace("NEW", f'"{NEW}"')


def test_a_board_yml_that_cannot_be_edited_stops_it_before_any_change(box):
    (box.root / "site/board.yml").write_text("{title: T}", "utf-8")
    before = box.files()
    assert "key: value" in box.run("upgrade", "--yes", status=1).stderr
    assert box.files() == before


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_board_of_the_first_release_gets_uv_a_schedule_and_pinned_libraries(box, end):
    box.run("upgrade", "--install", NEW, "--yes")
    wanted, readme = box.files(), box.root / "README.md"
    (box.root / WORKFLOWS["Schedule"]).unlink()
    (box.root / ".github/sealboard/constraints.txt").write_text("# None.\n", "utf-8")
    readme.write_text(f'pip install "{NEW}"{end}sealboard submit quiz{end}', "utf-8", newline="")
    box.run("upgrade", "--install", NEW, "--yes")
    command = f"{box.board.settings.launcher} submit quiz{end}"
    assert box.files() == wanted | {"README.md": command.encode()}
