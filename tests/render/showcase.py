"""One board with every state that a page can be in, and with hostile text wherever text goes."""

from datetime import UTC, datetime, timedelta

import yaml

from sealboard.board.judging import Progress, QueueProgress, progress_file
from sealboard.board.run import RunSettings
from sealboard.board.submission import prepare_run, write_run
from sealboard.reading.source import Source
from sealboard.results.attempts import Attempt, History, Receipt
from tests.boards import FINAL, LIVE, Sandbox, answers

HOSTILE = '=cmd|"<script>alert(1)</script>" &amp; \\input{x} }%$ ]]> javascript:alert(1)'
LONG = "w" * 60
START = datetime(2026, 3, 1, tzinfo=UTC)
FIELDS = {
    "size": {"title": "Parameters (M)", "type": "number", "help": "How many weights."},
    "extra": {"title": "Extra data", "type": "flag"},
    "family": {"title": "Family"},
}
QUIZ = [  # Team, run, right answers of the 40 live and the 20 final questions, fields.
    ("red", "large", 38, 13, {"size": "700", "extra": "yes", "family": "tree"}),
    ("blue", "wide", 36, 17, {"size": "90", "extra": "no", "family": "net"}),
    ("red", "small", 24, 11, {"size": "8", "extra": "no", "family": "net"}),
    ("hostile", "run", 20, 7, {"family": HOSTILE}),
    (LONG, LONG, 16, 5, {}),
    ("blue", "chance", 10, 4, {}),
]


def add_run(box, slug, team, name, content, day=0, **details):
    """Put a run on the board with a date of its own, which `submit` cannot."""
    board, data = box.board, box.file("run", content).read_bytes()
    settings = RunSettings(submitted=START + timedelta(days=day), **details)
    run, _ = prepare_run(board, slug, team, name, [Source("run.txt", data)], settings)
    write_run(board, run)
    return run


def edit(path, **settings):
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_bytes()) | settings), "utf-8")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def make(folder):
    box = Sandbox.quiz(folder, "--title", "Quiz", "--summary", "Forty questions of four options.")
    for team, title in (("hostile", HOSTILE), (LONG, "W" * 60), ("idle", "Équipe idle")):
        box.run("team", "add", team, "--member", f"example:{len(team) + 1000}")
        details = {"title": title, "affiliation": title, "url": "https://example.org/?a='b'&c={d}"}
        edit(box.root / "submissions" / team / "team.yml", **details)
    for step in (_quiz, _others, _regression, _judged, _site):
        step(box)
    box.score()
    box.run("retire", "retired", "--early", key=True)
    add_run(box, "quiz", "blue", "late", answers(39), 200)
    return box


def _add(box, slug, *flags, final=False, **settings):
    references = ["--ref", f"reference={box.file('live.json', LIVE)}"]
    references += ["--ref", f"final:reference={box.file('final.json', FINAL)}"] * final
    box.run("benchmark", "add", slug, "--task", "multiple-choice", *references, *flags)
    box.configure(settings, slug)


def _quiz(box):
    rules = {"opens": "2026-01-01", "deadline": "2030-06-30", "attempts-total": 9}
    box.configure({"fields": FIELDS, "baselines": ["blue/chance"], "rules": rules})
    box.configure({"live-scores": None})  # For paired differences. The others keep their limits.
    _add(box, "retired", final=True, fields=FIELDS, baselines=["blue/chance"])
    for slug in ("quiz", "retired"):
        for index, (team, name, live, final, fields) in enumerate(QUIZ):
            details = {"description": f"The {name} system.", "primary": name == "small"}
            if team == "hostile":
                details = {"description": HOSTILE, "authors": [HOSTILE, "A and B"]}
                details |= {"paper": "https://example.org/'onclick='alert(1){}|"}
            content = answers(live, final)
            add_run(box, slug, team, name, content, 150 - 30 * index, fields=fields, **details)
    add_run(box, "quiz", "blue", "cheat", answers(40))
    box.run("disqualify", "quiz", "blue/cheat", "--reason", f"It used the answers. {HOSTILE}")
    corrected = box.file("live.json", dict(reversed(LIVE.items())))
    flags = "--ref", f"reference={corrected}", "--reason", "The questions were put in order."
    box.run("benchmark", "update", "quiz", *flags)

    run, history = box.board.run("quiz", "red", "large"), History(box.board.benchmark("quiz"))
    origin = {"pull_request": 17, "commit": "c0ffee" + "0" * 34, "time": START + timedelta(150)}
    Receipt(**origin, attempt=1).write(history.receipt_file(run))
    what = {"digest": run.digest, "fingerprint": "", "signature": "", "ladder": False}
    attempt = Attempt(
        number=1, previous=None, team="red", run="large", scores=None, **origin, **what
    )
    attempt.write(history.attempt_file("red", 1))


