"""Serving the form's library, and the commands on the Submit page."""

import shlex
import shutil
import subprocess

import pytest

from sealboard.render import form
from tests.boards import LIVE, Sandbox, answers
from tests.render.visiting import parse, text
from tests.support import ROOT, node_file, program, sealboard


@pytest.fixture
def box(tmp_path):
    return Sandbox.quiz(tmp_path)


@pytest.fixture
def packages():
    return node_file("age-encryption").parent


def has_form(box):
    return parse(box.root / "_site/quiz/submit/index.html").find(".//form") is not None


def test_the_pinned_digest_is_that_of_the_pinned_packages(packages):
    assert form.library_digest(form.read_library(packages)) == form.DIGEST
    assert set(form.PINS) <= set((ROOT / ".ci/tools").read_text("utf-8").split())


@pytest.mark.slow
def test_an_audit_needs_no_npm_and_finds_a_changed_library(box, packages, monkeypatch):
    assert "npm packages are not installed" in box.run("build").stderr and not has_form(box)
    monkeypatch.setenv(form.VARIABLE, str(packages))
    box.run("audit")
    assert "no form" not in box.run("build").stderr and has_form(box)
    monkeypatch.delenv(form.VARIABLE)
    box.run("audit")
    served = box.root / "_site" / form.FOLDER
    with (served / "age-encryption/dist/stream.js").open("a", encoding="utf-8") as file:
        file.write("// changed")
    assert "stream.js" in box.run("audit", status=1).stdout
    monkeypatch.setenv(form.VARIABLE, str(shutil.copytree(served, box.outside / "changed")))
    box.run("build")
    assert not has_form(box) and not served.exists()


@pytest.mark.slow
def test_a_holder_with_an_ssh_key_leaves_the_command_alone(box, packages, monkeypatch):
    monkeypatch.setenv(form.VARIABLE, str(packages))
    make = [program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", box.outside / "id"]
    subprocess.run(make, check=True)
    box.run("keys", "add", "Sam", (box.outside / "id.pub").read_text("utf-8").strip(), key=True)
    said = box.run("build").stderr
    assert "cannot seal to SSH keys" in said and "Sam" in said and not has_form(box)


@pytest.mark.slow
def test_the_page_gives_commands_that_follow_the_boards_settings(tmp_path):
    box = Sandbox.empty(tmp_path)
    flags = f"--ref=open:reference={box.file('open.json', LIVE)}", "--option=option-count=4"
    box.run("benchmark", "add", "quiz", "--task", "multiple-choice", *flags)
    box.configure({"ranked": "primary", "rules": {"terms": "Be *fair*.", "contact": True}})
    box.run("build")
    page = box.root / "_site/quiz/submit/index.html"
    _, trial, _, send = (code.text for code in parse(page).findall(".//pre/code"))
    assert {"--primary", "--accept", "--email"} <= set(send.split()) and "Be fair." in text(page)
    for link in parse(page).findall(".//main//a[@download]"):
        shutil.copy(page.parent / link.get("href"), box.outside)
    box.file("YOUR-RUN-FILE", dict(list(answers(30).items())[:40]))
    words = shlex.split(trial.replace("\\\n", ""))
    assert "option-count=4" in words
    assert "0.75" in sealboard(*words[1:], cwd=box.outside).stdout
    assert "no percentages" not in text(page)
    box.configure({"percent": True})
    box.run("build")
    assert "It prints no percentages" in text(page)
