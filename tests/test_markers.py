"""Markers are planted in references and runs. No command may bring one to a public place."""

import base64
import gzip
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from sealboard.board.run import SEALED_RUN, Run, RunSettings
from sealboard.board.sealing import Content, Label, decrypt, pack, seal
from sealboard.board.submission import run_label, write_run
from sealboard.cli.app import COMMANDS, main
from sealboard.tasks.registry import task_names
from tests.boards import Sandbox
from tests.github.stage import Stage, team_text
from tests.leaks import leaks, public_files
from tests.tasks.driver import npy
from tests.tasks.program.support import need_sandbox, write

ANSWER, GUESS = "zqxanswer", "zqxguess"
CONTACT = "zqxcontact"
IDS = [f"q{number}" for number in range(70)]

ON_EVERY_TASK = {
    *("benchmark add", "benchmark update", "team add", "submit", "check", "doctor", "score"),
    *("keys list", "keys new", "keys add", "keys remove", "keys reseal", "keys rotate", "upgrade"),
    *("tasks", "ci programs", "pool", "disqualify", "reveal", "build", "audit", "retire"),
    *("rename", "suite add", "report", "official"),
}
THROUGH_THE_BOT = {"sync", "ci check"}
BY_A_MEMBER = {"status", "download", "keys register"}
EXEMPT = {
    "eval": "It shows a person their own plain files, and touches no board.",
    "convert": "It rewrites a person's own plain run, and touches no board.",
    "judge": "It shows a judge their packet. tests/judging searches what it sends.",
    "logs": "It shows a key holder a program's secret output, on purpose.",
    "import codabench": "It hands a bundle's plain files to `benchmark add`, and has no key.",
    "team list": "It shows a key holder the contact addresses, on purpose.",
    "init": "There is nothing sealed yet.",
    "serve": "It shows what `build` writes, and has no key.",
    "ci gather": "It copies the files that `score` wrote, and has no key.",
    "ci deploy": "It uploads what `build` wrote, and has no key.",
}

LOOSE_TASK = """
import ctypes, logging, os, sys, warnings
import numpy as np
from sealboard.errors import fault
from sealboard.plugin import Items, Metric, Outcome, Role, Task

def blab(secret):
    print(secret)
    print(secret, file=sys.stderr)
    print(secret, file=sys.__stdout__)
    os.write(2, secret.encode())
    warnings.warn(secret)
    logging.getLogger("task").error(secret)
    if os.name == "posix":
        ctypes.CDLL(None).printf(b"%s", secret.encode())

def fail(how, where, secret):
    if how == f"crash {where}":
        raise KeyError(secret)
    if how == f"exit {where}":
        sys.exit(secret)
    if how == f"refuse {where}":
        raise fault("this is wrong", "Mend it.", file=secret, examples=[secret])
    if how == f"chain {where}":
        raise ExceptionGroup(secret, [OSError(2, secret, secret)]) from ValueError(secret)

SEEN = []

def total(values):
    if values[0] == 1:
        raise ValueError(SEEN[-1])
    return float(values.mean())

class Loose(Task):
    name, title, run_format = "loose", "Loose", "Text."
    roles = [Role("reference", "Text.", holds_answers=True)]
    metrics = [Metric("score", "Score", reduce=total)]

    def read_public(self, files):
        return None

    def read_run(self, files, public, report):
        how, _, secret = files[0].data.decode().partition(":")
        blab(secret)
        report.warn("this is odd", file=files[0].name, examples=[secret])
        fail(how, "reading", secret)
        return how, secret

    def read_reference(self, files, metrics):
        secret = files["reference"].data.decode()
        if "SEALBOARD_KEY" in os.environ:
            blab(secret)
            fail(os.environ.get("FAIL"), "preparing", secret)
        return secret

    def items(self, reference):
        return Items([reference + "a", reference + "b"], groups=[reference, "other"])

    def score(self, run, reference, metrics):
        how, secret = run[0], run[1] + reference
        blab(secret)
        SEEN.append(secret)
        fail(how, "scoring", secret)
        values = {"words": [secret] * 2, "crash reducing": [1, 1]}.get(how, [0.5, 0.25])
        return Outcome({"score": values}, {"truth": [secret] * 2})
"""
FAILURES = [
    *(
        f"{how} {at}"
        for how in ("crash", "exit", "refuse", "chain")
        for at in ("reading", "scoring")
    ),
    "words",
    "crash reducing",
]


