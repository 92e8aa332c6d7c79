"""`eval program`, with programs of our own in the real sandbox."""

import gzip
import json
import re
import socket
import zlib

import pytest

from sealboard.reading.archives import write_zip
from sealboard.tasks.program import sandbox
from tests.support import ROOT, sealboard
from tests.tasks.program.support import evaluate, write

ONE = "print('{\"one\": 1}')"
CHECKSUMS = """
    import json, pathlib, zlib
    files = (p for p in pathlib.Path("/app/input").rglob("*") if p.is_file())
    print(json.dumps({":".join(p.parts[3:]): zlib.crc32(p.read_bytes()) for p in files}))
"""


def test_files_arrive_byte_for_byte_under_their_own_names(sandboxed, tmp_path):
    packed, inner = gzip.compress(b"a"), write_zip({"a": b"b"})
    reference = {"Gold.TXT": b"\xff\xfea\0\r\n", "more/inner.zip": inner}
    write(tmp_path / "gold", reference | {".DS_Store": b""})
    write(tmp_path, {"run.csv.gz": packed, "sent.zip": write_zip({"top/a.gz": packed})})
    lone, zipped = evaluate(tmp_path, CHECKSUMS, runs=("run.csv.gz", "sent.zip"), reference="gold")
    gold = {f"ref-{n.replace('/', '-')}": zlib.crc32(data) for n, data in reference.items()}
    assert lone["scores"] == gold | {"res-run.csv.gz": zlib.crc32(packed)}
    assert zipped["scores"] == gold | {"res-top-a.gz": zlib.crc32(packed)}


def test_a_placeholder_is_the_file_or_the_folder_of_several(sandboxed, tmp_path):
    write(tmp_path, {"gold/a": "", "gold/b": "", "my run (1).txt": ""})
    code = f"""
        import os, sys
        assert sys.argv[1:] == ["/app/input/ref", "/app/input/res/my run (1).txt", "/app/output"]
        assert os.getcwd() == "/app/program"
        {ONE}
    """
    assert evaluate(tmp_path, code, runs=["my run (1).txt"], reference="gold")["scores"] == {
        "one": 1
    }


def test_values_for_each_item_give_intervals_and_rank_ranges(sandboxed, tmp_path):
    code = """
        import json, sys
        right = int(open(sys.argv[2]).read())
        wrong = {f"q{n}": int(n >= right) for n in sorted(range(300), reverse=right < 100)}
        json.dump({"error": wrong, "twice": wrong}, open(sys.argv[3] + "/items.json", "w"))
        error = round(sum(wrong.values()) / 300, 2)
        print(json.dumps({"error": error, "twice": 2 * error, "count": 300}))
    """
    write(tmp_path, {"good": "200", "near": "199", "poor": "50"})
    flags = "--option=lower-is-better=error", "--per-item"
    good, near, poor = evaluate(tmp_path, code, *flags, runs=("good", "near", "poor"))
    assert good["scores"] == {"error": 0.33, "twice": 0.66, "count": 300}
    assert good["intervals"]["error"] == pytest.approx([0.277, 0.383], abs=0.01)
    assert good["intervals"]["twice"] is good["intervals"]["count"] is None
    assert "twice gets no interval" in good["warnings"][0]
    assert poor["rank_range"] == [3, 3]
    assert good["rank_range"][0] == 1
    assert near["items"]["q199"] == {"error": 1}


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("import time; time.sleep(600)", "took more than 2 s"),
        ("while True: print('x' * 99999)", "printed more than 32 MiB"),
        ("for n in range(10**9): open(f'/tmp/{n}', 'w')", "wrote more than 50 files"),
        ("import time; x = b'x' * 2**27; time.sleep(600)", "used more than 64 MiB of memory"),
        ("b'x' * 2**50", "ran out of memory"),
        ("raise KeyError('why')", "ended with an error.\n  | Traceback"),
        ("print('fine')", "gave no scores"),
        ("print('{\"two\": 2}')", "gave no score 'one'"),
        ('print(\'{"one": "high"}\')', "gave a score 'one' that is not a number"),
        ("print('{\"one\": NaN}')", "gave a score 'one' that is not a number"),
        ("open('/app/output/scores.json', 'w').write('{')", "wrote scores that cannot be read"),
        ("import os; os.mkfifo('/app/output/scores.json')", "gave no scores"),
    ],
)
@pytest.mark.slow
def test_each_failure_is_named_and_stops_no_other_run(sandboxed, tmp_path, monkeypatch, code, told):
    monkeypatch.setattr(sandbox, "MOST_FILES", 50)
    seconds = 2 if "took" in told else 60
    program = f"import sys\nif 'bad' in sys.argv[1]:\n    {code}\nelse:\n    {ONE}"
    write(tmp_path, {"scorer/score.py": program, "bad": "", "good": "", "truth": ""})
    options = (
        "program=scorer",
        "command=python score.py {run}",
        f"seconds={seconds}",
        "memory-mib=64",
    )
    flags = "--ref=reference=truth", "--metric=one", "--json", *(f"--option={o}" for o in options)
    done = sealboard("eval", "program", "bad", "good", *flags, cwd=tmp_path, status=1)
    assert f"bad: the scoring program {told}" in done.stderr
    assert [run["scores"] for run in json.loads(done.stdout)] == [{"one": 1}]


