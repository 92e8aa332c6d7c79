import gzip
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from sealboard.cli import main
from tests import reference
from tests.render.showcase import edit
from tests.support import ROOT, program

PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])
COMMANDS = {
    context.info_name: command for command, context in reference.commands(main, ["sealboard"])
}


def blocks(page, *languages):
    fences = re.findall(r"^ *```(\w+)\n(.*?)^ *```", page.read_text("utf-8"), re.M | re.S)
    return [text for language, text in fences if language in languages]


def type_in(script, folder):
    """Run commands in a shell, which stops at the first that fails, and return what they print."""
    assert "sealboard " in script
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        [program("bash"), "-euo", "pipefail", "-c", script],
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def rows(board, split):
    return json.loads((board / f"_site/api/v1/{split}.json").read_bytes())["rows"]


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


@pytest.mark.parametrize("name", ["maintainers.md", "participants.md", "moving.md", "suites.md"])
@pytest.mark.slow
def test_a_path_through_the_manual_runs_as_written(name, tmp_path):
    type_in("".join(blocks(ROOT / "docs" / name, "sh")), tmp_path)


@pytest.mark.slow
def test_the_organisers_guide_works_in_order_with_its_settings(tmp_path):
    steps, board = blocks(ROOT / "docs/organisers.md", "sh", "yaml"), tmp_path / "my-board"
    (settings,) = blocks(ROOT / "docs/organisers.md", "yaml")
    type_in("".join(steps[: steps.index(settings)]), tmp_path)
    edit(board / "benchmarks/fruit/benchmark.yml", **yaml.safe_load(settings))
    type_in("".join(steps[steps.index(settings) + 1 :]), board)
    (row,) = rows(board, "fruit/live")
    assert (row["rank"], row["fields"]) == (1, {"extra-data": False})


@pytest.mark.slow
def test_the_person_discovery_recipes_give_the_figures_on_their_page(data, tmp_path):
    for year in ("2015", "2016"):
        folder = data / f"person-discovery-{year}"
        for path in (*folder.glob("*.*"), *folder.glob("runs/motif_primary.*")):
            content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else None
            (tmp_path / path.name.removesuffix(".gz")).write_bytes(content or path.read_bytes())
    told = type_in("".join(blocks(ROOT / "docs/tasks/person-discovery.md", "sh")), tmp_path)
    assert "0.7463" in told and "0.6362" in told
    assert rows(tmp_path / "board-2015", "discovery/live")[0]["scores"]["ewmap"] == 0.746
    assert rows(tmp_path / "board-2016", "discovery/live")[0]["rank"] == 1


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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