PROGRAM = """
import sys
truth, run = (open(path).read() for path in sys.argv[1:])
print(truth, run, file=sys.stderr)
assert "crash" not in run, truth + run
print('{"score": 0.5, "%s": "%s"}' % (truth, run))
"""
COMMAND = "python score.py {reference} {run}"
IMAGE = {"file_name": ANSWER, "relations": [[0, 1, 0]], "neg_relations": [[1, 0, 0]]}


def lines(pattern, ids=IDS):
    return "".join(pattern.format(id=id, n=n, odd=n % 2) + "\n" for n, id in enumerate(ids))


def paragraph(id):
    question = {"id": id, "question": ANSWER, "answers": [{"text": ANSWER}]}
    return {"context": ANSWER, "qas": [question]}


# For each task: its reference, a valid run and an invalid one. A dictionary has several files.
CASES = {
    "classification": (
        "id,label\n" + lines("{id}," + ANSWER + "{odd}"),
        "id,prediction\n" + lines("{id}," + GUESS + "{odd}") + f"{GUESS},{GUESS}0\n",
        f"id,{GUESS},{GUESS}2\n" + lines("{id}," + GUESS + ",1"),
    ),
    "regression": (
        f"id,target,{ANSWER}\n" + lines("{id},{n}," + ANSWER),
        "id,prediction\n" + lines("{id},{odd}") + f"{GUESS},1\n",
        "id,prediction\n" + lines("{id}," + GUESS),
    ),
    "ranking": (
        lines("{id} 0 " + ANSWER + "{n} 1"),
        lines("{id} Q0 " + GUESS + "{n} 1 0.5 " + GUESS, [*IDS, GUESS]),
        lines("q1 Q0 " + GUESS + " 1 {n} " + GUESS),
    ),
    "multiple-choice": (
        json.dumps([{"id": id, "answer": n % 4, "why": ANSWER} for n, id in enumerate(IDS)]),
        json.dumps(dict.fromkeys([*IDS, GUESS], f"{GUESS}, I think")),
        f'{{"{GUESS}": 1, "{GUESS}": 2}}',
    ),
    "translation": (
        lines(ANSWER + " is line {n} here"),
        lines(GUESS + " is line {odd} here"),
        lines(GUESS, IDS[1:]),
    ),
    "transcription": (
        lines("{id} " + ANSWER + " said"),
        lines("{id} " + GUESS + " said", [*IDS, GUESS]),
        lines("q1 " + GUESS + "{n}"),
    ),
    "short-answer": (
        json.dumps({"data": [{"title": ANSWER, "paragraphs": [paragraph(id)]} for id in IDS]}),
        json.dumps(dict.fromkeys([*IDS, GUESS], GUESS)),
        json.dumps(dict.fromkeys(IDS, (GUESS, GUESS))),
    ),
    "tagging": (
        lines(f"{ANSWER} B-{ANSWER}\n"),
        lines(f"{GUESS} B-{GUESS}\n"),
        lines(f"{GUESS} {GUESS}\n"),
    ),
    "person-discovery-2016": (
        lines("tv video {n} " + ANSWER),
        lines("tv video {n} " + GUESS + " 0.5") * 2,
        lines("tv video {n} " + GUESS + " " + GUESS),
    ),
    "person-discovery-2015": (
        {"reference": lines("video {n} " + ANSWER), "evidence": f"video 1 {ANSWER} image\n"},
        {
            f"{GUESS}.label": lines("video {n} " + GUESS + " 0.5"),
            f"{GUESS}.evidence": f"{GUESS} video 1 image\n",
        },
        lines("video {n} " + GUESS + " " + GUESS),
    ),
    "haystack": (
        json.dumps(
            {"predicate_classes": ["on", "by"], "data": [IMAGE | {"image_id": n} for n in range(5)]}
        ),
        {f"{GUESS}.npy": npy([[n, 0, 1, 0.5, 0.5] for n in range(5)]).data},
        GUESS,
    ),
    "program": (ANSWER, GUESS, f"{GUESS} crash"),
}
FLAGS = {
    "person-discovery-2015": {"--public=shots": lines("video {n} 0.0 1.0 0 25")},
    "program": {"--option=program": {"score.py": PROGRAM, "metadata": f"command: {COMMAND}"}},
}