def test_a_program_sees_no_secret_no_file_of_ours_and_no_network(sandboxed, tmp_path):
    outside = write(tmp_path, {"board.key": "the-key", "final.txt": '{"stolen": 1}'})
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"""
            import glob, json, os, socket
            print(open("/app/input/ref/truth.txt").read())
            environments = [open(name).read() for name in glob.glob("/proc/[0-9]*/environ")]
            assert environments
            os.symlink({str(outside / "final.txt")!r}, "/app/output/scores.json")
            print(json.dumps({{
                "variables": sum("the-key" in text or "the-token" in text for text in environments),
                "files": len(glob.glob({str(outside / "*")!r})),
                "connected": int(socket.socket().connect_ex({server.getsockname()!r}) == 0),
            }}))
        """
        env = {"SEALBOARD_KEY": "the-key", "GH_TOKEN": "the-token"}
        found = evaluate(tmp_path, code, env=env)["scores"]
        assert found == {"variables": 0, "files": 0, "connected": 0}
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_one_call_leaves_nothing_to_the_next(sandboxed, tmp_path):
    code = f"""
        for place in ("mark", "/tmp/mark", "/app/input/ref/mark", "/dev/shm/mark"):
            open(place, "x")
        {ONE}
    """
    assert len(evaluate(tmp_path, code, runs=("run.txt", "truth.txt"))) == 2
    assert not (tmp_path / "scorer" / "mark").exists()


def test_with_no_sandbox_it_needs_consent_and_never_runs_in_a_workflow(no_sandbox, tmp_path):
    code = f"import os; assert 'GH_TOKEN' not in os.environ; {ONE}"
    assert "by adding --trust-task" in evaluate(tmp_path, code, status=1)
    assert evaluate(tmp_path, code, "--trust-task", env={"GH_TOKEN": "x"})["scores"] == {"one": 1}
    workflow = {"GITHUB_ACTIONS": "true"}
    assert "has no sandbox" in evaluate(tmp_path, code, "--trust-task", env=workflow, status=1)


def test_the_signature_follows_the_folder_and_the_pattern(sandboxed, tmp_path):
    first = evaluate(tmp_path, ONE)["signature"]
    assert re.fullmatch(r"program\|v1\|code=\w+\|ref=\w+\|numpy=.*\|scipy=[^|]+", first)
    write(tmp_path, {"scorer/table.txt": ""})
    second = evaluate(tmp_path, ONE)["signature"]
    third = evaluate(tmp_path, ONE, r"--option=pattern=\d")["signature"]
    assert len({first, second, third}) == 3


@pytest.mark.slow
def test_requirements_are_installed_once_and_are_all_that_it_gets(sandboxed, tmp_path):
    wheel = {
        "tiny.py": b"VALUE = 7",
        "tiny-1.2.dist-info/METADATA": b"Metadata-Version: 2.1\nName: tiny\nVersion: 1.2\n",
        "tiny-1.2.dist-info/WHEEL": b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
        "tiny-1.2.dist-info/RECORD": b"",
    }
    name = "tiny-1.2-py3-none-any.whl"
    write(tmp_path / "scorer", {name: write_zip(wheel), "requirements.txt": f"--no-index\n{name}"})
    code = """
        import importlib.util, json, tiny
        numpy = importlib.util.find_spec("numpy") is not None
        print(json.dumps({"tiny": tiny.VALUE, "numpy": int(numpy)}))
    """
    with_key = {"GITHUB_ACTIONS": "true", "SEALBOARD_KEY": "the-key"}
    assert "this step has the key" in evaluate(tmp_path, code, env=with_key, status=1)
    assert evaluate(tmp_path, code)["scores"] == {"tiny": 7, "numpy": 0}
    assert evaluate(tmp_path, code, env=with_key)["signature"].endswith("|tiny=1.2")
    write(tmp_path / "scorer", {"requirements.txt": "--no-index\nabsent"})
    assert "requirements.txt cannot be installed" in evaluate(tmp_path, code, status=1)


