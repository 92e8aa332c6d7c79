"""What release db70359 offered must keep working. More may be added, but nothing taken away.

`fixtures/released.json` holds what `commands`, `python_api` and `outputs` below returned on that
release. Like the boards beside it, it is never made again or edited.
"""

import dis
import inspect
import json
from importlib import import_module
from pathlib import Path

import click
import pytest

from sealboard.cli import main
from tests.boards import LIVE, Sandbox, answers

POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")
REQUIRED = "required"


def commands(command=main, path="sealboard"):
    """Return the flags and arguments of a command and of all below it."""
    flags, arguments = {}, []
    for parameter in command.params:
        traits = ["required"] * parameter.required
        traits += ["repeats"] * (parameter.multiple or parameter.nargs == -1)
        traits += [f"choice {choice}" for choice in getattr(parameter.type, "choices", ())]
        if isinstance(parameter, click.Argument):
            arguments.append(traits)
        else:
            traits.append("switch" if parameter.is_flag else "takes a value")
            flags |= dict.fromkeys([*parameter.opts, *parameter.secondary_opts], traits)
    found = {path: flags | {f"argument {n}": traits for n, traits in enumerate(arguments, 1)}}
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            found |= commands(command.get_command(context, name), f"{path} {name}")
    return found


def command_breaks(before, now):
    """Return how a command line that was valid `before` could fail `now`."""
    lost = [
        f"{name}: {trait}"
        for name, traits in before.items()
        for trait in ("exists", *traits)
        if trait != REQUIRED and (name not in now or trait not in ("exists", *now[name]))
    ]
    demanded = [name for name in now if REQUIRED in now[name]]
    return lost + [f"{name}: required" for name in demanded if REQUIRED not in before.get(name, ())]


def parameters(function):
    """Return each parameter as `name kind default`. Only a plain default is spelt out."""
    found = []
    for each in inspect.signature(function).parameters.values():
        plain = each.default is None or isinstance(each.default, str | int | float | tuple)
        default = repr(each.default) if plain else "optional"
        if each.default is each.empty and not each.kind.name.startswith("VAR"):
            default = REQUIRED
        if each.name != "self":
            found.append(f"{each.name} {each.kind.name} {default}")
    return found


def call_breaks(before, now):
    """Return the parameters through which a call that was valid `before` could fail or change."""
    old, new = (
        {name: (place, kind, default) for place, (name, kind, default) in enumerate(described)}
        for described in ([each.split(" ", 2) for each in side] for side in (before, now))
    )
    broken = [name for name in new if name not in old and new[name][2] == REQUIRED]
    for name, (place, kind, default) in old.items():
        new_place, new_kind, new_default = new.get(name, (None, None, None))
        widened = kind in (*POSITIONAL, "KEYWORD_ONLY") and new_kind == "POSITIONAL_OR_KEYWORD"
        moved = kind in POSITIONAL and new_place != place
        if moved or not (new_kind == kind or widened) or default not in (REQUIRED, new_default):
            broken.append(name)
    return broken


def members(cls):
    """Return a class's public names, with the attributes that only its instances have."""
    names = set(dir(cls)) - set(dir(Exception))
    for base in cls.__mro__:
        names |= inspect.get_annotations(base).keys()
        if inspect.isfunction(constructor := vars(base).get("__init__")):
            steps = dis.get_instructions(constructor)
            names |= {step.argval for step in steps if step.opname == "STORE_ATTR"}
    special = {"__init__", "__call__", "__len__", "__iter__", "__getitem__", "__contains__"}
    return sorted({name for name in names if name[0] != "_"} | (special & set(dir(cls))))


def python_api():
    """Return every public name and member, with its parameters if it is a function."""
    found = {}
    for module in map(import_module, ("sealboard", "sealboard.plugin")):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            found[path] = value
            if inspect.isclass(value) and value.__module__.startswith("sealboard"):
                fields = getattr(value, "__dataclass_fields__", ())
                for each in members(value):
                    found[f"{path}.{each}"] = None if each in fields else getattr(value, each, None)
    del found["sealboard.Evaluation.__init__"]  # It takes private values: `evaluate` calls it.
    return {
        path: parameters(value) if inspect.isfunction(value) or inspect.ismethod(value) else None
        for path, value in found.items()
    }


def abstract_methods():
    """Return what a task of one's own has to define."""
    return sorted(import_module("sealboard.plugin").Task.__abstractmethods__)


def keys(value, path=""):
    """Return the path of every key in parsed JSON, with `[]` for the items of a list."""
    if isinstance(value, list):
        return {found for item in value for found in keys(item, f"{path}[]")}
    if isinstance(value, dict):
        inside = (keys(item, f"{path}.{key}") | {f"{path}.{key}"} for key, item in value.items())
        return set().union(*inside)
    return set()