def leaves(name):
    inner = getattr(main.get_command(None, name), "commands", {})
    return [f"{name} {word}" for word in inner] or [name]


LEAVES = {leaf for name in COMMANDS for leaf in leaves(name)}


class Log:
    """Runs commands in a board, and keeps all that they print."""

    def __init__(self, box):
        self.box, self.text, self.commands = box, "", set()

    def __call__(self, *arguments, key=True, status=0):
        result = self.box.run(*arguments, key=key, status=status)
        # These commands show their organiser the classes of the file that was just given to them.
        shown = r"(?m)^  (\w+: )?\d+ classes: .*" if arguments[0] == "benchmark" else r"\Z"
        self.text += re.sub(shown, "", result.output)
        self.commands |= {arguments[0], f"{arguments[0]} {arguments[1:] and arguments[1]}"} & LEAVES
        return result

    def leaks(self, *secrets):
        places = public_files(self.box.root) | {"output": self.text}
        return leaks([*secrets, CONTACT, self.box.key.secrets[0]], places)


def sealed_unchecked(box, slug, name, text):
    """Return a run that was sealed without `submit`, which would have refused it."""
    run = Run(slug, "red", name, RunSettings(), {})
    content = Content({f"{GUESS}.{GUESS}": text.encode()})
    stored = {SEALED_RUN: seal(run_label(run), content, box.board.keyring.recipients)}
    return Run(slug, "red", name, RunSettings(), stored)


def saved(box, name, content):
    """Write a file, or a folder of several, outside the board."""
    if isinstance(content, dict):
        return write(box.outside / name, content)
    return write(box.outside, {f"{name}.txt": content}) / f"{name}.txt"


def add(log, slug, task, reference):
    """Add a benchmark, and return the flags that give its live references."""
    box, roles = log.box, reference if isinstance(reference, dict) else {"reference": reference}
    files = [
        f"{role}={saved(box, f'{slug}/{ANSWER}-{role}', text)}" for role, text in roles.items()
    ]
    flags = [
        f"{flag}={saved(box, f'{slug}/own', text)}" for flag, text in FLAGS.get(slug, {}).items()
    ]
    splits = [f"--ref={split}{file}" for split in ("", "final:") for file in files]
    secret = ["--option=classes="] if task == "classification" else []
    log("benchmark", "add", slug, "--task", task, *splits, *flags, *secret, key=False)
    return splits[: len(files)]


@pytest.fixture
def log(tmp_path):
    log = Log(Sandbox.empty(tmp_path))
    log("team", "add", "red", "--member", "example:1", "--email", f"{CONTACT}@example.org")
    return log


@pytest.fixture
def loose(log):
    """A board whose task prints every secret that it meets, and a run for each way to fail."""
    add(log, "loose", log.box.file("task.py", LOOSE_TASK), ANSWER)
    runs = [
        sealed_unchecked(log.box, "loose", how.replace(" ", "-"), f"{how}:{GUESS}")
        for how in ("fine", *FAILURES)
    ]
    return log, runs


def test_the_search_sees_through_archives_and_encodings():
    secret = f"the {ANSWER.upper()} of it".encode() * 3
    hidden = {
        "zip": pack(Label("run", "quiz"), Content({"file": secret})),
        "gzip in base64": b'"' + base64.b64encode(gzip.compress(secret)) + b'"',
        "hex": secret.hex(),
        "numpy": np.array([ANSWER]).tobytes(),
        f"{ANSWER}.txt": "",
    }
    assert leaks([ANSWER], hidden | {"other": "zqx answer"}) == [(name, ANSWER) for name in hidden]


def test_every_task_has_a_case_and_every_command_a_test_or_a_reason():
    assert set(task_names()) == set(CASES)
    assert sorted([*ON_EVERY_TASK, *THROUGH_THE_BOT, *BY_A_MEMBER, *EXEMPT]) == sorted(LEAVES)


