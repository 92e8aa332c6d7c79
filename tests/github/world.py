"""What the stand-in for GitHub holds: users, repositories, pull requests and a clock.

Tests act on it directly, as people would in a browser or with git.
"""

import itertools
import os
import subprocess
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

ROLES = ("none", "read", "write", "admin")
_GIT_NEEDS = ("GIT_", "PATH", "SYSTEMROOT")
WORKFLOW_PERMISSIONS = {
    "contents": "write",
    "pull_requests": "write",
    "statuses": "write",
    "actions": "read",
}


class Refusal(Exception):
    """Ends a request with an error status."""

    def __init__(self, status, message, headers=None):
        self.status, self.message, self.headers = status, message, headers or {}


@dataclass(eq=False)
class User:
    login: str
    id: int
    type: str = "User"
    token: str = ""


@dataclass(eq=False)
class Token:
    """A person's token has all their rights. A workflow's has `permissions` on one repository."""

    user: User
    repository: "Repository | None" = None
    permissions: dict | None = None
    hourly: int = 5000
    used: int = 0
    reset: datetime | None = None
    writes: list = field(default_factory=list)


@dataclass(eq=False)
class Comment:
    id: int
    pull: "Pull"
    user: User | None
    body: str
    created: datetime
    updated: datetime


@dataclass(eq=False)
class Pull:
    number: int
    repository: "Repository"
    user: User | None
    source: "Repository | None"
    branch: str
    base: str
    title: str
    body: str
    created: datetime
    updated: datetime
    draft: bool = False
    head: str = ""
    base_commit: str = ""
    closed: datetime | None = None
    merge_commit: str | None = None

    @property
    def comments(self):
        return [comment for comment in self.repository.comments if comment.pull is self]

    @property
    def status(self):
        """The last commit status on the head, as it was posted."""
        return (self.repository.statuses.get(self.head) or [None])[-1]