def outputs(folder):
    """Take a small board through its life, and return its URLs, JSON keys and CSV columns."""
    box = Sandbox.quiz(folder)
    box.configure({"fields": {"size": {"type": "number"}}})
    box.submit("red", "a", answers(30, 13), "--field", "size=1")
    box.submit("blue", "b", answers(20, 17))
    box.run("benchmark", "add", "search", "--task", "ranking")
    box.configure({"judging": {}}, "search")
    box.submit("red", "a", box.file("run.txt", "q1 Q0 d1 1 2.0 a\n"), slug="search")
    box.run("pool", "search", key=True)
    box.score()
    box.run("retire", "quiz", "--early", key=True)
    box.run("build")

    site = box.root / "_site"
    urls = [path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file()]
    urls = sorted(url for url in urls if not url.endswith(".js") and not url.startswith("assets/"))
    texts = {url: (site / url).read_text("utf-8") for url in urls if url.endswith(".json")}
    runs = box.file("a.json", answers(30, 0)), box.file("b.json", answers(20, 0))
    evaluate = "eval", "multiple-choice", "--ref", f"reference={box.file('live.json', LIVE)}"
    printed = {
        "eval": box.run(*evaluate, runs[0], "--json"),
        "eval of two": box.run(*evaluate, *runs, "--json"),
        "tasks": box.run("tasks", "--json"),
        "pool": box.run("pool", "search", "--monitor", "--json", key=True),
    }
    tables = {
        "eval --csv": box.run(*evaluate, *runs, "--csv").stdout,
        "quiz/final.csv": (site / "api/v1/quiz/final.csv").read_text("utf-8"),
    }
    box.submit("red", "unscored", box.file("run.txt", "q1 Q0 d2 1 2.0 a\n"), slug="search")
    (box.root / "results/quiz/standings/final.json").unlink()
    printed["audit"] = box.run("audit", "--json", key=True, status=1)
    texts |= {name: result.stdout for name, result in printed.items()}
    return {
        "urls": urls,
        "task names": sorted(task["name"] for task in json.loads(texts["tasks"])),
        **{
            name: sorted(keys(json.loads(text)))
            for name, text in texts.items()
            if not name.startswith("quiz/")  # The benchmark's own files.
        },
        **{name: text.splitlines()[0].split(",") for name, text in tables.items()},
    }


@pytest.fixture(scope="module")
def released():
    return json.loads((Path(__file__).parent / "fixtures/released.json").read_bytes())


def test_every_released_command_line_is_still_valid(released):
    now = commands()
    assert released["commands"].keys() - now.keys() == set()
    broken = {name: command_breaks(was, now[name]) for name, was in released["commands"].items()}
    assert {name: found for name, found in broken.items() if found} == {}


def test_every_released_name_and_call_still_works(released):
    now = python_api()
    assert released["python"].keys() - now.keys() == set()
    functions = {name: was for name, was in released["python"].items() if was is not None}
    assert [name for name in functions if now[name] is None] == []
    broken = {name: call_breaks(was, now[name]) for name, was in functions.items()}
    assert {name: found for name, found in broken.items() if found} == {}


def test_a_task_of_ones_own_has_nothing_more_to_define(released):
    assert set(abstract_methods()) <= set(released["abstract"])


@pytest.mark.slow
def test_every_released_url_json_key_and_csv_column_is_still_there(released, tmp_path):
    now = outputs(tmp_path)
    lost = {name: set(was) - set(now.get(name, ())) for name, was in released["outputs"].items()}
    assert {name: found for name, found in lost.items() if found} == {}


@pytest.mark.parametrize(
    ("changed", "broken"),
    [
        (lambda a, b=1, more=0, *, c=2, extra=None: None, []),
        (lambda a=0, b=1, c=2: None, []),
        (lambda a, more=0, b=1, *, c=2: None, ["b"]),
        (lambda a, *, b=1, c=2: None, ["b"]),
        (lambda a, b=5, *, c=2: None, ["b"]),
        (lambda a, b=1, *, c=2, extra: None, ["extra"]),
        (lambda a, b=1: None, ["c"]),
    ],
)
def test_a_change_of_parameters_is_a_break_only_if_a_call_would_notice(changed, broken):
    assert call_breaks(parameters(lambda a, b=1, *, c=2: None), parameters(changed)) == broken


def test_a_lost_flag_or_choice_and_a_new_demand_are_breaks():
    before = {"--a": ["required", "choice x"], "--b": []}
    assert command_breaks(before, {"--a": ["choice x", "choice y"], "--b": [], "--c": []}) == []
    after = {"--a": ["required"], "--c": ["required"]}
    assert command_breaks(before, after) == ["--a: choice x", "--b: exists", "--c: required"]