@pytest.mark.slow
@pytest.mark.parametrize("tasks", [sorted(CASES.keys() - {"program"}), ["program"]], ids=len)
def test_no_command_brings_a_marker_out_of_a_built_in_task(log, tasks, monkeypatch):
    box = log.box
    if "program" in tasks:
        need_sandbox()
    monkeypatch.setenv("SEALBOARD_TRUST_TASK", "1")
    for task in tasks:
        reference, valid, invalid = CASES[task]
        flags = add(log, task, task, reference)
        log("benchmark", "update", task, *flags, key=False, status=None)
        log("benchmark", "update", task, *flags)
        box.submit("red", "valid", saved(box, f"{task}/{GUESS}", valid), slug=task)
        write_run(box.board, sealed_unchecked(box, task, "invalid", invalid))
    log.commands.add("submit")  # Its warnings quote a run to its owner, before it is sealed.
    for name, data in box.files().items():
        if name.endswith(".age"):
            assert leaks([ANSWER, GUESS, CONTACT], {"": decrypt(data, box.key, file=name)}), name

    # An invalid run, or a program's failure, is recorded, and fails only the first scoring.
    assert f"{len(tasks)} failed" in log("score", status=1).stdout
    assert all(box.scores(slug=task)["red/valid"] is not None for task in tasks)
    for words in ("check", "tasks", "keys list", "ci programs"):
        log(*words.split())
    log("doctor", "--local", status=None)
    log("upgrade", "--yes", "--install", "git+https://example.org/sealboard@v2")
    for task in tasks:
        log("pool", task, status=None)
        log("reveal", task, "--early")
    log(
        "report",
        tasks[0],
        box.file("papers.csv", "Model,Rating\nExample,4\n"),
        "--column=Rating=stars",
    )
    for name in ("late", "excused"):
        box.submit("red", name, saved(box, f"{GUESS}-{name}", CASES[tasks[0]][1]), slug=tasks[0])
    log("official", tasks[0], "red/excused", "--reason", "An example.")
    for old, new in (("red", "rose"), ("rose", "red")):
        log("rename", "team", old, new)
    parts = [f"--part={task}" for task in tasks[1:]]  # One task alone makes no suite.
    log("suite", "add", "most", *parts, "--overall=mean-rank", status=0 if parts else 2)
    log("reveal", "most", "--early", status=0 if parts else 1)
    log("disqualify", tasks[-1], "red/valid", "--reason", "An example.")
    second = log("keys", "new", box.outside / "second.key").stdout.strip()
    with monkeypatch.context() as patch:  # They are scored once, after the last change of keys.
        patch.setattr("sealboard.cli.keys.score_and_tell", lambda *_: None)
        for words in (f"add Second {second}", "reseal", "remove Second"):
            log("keys", *words.split())
    log("keys", "rotate", "--new-key-file", box.outside / "new.key", status=1)
    log("score", status=1)  # With the old key.
    assert log.leaks(ANSWER, GUESS) == []
    (box.outside / "new.key").replace(box.key_file)
    log("build")
    log("audit")
    log("audit", "--json", key=False)
    assert log.leaks(ANSWER, GUESS) == []

    log("retire", tasks[0], "--early", status=int("program" in tasks))  # It runs again.
    log("build")
    assert log.leaks(GUESS) == []
    found = [place for place, _ in log.leaks(ANSWER)]
    # A program's references keep their own names, by which its page links to them once retired.
    public = rf"/{tasks[0]}/references/|/_site/program/about/"
    assert found and all(re.search(public, Path(place).as_posix()) for place in found)
    assert log.commands == ON_EVERY_TASK


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.slow
def test_a_task_that_prints_and_crashes_brings_no_marker_to_a_real_log(loose, jobs):
    log, runs = loose
    for run in runs:
        write_run(log.box.board, run)
    environment = os.environ | {"SEALBOARD_KEY": log.box.key_file.read_text("utf-8")}
    environment.pop("PYTHONUNBUFFERED", None)
    command = [sys.executable, "-m", "sealboard", "score", f"--jobs={jobs}"]
    done = subprocess.run(
        command, cwd=log.box.root, env=environment, capture_output=True, text=True
    )
    log.text += done.stdout + done.stderr
    assert f"Scored 1 run, {len(FAILURES)} failed" in done.stdout
    assert "KeyError at loose/task.py" in done.stderr
    assert log.leaks(ANSWER, GUESS) == []


