"""Small campaigns. Their judges are simulated."""

from datetime import UTC, datetime, timedelta

from sealboard.board.keys import key_text, load_key, new_key
from sealboard.board.references import open_references
from sealboard.judging.client.config import judge_folder
from sealboard.judging.client.workspace import open_workspace
from sealboard.judging.pool import update_pool
from tests.boards import Sandbox

QUERIES = {"q1": "tides and the moon", "q2": "baking rye bread", "q3": "repairing a bicycle"}
IDS = {"red": 101, "blue": 201, "green": 301}
# A document's id says its true grade.
RUNS = {
    "red": {query: [f"{query}-two", f"{query}-one", f"{query}-deep"] for query in QUERIES},
    "blue": {query: [f"{query}-zero", f"{query}-two", f"{query}-deep"] for query in QUERIES},
}

DEMO_REFERENCES = {
    "consensus": [f"{when}-news 00000{n}" for when in ("evening", "morning") for n in (1, 2, 3, 4)],
    "reference": [
        "evening-news 000001 example_red",
        "evening-news 000002 example_gold",
        "evening-news 000003 example_blue",
        "morning-news 000001 example_red",
        "morning-news 000002 example_blue",
        "morning-news 000003 example_blue",
        "morning-news 000004 ?unknown?",
    ],
    "evidence": [
        "evening-news 000002 example_gold image",
        "evening-news 000003 example_blue image",
        "morning-news 000001 example_red image",
        "morning-news 000003 example_blue image",
    ],
}


def true_grade(assignment):
    return {"zero": "0", "one": "1", "two": "2", "late": "1"}[assignment.key[1].split("-")[1]]


def references(board, slug, key):
    """Return the lines of each role of each split."""
    benchmark = board.benchmark(slug)
    return {
        split.kind: {
            role: file.data.decode().splitlines()
            for role, file in open_references(
                benchmark, split.kind, split.reference, key
            ).files.items()
        }
        for split in benchmark.scored_splits
    }


def together(made, role):
    """Return a role's lines in all splits, each once."""
    return sorted({line for files in made.values() for line in files[role]})


class Search(Sandbox):
    """A ranking benchmark `search` with no references, pooled to depth 2, made by the commands."""

    @classmethod
    def make(cls, folder, teams=IDS, runs=RUNS, **judging):
        box = cls.empty(folder)
        queries = box.file("queries.txt", "\n".join(QUERIES))
        box.run("benchmark", "add", "search", "--task", "ranking", "--public", f"queries={queries}")
        box.judging(**judging)
        for team in teams:
            box.join(team)
        for team, run in runs.items():
            box.submit(team, "first", run, slug="search")
        return box

    def judging(self, **settings):
        self.configure({"judging": {"depth": 2, **settings}}, "search")

    def join(self, team, *flags, public=None):
        key = new_key()
        self.file(f"{team}.key", key_text(key, "A judge's key."))
        member = "--member", f"{team}-one:{IDS.get(team, 999)}"
        self.run(
            "team", "add", team, *member, "--judge", f"{team}-one={public or key.public[0]}", *flags
        )

    def media(self):
        folder = self.outside / "media"
        folder.mkdir(exist_ok=True)
        documents = {
            f"{q}-{kind}": text for q, text in QUERIES.items() for kind in ("zero", "one", "two")
        }
        for name, texts in (("queries", QUERIES), ("documents", documents)):
            lines = (f"{key}\t<b>On</b> {text}\n" for key, text in texts.items())
            (folder / f"{name}.tsv").write_text("".join(lines), "utf-8")
        return folder

    def pool(self, hours=0, **options):
        now = datetime.now(UTC) + timedelta(hours=hours)
        return update_pool(self.board, "search", self.key, now=now, **options)

    def workspace(self, who):
        """Return the workspace of a team's judge. The organiser is `board`, who holds its key."""
        return open_workspace(
            self.board, "search", load_key(self.outside / f"{who}.key"), judge_folder("search")
        )

    def items(self, who):
        return [item.assignment.key for item in self.workspace(who).packet.items]

    def answer(self, who, grade=true_grade, first=None):
        workspace = self.workspace(who)
        for item in workspace.packet.items[:first]:
            workspace.log.answer(item.assignment, {"grade": grade(item.assignment)}, 3)

    def change(self, who, key, grade):
        """Answer an item again, or withdraw the answer if the grade is None, and send that."""
        workspace = self.workspace(who)
        (item,) = (item for item in workspace.items if item.assignment.key == key)
        workspace.log.answer(item.assignment, grade and {"grade": grade}, 3)
        self.judge(who, "--send", "--local")

    def judge(self, who, *flags, status=0):
        key = "--key-file", self.outside / f"{who}.key"
        return self.run("judge", "search", *key, *flags, status=status)

    def work(self, *judges, **how):
        for who in judges:
            self.answer(who, **how)
            self.judge(who, "--send", "--local")

    def references(self):
        return references(self.board, "search", self.key)

    def counts(self, **options):
        return self.pool(**options).progress.queues[0]
