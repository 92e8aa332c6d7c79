"""Scoring programs of our own."""

import json
import textwrap

from sealboard.tasks.program import sandbox
from tests.support import missing, sealboard

# As a CodaLab program is written. A run can ask it to misbehave on a split, by that split's word.
MATCHER = """
import json, os, sys, time
truth = open(os.path.join(sys.argv[1], "ref", "truth.txt")).read().split()
run = open(os.path.join(sys.argv[1], "res", "answer.txt")).read().split()
print("the answers:", truth)
if "crash-" + truth[0].split("-")[0] in run:
    open(os.path.join(sys.argv[2], truth[1]), "w").close()
    raise KeyError(truth[1])
if "hang-" + truth[0].split("-")[0] in run:
    time.sleep(600)
hits = [float(word in run) for word in truth]
scores = {"Accuracy": sum(hits) / len(hits), "missed": hits.count(0), truth[2]: "text"}
json.dump(scores, open(os.path.join(sys.argv[2], "scores.json"), "w"))
json.dump({"Accuracy": dict(zip(truth, hits))}, open(os.path.join(sys.argv[2], "items.json"), "w"))
"""


def need_sandbox():
    if reason := sandbox.unavailable():
        missing(f"a sandbox: {reason}")


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def words(split, count=40):
    return [f"{split}-zebra{number}" for number in range(count)]


def add_matcher(box, *flags, splits=("open", "live", "final"), status=0):
    """Add the benchmark `words`, which has 40 words to name on each split."""
    files = {"score.py": MATCHER, "metadata": "command: python $program/score.py $input $output"}
    flags = [f"--option=program={write(box.outside / 'scorer', files)}", *flags]
    for split in splits:
        folder = write(box.outside / split, {"truth.txt": " ".join(words(split))})
        flags.append(f"--ref={split}:reference={folder}")
    add = "benchmark", "add", "words", "--task=program", "--option=files=answer.txt"
    return box.run(*add, *flags, status=status)


def answer(box, *extra, right=30):
    named = [word for split in ("open", "live", "final") for word in words(split, right)]
    return box.file("answer.txt", " ".join([*named, *extra]))


def evaluate(folder, code, *flags, runs=("run.txt",), reference="truth.txt", status=0, env=None):
    """Run `eval` with a program of one file. Return the first run's JSON, or else the errors."""
    write(folder, {"scorer/score.py": textwrap.dedent(code)})
    write(folder, {n: "x" for n in ("run.txt", "truth.txt") if not (folder / n).exists()})
    options = "program=scorer", "command=python score.py {reference} {run} {output}"
    flags = [f"--ref=reference={reference}", *(f"--option={o}" for o in options), *flags]
    done = sealboard("eval", "program", *runs, "--json", *flags, cwd=folder, status=status, env=env)
    if status:
        return done.stderr
    return json.loads(done.stdout)[0] if len(runs) == 1 else json.loads(done.stdout)
