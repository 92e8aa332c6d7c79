import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from sealboard.board.benchmark_settings import BenchmarkSettings
from sealboard.board.settings import parse_settings
from sealboard.cli import main
from tests import reference
from tests.support import ROOT, program

PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])
COMMANDS = {
    context.info_name: command for command, context in reference.commands(main, ["sealboard"])
}


def blocks(page, *languages):
    fences = re.findall(r"^ *```(\w+)\n(.*?)^ *```", page.read_text("utf-8"), re.M | re.S)
    return [text for language, text in fences if language in languages]


def test_every_command_option_and_setting_is_described():
    for name, command in COMMANDS.items():
        assert command.help, name
        options = [option for option in command.params if option.param_type_name == "option"]
        assert [option.name for option in options if not option.help] == [], name
    for model in reference.FILES.values():
        assert [key for key, field in reference.settings(model) if not field.description] == []


def test_the_reference_pages_are_up_to_date():
    for name, text in reference.pages().items():
        assert (ROOT / "docs" / name).read_text("utf-8") == text, "run `make docs`"


@pytest.mark.parametrize(
    "name", ["organisers.md", "maintainers.md", "participants.md", "moving.md"]
)
@pytest.mark.slow
def test_a_path_through_the_manual_runs_as_written(name, tmp_path):
    script = "".join(blocks(ROOT / "docs" / name, "sh"))
    assert "sealboard " in script
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        [program("bash"), "-euo", "pipefail", "-c", script],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


def test_commands_that_need_the_network_or_real_files_have_only_options_that_exist():
    text = "".join(block for page in PAGES for block in blocks(page, "sh", "console"))
    lines = re.findall(r"^(?:\$ )?(sealboard [^|&#\n]*)", text.replace("\\\n", " "), re.M)
    assert len(lines) > 40
    for line in lines:
        (command,) = (c for name, c in COMMANDS.items() if f"{line} ".startswith(f"{name} "))
        known = {
            flag for option in command.params for flag in (*option.opts, *option.secondary_opts)
        }
        assert set(re.findall(r" (--[\w-]+)", re.sub(r'"[^"]*"', "", line))) <= known, line


def test_the_organisers_example_settings_are_valid():
    (text,) = blocks(ROOT / "docs/organisers.md", "yaml")
    settings = parse_settings(BenchmarkSettings, "page", f"task: ranking\n{text}".encode())
    assert settings.rules.contrastive_runs == 4


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