@pytest.mark.parametrize(
    ("files", "told"),
    [
        ({"top/answer.txt": b""}, "It is inside a folder"),
        ({"other.txt": b""}, "the run has no file 'answer.txt' ('other.txt')"),
        ({"answer.txt": b"", "a;b": b""}, "a file's name is not allowed"),
        ({"answer.txt": b"", "why?": b""}, "a name cannot be kept on every system"),
    ],
)
def test_a_runs_names_are_checked_before_the_program_runs(no_sandbox, tmp_path, files, told):
    write(tmp_path, {"run.zip": write_zip(files)})
    flag = "--option=files=answer.txt"
    assert told in evaluate(tmp_path, ONE, flag, runs=["run.zip"], status=1)


@pytest.mark.slow
def test_the_manuals_wrapper_runs_an_evalai_function(sandboxed, tmp_path):
    page = (ROOT / "docs/tasks/program.md").read_text("utf-8")
    wrapper = re.search(r"### EvalAI.*?```python\n(.*?)```", page, re.S)[1]
    script = """
def evaluate(test_annotation_file, user_submission_file, phase_codename, **kwargs):
    same = open(test_annotation_file).read() == open(user_submission_file).read()
    return {"result": [{"test_split": {"Same": int(same), "Total": 3}}]}
"""
    files = {"main.py": script, "__init__.py": "from .main import evaluate"}
    write(tmp_path / "scorer" / "evaluation_script", files)
    assert evaluate(tmp_path, wrapper)["scores"] == {"test_split.Same": 1, "test_split.Total": 3}


def test_a_command_is_any_program_and_one_that_is_absent_is_no_fault_of_the_run(
    sandboxed, tmp_path
):
    write(
        tmp_path, {"scorer/go": "#!/bin/sh\necho lines: $(wc -l < $1) > $2/scores.txt", "a": "\n\n"}
    )
    flags = "eval", "program", "a", "--ref=reference=a", "--option=program=scorer", "--json"
    done = sealboard(*flags, "--option=command=./go {run} $output", cwd=tmp_path)
    assert json.loads(done.stdout)[0]["scores"] == {"lines": 2}
    done = sealboard(*flags, "--option=command=absent {run}", cwd=tmp_path, status=1)
    assert "starts with something that is not installed" in done.stderr
    assert "the program has no command" in sealboard(*flags, cwd=tmp_path, status=1).stderr


@pytest.mark.parametrize("flags", [(), ("--metric=acc",)])
def test_keys_that_would_get_one_name_are_not_mixed_up(sandboxed, tmp_path, flags):
    found = evaluate(tmp_path, """print('{"acc": 0.5, "acc (%)": 50}')""", *flags)
    assert found["scores"] == {"acc": 0.5}
    (warning,) = found["warnings"]
    assert "several scores would be named acc" in warning
    assert "'acc (%)'" in warning


@pytest.mark.parametrize(("name", "warned"), [("float", True), ("float64", False)])
def test_a_program_that_hides_its_need_of_an_old_numpy_is_warned_of(
    sandboxed, tmp_path, name, warned
):
    code = f"""
        import numpy as np  # Not np.int, which is only a comment.
        try:
            print('{{"score": %f}}' % np.{name}(np.linalg.norm([1])))
        except AttributeError:
            print('{{"score": -1}}')
    """
    found = evaluate(tmp_path, code)
    assert found["scores"] == {"score": -1 if warned else 1}
    assert [("('np.float')" in warning) for warning in found["warnings"]] == [True] * warned


def test_keys_that_cannot_be_told_apart_are_an_error(sandboxed, tmp_path):
    told = evaluate(tmp_path, """print('{"a (1)": 1, "a [1]": 2}')""", status=1)
    assert "keys differ only in punctuation" in told
