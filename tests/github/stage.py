"""A board on the stand-in for GitHub, with the people around it."""

import itertools
import json
import shutil
from functools import cache

import yaml

from sealboard.board.run import RunSettings
from sealboard.board.submission import prepare_run
from sealboard.github.workflows.generate import WORKFLOWS, workflow_files
from sealboard.reading.source import Source
from tests.boards import Sandbox, answers
from tests.leaks import leaks
from tests.support import sealboard


def team_text(*users, **more):
    return yaml.safe_dump({"members": [{"login": u.login, "id": u.id} for u in users], **more})


@cache
def workflow_patterns():
    """Return the sparse checkout that the generated Sync workflow asks for."""
    workflow = yaml.safe_load(workflow_files("sealboard", demo=False)[WORKFLOWS["Sync"]])
    return workflow["jobs"]["sync"]["steps"][0]["with"]["sparse-checkout"]


class Stage:
    """`box` holds the board's key and its first files. From then on, GitHub has the board."""

    def __init__(self, github, box, folder):
        self.github, self.box, self.folder = github, box, folder
        self.repository = github.repository(box.board.settings.repository)
        self.owner = self.repository.owner
        self.token = github.workflow_token(self.repository)
        self.checkout = None
        self.log = ""
        self._numbers = itertools.count()

    @classmethod
    def of_quiz(cls, github, quiz, folder):
        stage = cls(github, quiz, folder)
        stage.ada, stage.bob, stage.eve = (
            github.user(f"example-{n}") for n in ("ada", "bob", "eve")
        )
        teams = {"red": stage.ada, "blue": stage.bob}
        files = {f"submissions/{name}/team.yml": team_text(user) for name, user in teams.items()}
        stage.repository.commit(quiz.files() | files)
        return stage

    def configure(self, slug="quiz", **settings):
        """Set top-level keys of benchmark.yml on main."""
        path = f"benchmarks/{slug}/benchmark.yml"
        known = yaml.safe_load(self.repository.read(path))
        self.repository.commit({path: yaml.safe_dump(known | settings)})

    def rules(self, **rules):
        self.configure(rules={name.replace("_", "-"): value for name, value in rules.items()})

    def sealed(self, team="red", name="first", live=30, **details):
        """Return the files of a sealed run of the quiz with that many right answers."""
        files = [Source("run.json", json.dumps(answers(live, 13)).encode())]
        run, _ = prepare_run(self.box.board, "quiz", team, name, files, RunSettings(**details))
        return {f"{run.folder}/{name}": data for name, data in run.files().items()}

    def propose(self, user, files, **options):
        """Open a pull request by hand."""
        self.github.advance(5)
        return self.github.propose(self.repository, user, files, **options)

    def push(self, pull, files, **options):
        self.github.advance(5)
        pull.source.commit(files, pull.branch, **options)

    def say(self, user, pull, text):
        self.github.advance(5)
        return self.github.comment(pull, user, text)

    def submit(self, user, *arguments, status=0):
        """Run `sealboard submit` with no clone. An argument that is a dict is a run's file."""
        self.github.advance(5)
        for content in (argument for argument in arguments if isinstance(argument, dict)):
            (self.folder / "run.json").write_text(json.dumps(content), "utf-8")
        words = ["run.json" if isinstance(argument, dict) else argument for argument in arguments]
        return self.as_member(user, "submit", *words, status=status)

    def as_member(self, user, *words, status=0):
        """Run a participant's command with no clone, on a machine of their own."""
        home = str(self.key_file(user).parent)
        env = {"GH_TOKEN": user.token if user else None, "SEALBOARD_HOME": home, "HOME": home}
        where = "--repo", self.repository.full_name
        return sealboard(*words, *where, cwd=self.folder, env=env, status=status)

    def key_file(self, user):
        return self.folder / "homes" / (user.login if user else "nobody") / "member.key"

    def sync(self, *flags, status=0, fresh=False):
        """Run Sync in the last one's checkout, at first a full clone, or `fresh` as in Actions."""
        self.github.advance(5)
        folder = self.folder / f"clone-{next(self._numbers)}"
        if fresh:
            self.checkout = self.repository.clone_sparsely(folder, workflow_patterns())
        self.checkout = self.checkout or self.repository.clone(folder)
        output = self.folder / "output"
        output.write_bytes(b"")
        env = {
            "GH_TOKEN": self.token,
            "GITHUB_OUTPUT": str(output),
            "SEALBOARD_KEY": self.box.key_file.read_text("utf-8"),
        }
        self.github.calls.clear()
        result = sealboard("sync", *flags, cwd=self.checkout, env=env, status=status)
        self.log += result.output
        self.outputs = dict(line.split("=") for line in output.read_text("utf-8").splitlines())
        return result

    def published(self):
        """Return the board as Publish checks it out: main, with `results` inside."""
        root = self.folder / "published"
        shutil.rmtree(root, ignore_errors=True)
        self.repository.clone(root)
        self.repository.clone(root / "results", "--branch=results")
        return Sandbox(root, self.box.outside)

    def attempts(self, team="red", slug="quiz"):
        """Return a team's attempts as GitHub has them."""
        paths = self.repository.paths("results")
        own = [p for p in paths if p.startswith(f"{slug}/attempts/{team}/") and p.endswith(".json")]
        return [json.loads(self.repository.read(path, "results")) for path in own]

    def comment(self, pull):
        """Return the bot's one comment."""
        (comment,) = (comment for comment in pull.comments if comment.user is self.github.bot)
        return comment.body

    def writes(self):
        """Return what the last Sync wrote to GitHub."""
        return [call for call in self.github.calls if not call.startswith("GET ")]

    def leaks(self, *secrets):
        """Search the repository's objects, the comments, the statuses and the logs."""
        places = {
            "objects": self.repository.git("cat-file", "--batch-all-objects", "--batch"),
            "comments": "\n".join(comment.body for comment in self.repository.comments),
            "statuses": json.dumps(self.repository.statuses),
            "log": self.log,
        }
        key = self.box.key.secrets[0]
        return leaks([*secrets, key, self.token], places)