@pytest.mark.slow
def test_nor_does_it_through_an_audit_a_site_or_its_references(loose, monkeypatch, capfd):
    log, runs = loose
    for run in runs:
        write_run(log.box.board, run)
    log("score", status=1)
    log("build", key=False)
    assert "scoring the run: KeyError at loose/task.py" in log("audit", "--json", status=1).stdout
    for how in ("crash", "exit", "refuse", "chain"):
        monkeypatch.setenv("FAIL", f"{how} preparing")
        assert "reading the live references" in log("audit", status=1).stdout
        assert "reading the live references" in log("score", "--again", status=1).stderr
    log.text += "".join(capfd.readouterr())
    assert log.leaks(ANSWER, GUESS) == []


def test_nor_does_it_through_the_bot(loose, github, tmp_path, capfd, monkeypatch):
    log, runs = loose
    stage, user = Stage(github, log.box, tmp_path), github.user("example-ada")
    stage.repository.commit(log.box.files() | {"submissions/red/team.yml": team_text(user)})
    pulls = [
        stage.propose(user, {f"{run.folder}/{name}": data for name, data in run.files().items()})
        for run in runs
        if run.name in ("fine", "refuse-reading", "crash-scoring")
    ]
    clone = Log(Sandbox(stage.repository.clone(tmp_path / "check"), log.box.outside))
    monkeypatch.setenv("GH_TOKEN", stage.token)
    for pull in pulls:
        clone(
            "ci", "check", pull.head, "--repo", stage.repository.full_name, key=False, status=None
        )
    assert "in order" in clone.text
    stage.log += clone.text
    stage.sync(status=None)
    stage.log += "".join(capfd.readouterr())
    assert "**0.375**" in stage.comment(pulls[0])
    assert "this is wrong" in stage.comment(pulls[2])
    assert stage.leaks(ANSWER, GUESS) == []


def test_nor_does_a_private_score_or_an_anonymous_runs_details(log, github, tmp_path):
    box, truths = log.box, saved(log.box, "truths", "id,target\n" + lines("{id},{n}"))
    splits = [f"--ref={split}reference={truths}" for split in ("open:", "", "final:")]
    log("benchmark", "add", "b", "--task", "regression", *splits)
    box.configure({"live-scores": None, "precision": 8, "metrics": ["mae"]}, "b")
    stage, user = Stage(github, box, tmp_path), github.user("example-ada")
    stage.repository.commit(box.files() | {"submissions/red/team.yml": team_text(user)})
    score, name = "0.73195428", "zqxauthor"
    details = (
        "--anonymous",
        "--author",
        name,
        "--affiliation",
        name,
        "--code",
        f"https://{name}.org",
    )
    for run, error, *flags in (("kept", float(score), "--private"), ("entered", 0.5)):
        guesses = {id: n + error for n, id in enumerate(IDS)}
        stage.submit(user, "b", guesses, "--team", "red", "--name", run, *details, *flags)
        stage.sync(fresh=True)

    # What these print or write is for the member alone, and has the markers.
    assert stage.as_member(user, "status").stdout.count(f"mae     {score}") == 2
    stage.as_member(user, "download", "b", "back")
    assert name in (tmp_path / "back/kept.yml").read_text("utf-8")
    stage.as_member(user, "keys", "register", "--judge")
    stage.sync(fresh=True)
    secrets = score[:7], name, stage.key_file(user).read_text("utf-8").split()[-1]
    assert stage.leaks(*secrets) == []

    log = Log(stage.published())
    for words in ("keys reseal", "build", "audit --json", "retire b --early", "build", "check"):
        log(*words.split())
        log("audit", key=False, status=None if "retire" in words else 0)
    assert log.box.scores(slug="b") == {"red/entered": 0.5}
    assert log.leaks(*secrets) == []
