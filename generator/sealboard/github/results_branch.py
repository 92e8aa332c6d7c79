"""The branch `results`, checked out in a board's `results/` folder."""

from pathlib import Path

from sealboard.board.records import RESULTS
from sealboard.board.storage import write_file
from sealboard.errors import SealboardError, fault
from sealboard.git import Finished, Git, GitError, failure
from sealboard.github.account import Account
from sealboard.github.sparse import RESULTS_PATTERNS, Index

_REF = f"refs/heads/{RESULTS}"


class Overtaken(SealboardError):
    """Somebody else pushed first. The checkout now holds their results: decide again."""


class PushError(SealboardError):
    """The push may have failed, so no score that it would have recorded may be shown."""


class ResultsBranch:
    """Keeps a folder equal to the branch on GitHub, and pushes what is written into it.

    A push is never forced or merged. It succeeds only if nothing was pushed since the folder was
    read, which is what keeps two racing decisions from both taking effect.
    """

    def __init__(self, folder: Path, account: Account, repository: str) -> None:
        self.folder = folder
        self.commit: str | None = None
        self._git = account.git(folder, account.board_url(folder.parent, repository))
        self.index = Index(self._git)

    def read(self) -> None:
        """Make the folder what GitHub has, dropping whatever was not pushed."""
        if not (self.folder / ".git").exists():
            self._start()
        self._check_out(self._fetch())

    def push(self, message: str) -> bool:
        """Push all that has changed in the folder, and return whether anything had."""
        try:
            return self._push(message)
        except GitError as error:
            raise PushError(*error.problems) from None

    def _push(self, message: str) -> bool:
        self._git.run("add", "--all", "--force", "--sparse")
        if not self._git.attempt("diff", "--cached", "--quiet", "--no-renames").returncode:
            return False
        self._git.run("commit", "--quiet", "--message", message)
        ours = self._git.run("rev-parse", "HEAD")
        pushed = self._git.attempt("push", "--quiet", self._git.url, f"HEAD:{_REF}")
        if pushed.returncode and (theirs := self._fetch_after(pushed)) != ours:
            overtaken = theirs != self.commit
            self._check_out(theirs)
            if not overtaken:
                raise failure(pushed)
            what = f"the branch `{RESULTS}` was changed by somebody else"
            raise Overtaken(*fault(what, "Run the command again.").problems)
        self.commit = ours
        return True

    def listing(self, *, without: str) -> str:
        """Return git's listing of the pushed commit's top level, `without` one folder."""
        lines = self._git.run("ls-tree", self.commit).splitlines() if self.commit else []
        return "\n".join(line for line in lines if not line.endswith(f"\t{without}"))

    def _start(self) -> None:
        """Make the folder a repository: a sparse, blobless one if main's checkout is sparse."""
        self.folder.mkdir(exist_ok=True)
        self._git.run("init", "--quiet", "--template=", f"--initial-branch={RESULTS}")
        self._git.run("remote", "add", "origin", self._git.url)
        if Git(self.folder.parent).setting("core.sparseCheckout") == "true":
            self._git.run("config", "remote.origin.promisor", "true")
            self._git.run("config", "remote.origin.partialCloneFilter", "blob:none")
            self._git.run("config", "core.sparseCheckout", "true")
            self._git.run("config", "core.sparseCheckoutCone", "false")
            patterns = "".join(f"{pattern}\n" for pattern in RESULTS_PATTERNS)
            write_file(self.folder / ".git/info/sparse-checkout", patterns.encode())

    def _fetch(self) -> str | None:
        """Fetch the branch and return its commit, or None if there is no such branch yet."""
        listed = self._git.run("ls-remote", self._git.url, _REF).splitlines()
        commit = next((line.split()[0] for line in listed if line.endswith(f"\t{_REF}")), None)
        if commit and not self._git.has(commit):
            first = not self._git.resolve("HEAD")
            self._git.fetch(commit, options=["--depth=1"] if first else [])
        return commit

    def _fetch_after(self, failed_push: Finished) -> str | None:
        """Return GitHub's commit, which is ours if only the reply to the push was lost."""
        try:
            return self._fetch()
        except GitError:
            raise failure(failed_push) from None

    def _check_out(self, commit: str | None) -> None:
        if commit:
            self._git.run("checkout", "--quiet", "--force", "-B", RESULTS, commit)
        else:
            self._git.run("symbolic-ref", "HEAD", _REF)
            self._git.run("update-ref", "-d", _REF)
            self._git.run("read-tree", "--empty")
        self._git.run("clean", "--quiet", "--force", "-dx")
        self.commit = commit
        self.index.reload()