class Repository:
    """A real bare repository. A fork shares its parent's objects, as on GitHub."""

    def __init__(self, world, owner, name, parent=None):
        self.world, self.owner, self.name, self.parent = world, owner, name, parent
        self.id = next(world.ids)
        self.folder = world.folder / f"{self.id}.git"
        self.default_branch = parent.default_branch if parent else "main"
        self.ready = world.now
        self.roles = {owner: "admin"}
        self.pulls, self.comments, self.workflow_runs, self.statuses = [], [], [], {}
        self.merge_methods = {"merge", "squash"}
        self.required_statuses = set()
        self.status_lag, self.status_times = timedelta(0), {}  # Merging sees a status this late.
        self.required_reviews = 0
        self.refused_pushes = {}  # By branch, a key of PUSH_REFUSALS.
        self.settings = {}  # For routes that other modules add.
        (self.folder / "refs").mkdir(parents=True)
        (self.folder / "HEAD").write_text(f"ref: refs/heads/{self.default_branch}\n", "utf-8")
        (self.folder / "config").write_text(
            "[core]\nbare = true\nfsync = none\n[pack]\nthreads = 1\n"
            "[receive]\nautogc = false\nhideRefs = refs/pull\n"
            "[uploadpack]\nallowAnySHA1InWant = true\nallowFilter = true\n",
            "utf-8",
        )
        if parent:
            (self.folder / "objects").symlink_to(parent.folder / "objects")
            self.set_ref(f"heads/{self.default_branch}", parent.head())
        else:
            (self.folder / "objects").mkdir()

    @property
    def full_name(self):
        return f"{self.owner.login}/{self.name}"

    @property
    def url(self):
        return f"{self.world.url}/{self.full_name}.git"

    def git(self, *arguments, data=b"", env=None, check=True):
        command = ["git", "--git-dir", self.folder, *arguments]
        environment = self.world.git_environment | (env or {})
        done = subprocess.run(command, input=data, capture_output=True, env=environment)
        assert not (check and done.returncode), done.stderr
        return done.stdout if not done.returncode else None

    def text(self, *arguments, **options):
        output = self.git(*arguments, **options)
        return None if output is None else output.decode().strip()

    def ref(self, name):
        path = self.folder / "refs" / name
        return path.read_text("utf-8").strip() if path.is_file() else None

    def head(self, branch=None):
        return self.ref(f"heads/{branch or self.default_branch}")

    def set_ref(self, name, commit):
        path = self.folder / "refs" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if commit:
            path.write_text(commit + "\n", "utf-8")
        else:
            path.unlink()

    def read(self, path, branch=None):
        """Return a file's bytes, or None."""
        return self.git("cat-file", "blob", f"{self.head(branch)}:{path}", check=False)

    def paths(self, branch=None):
        head = self.head(branch)
        return self.text("ls-tree", "-r", "--name-only", head).splitlines() if head else []

    def commit(self, files, branch=None, *, start=None, date=None):
        """Push a commit. A file is text, bytes, `(mode, content)`, or None to delete it."""
        branch = branch or self.default_branch
        parent = start or self.head(branch) or (self.parent or self).head()
        when = int((date or self.world.now).timestamp())
        script = [
            f"commit refs/heads/{branch}\nmark :1\n".encode(),
            f"committer Example <test@example.org> {when} +0000\ndata 6\nChange\n".encode(),
            f"from {parent}\n".encode() if parent else b"",
        ]
        for path, file in files.items():
            mode, content = file if isinstance(file, tuple) else ("100644", file)
            name = '"' + "".join(f"\\{byte:03o}" for byte in path.encode()) + '"'
            data = content.encode() if isinstance(content, str) else content
            if data is None:
                script.append(f"D {name}\n".encode())
            elif mode == "160000":
                script.append(f"M {mode} {content} {name}\n".encode())
            else:
                script.append(f"M {mode} inline {name}\ndata {len(data)}\n".encode() + data + b"\n")
        self.git("fast-import", "--quiet", "--force", data=b"".join(script))
        self.world.notice_pushes()
        return self.head(branch)

    def commit_folder(self, folder, branch=None):
        """Push a board's files, apart from what its main branch ignores."""
        names = (path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file())
        kept = [name for name in names if name.parts[0] not in (".git", "results", "_site")]
        return self.commit({name.as_posix(): (folder / name).read_bytes() for name in kept}, branch)

    def clone(self, folder, *options):
        """Check the repository out, with its address on the stand-in as `origin`."""
        source = self.folder.as_uri() if options else self.folder
        subprocess.run(["git", "clone", "-q", "--template=", *options, source, folder], check=True)
        subprocess.run(["git", "-C", folder, "remote", "set-url", "origin", self.url], check=True)
        return folder

    def clone_sparsely(self, folder, patterns):
        """Check the repository out with no other blobs than these, as actions/checkout does."""
        options = "-q", "--template=", "--no-checkout", "--filter=blob:none"
        settings = "--config=core.sparseCheckout=true", "--config=gc.auto=0"
        subprocess.run(["git", "clone", *options, *settings, self.url, folder], check=True)
        (folder / ".git/info").mkdir()
        (folder / ".git/info/sparse-checkout").write_text(patterns, "utf-8")
        subprocess.run(["git", "-C", folder, "checkout", "-q", "--force"], check=True)
        return folder

    def make_commit(self, tree, parents, message):
        date = {f"GIT_{who}_DATE": self.world.now.isoformat() for who in ("AUTHOR", "COMMITTER")}
        options = [word for parent in parents for word in ("-p", parent)]
        return self.text("commit-tree", tree, *options, data=message.encode(), env=date)