def _others(box):
    _add(box, "empty", "--title", "W" * 60, rules={"deadline": "2026-01-31"})
    _add(box, "single", rules={"opens": "2031-01-01", "required": ["description"]})
    add_run(box, "single", "red", "only", answers(30), description="Alone.")
    _add(box, "ladder", splits={"live": {"name": "public", "ladder": True}})
    for day, (team, name, right) in enumerate([("red", "step", 29), ("red", "hidden", 27)]):
        add_run(box, "ladder", team, name, answers(right), day)


def _regression(box):
    def table(header, value):
        return f"{header}\n" + "".join(f"r{n},{value(n)}\n" for n in range(36))

    reference = box.file("truth.csv", table("id,label,kind", lambda n: f"{n},kind {n % 12}"))
    items = box.file("items.csv", table("id,category", lambda n: f"kind {n % 12}"))
    flags = "--ref", f"open:reference={reference}", "--public", f"items={items}"
    box.run("benchmark", "add", "prices", "--task", "regression", *flags)
    runs = {
        "close": lambda n: n + n % 3,
        "fair": lambda n: n + 7 * n % 11,
        "constant": lambda n: 18,
        "wild": lambda n: -1e5 * n,
    }
    for day, (name, value) in enumerate(runs.items()):
        add_run(box, "prices", "blue", name, table("id,prediction", value), 9 - day)


def _judged(box):
    box.run("benchmark", "add", "judged", "--task", "person-discovery-2015", *_shots(box))
    judging = {"agreement": "Do **not** share.", "obtain": "Ask us.", "media": ["v1"]}
    box.configure({"judging": judging}, "judged")
    counts = {"waiting": 30, "open": 20, "stuck": 4, "settled": 1234, "undecidable": 1}
    how = {"judgments": 2600, "settled_by_two": 1100, "settled_by_organiser": 3}
    queues = (QueueProgress(name="labels", title="Labels", **counts, **how),)
    progress = Progress(updated=START, runs=2, judges=5, teams=2, queues=queues, method="By vote.")
    progress.write(progress_file(box.root / "results", "judged"))


def _shots(box):
    shots = box.file("shots.txt", "v1 000001 0.0 2.0 000000 000050\n")
    return "--public", f"shots={shots}"


def _site(box):
    site = box.root / "site"
    holder = yaml.safe_load((site / "keys.yml").read_bytes())["holders"][0]
    edit(site / "keys.yml", holders=[holder | {"name": "Example", "team": "red", "demo": True}])
    install = "sealboard @ git+https://example.org/sealboard@v1"
    edit(site / "board.yml", title="Showcase", colour="#ffd400", logo="logo.svg", install=install)
    write(
        site / "logo.svg",
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r="1" '
        'fill="#ffd400"/></svg>',
    )
    write(site / "index.md", "## News\n\nRead the [questions](pages/faq.md#why).\n")
    write(
        site / "pages/faq.md",
        "# Questions\n\n### Why\n\n<b>Raw</b> <!-- a note --> ![A dot](../logo.svg) "
        "![Elsewhere](https://example.org/a.png) [The quiz](../../benchmarks/quiz/README.md)\n\n"
        "| A | B |\n|---|--:|\n| 1 | 2 |\n",
    )