class World:
    def __init__(self, folder):
        self.folder = folder
        self.url = ""
        self.git_environment = {k: v for k, v in os.environ.items() if k.startswith(_GIT_NEEDS)}
        self.now = datetime(2031, 3, 10, 9, tzinfo=UTC)
        self.ids = itertools.count(1001)
        self.users, self.repositories, self.tokens = [], [], {}
        self.bot = User("github-actions[bot]", 41898282, "Bot")
        self.fork_seconds = 0
        self.runs_check = True
        self.sunset = None  # When the API version that sealboard asks for ends.

    def advance(self, seconds=0, **span):
        self.now += timedelta(seconds=seconds, **span)

    def user(self, login):
        """Return the account that has this login now, making it if there is none."""
        if not (user := self.find_user(login)):
            self.users.append(user := User(login, next(self.ids)))
            user.token = self._issue(Token(user))
        return user

    def find_user(self, login):
        return next((user for user in self.users if user.login.lower() == login.lower()), None)

    def delete_user(self, user):
        """Delete an account and its forks. Its pull requests and comments stay, with no author."""
        self.users.remove(user)
        del self.tokens[user.token]
        self.repositories = [found for found in self.repositories if found.owner is not user]
        for repository in self.repositories:
            for pull in repository.pulls:
                pull.source = pull.source if pull.source in self.repositories else None
            for item in (*repository.pulls, *repository.comments):
                item.user = None if item.user is user else item.user

    def workflow_token(self, repository, **permissions):
        """Return a `GITHUB_TOKEN`, by default with the permissions that Sync needs."""
        return self._issue(Token(self.bot, repository, permissions or WORKFLOW_PERMISSIONS, 1000))

    def repository(self, full_name):
        """Return a repository, making it and its owner if need be."""
        if not (found := self.find_repository(full_name)):
            owner, name = full_name.split("/")
            self.repositories.append(found := Repository(self, self.user(owner), name))
        return found

    def find_repository(self, full_name):
        wanted = full_name.lower()
        return next((r for r in self.repositories if r.full_name.lower() == wanted), None)

    def fork(self, parent, user):
        for found in self.repositories:
            if found.parent is parent and found.owner is user:
                return found
        taken = self.find_repository(f"{user.login}/{parent.name}")
        fork = Repository(self, user, parent.name + ("-1" if taken else ""), parent)
        fork.ready += timedelta(seconds=self.fork_seconds)
        self.repositories.append(fork)
        return fork

    def open_pull(self, repository, user, source, branch, *, title="A run", body="", **options):
        number, base = len(repository.pulls) + 1, options.pop("base", repository.default_branch)
        now = self.now
        pull = Pull(
            number, repository, user, source, branch, base, title, body, now, now, **options
        )
        repository.pulls.append(pull)
        self.notice_pushes()
        return pull

    def propose(self, repository, user, files, *, start=None, date=None, **options):
        """Fork, commit on a new branch and open its pull request."""
        source = repository if user is repository.owner else self.fork(repository, user)
        branch = f"change-{next(self.ids)}"
        source.commit(files, branch, start=start or repository.head(), date=date)
        return self.open_pull(repository, user, source, branch, **options)

    def comment(self, pull, user, body):
        comment = Comment(next(self.ids), pull, user, body, self.now, self.now)
        pull.repository.comments.append(comment)
        pull.updated = self.now
        return comment

    def close(self, pull):
        pull.closed = pull.updated = self.now

    def reopen(self, pull):
        pull.closed, pull.updated = None, self.now
        self.notice_pushes()

    def merge(self, pull, method="merge", message="Merge"):
        repository = pull.repository
        base = repository.head(pull.base)
        tree = repository.text("merge-tree", "--write-tree", base, pull.head, check=False)
        if pull.closed or pull.draft or not tree:
            raise Refusal(405, "Pull Request is not mergeable")
        parents = [base, pull.head] if method == "merge" else [base]
        pull.merge_commit = repository.make_commit(tree, parents, message)
        repository.set_ref(f"heads/{pull.base}", pull.merge_commit)
        self.close(pull)

    def notice_pushes(self):
        """Move each open pull request to its branch's head, and start a Check for it."""
        for repository in self.repositories:
            for pull in repository.pulls:
                head = not pull.closed and pull.source and pull.source.head(pull.branch)
                if head and head != pull.head:
                    pull.head, pull.updated = head, self.now
                    pull.base_commit = repository.head(pull.base)
                    repository.set_ref(f"pull/{pull.number}/head", head)
                    if self.runs_check:
                        repository.workflow_runs.append((next(self.ids), pull, head, self.now))

    def _issue(self, token):
        text = f"example-token-{next(self.ids)}"
        self.tokens[text] = token
        return text
