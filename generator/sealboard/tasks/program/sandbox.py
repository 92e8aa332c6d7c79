"""Running a command in bubblewrap, under limits on time, memory and output."""

import os
import shutil
import signal
import subprocess
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from sealboard.errors import Problem, SealboardError
from sealboard.reading.source import MIB

MOST_PRINTED = 32 * MIB
MOST_WRITTEN = 1024 * MIB
MOST_FILES = 10_000
MOST_PROCESSES = 256

# Not all of /usr and /etc: a container keeps its project in /usr/src, and /etc holds secrets.
_SYSTEM = (
    *("bin", "sbin", "lib*", "usr/bin", "usr/sbin", "usr/lib*", "usr/share", "usr/include"),
    *("usr/local/bin", "usr/local/lib*", "usr/local/share", "usr/local/include"),
    *("etc/alternatives", "etc/ld.so.*", "etc/fonts", "etc/java*", "etc/perl", "etc/R"),
)
_ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
_POLL_SECONDS = 0.1


class SetupError(SealboardError):
    """A program cannot be started here, whatever the run. The message is safe to publish."""


@dataclass(frozen=True)
class Finished:
    """How a command ended. `excess` names the limit that it went over, if any."""

    status: int
    stdout: bytes
    stderr: bytes
    excess: str


def unavailable() -> str:
    """Return why there is no sandbox on this machine, or nothing if there is one."""
    bwrap = shutil.which("bwrap")
    if not bwrap:
        return "bubblewrap is not installed"
    return "" if _starts(bwrap) else "bubblewrap may not make namespaces on this system"


@cache
def _starts(bwrap: str) -> bool:
    command = [bwrap, *_arguments((), {}), "/bin/sh", "-c", ""]
    return subprocess.run(command, env={}, capture_output=True, check=False).returncode == 0


def require(*, consent: bool) -> bool:
    """Return whether there is a sandbox. With none, go on only with consent, and in no workflow."""
    if not (reason := unavailable()):
        return True
    if os.environ.get("GITHUB_ACTIONS") == "true":
        remedy = "Run `sealboard upgrade` and push: the workflows then install it."
    elif consent:
        return False
    else:
        remedy = (
            "On Linux, install bubblewrap. Or read the program, and let it run with all your "
            "rights by adding --trust-task."
        )
    what = f"the scoring program has no sandbox, as {reason}"
    raise SetupError(Problem(what, remedy, code="no-sandbox"))


def confined(
    command: Sequence[str],
    *,
    readable: Iterable[Path],
    writable: Mapping[str, Path],
    folder: str,
    network: bool = False,
) -> list[str]:
    """Return a command that sees the system's programs and these paths, and nothing else.

    `readable` paths keep their places, and `writable` ones get the places that are their keys.
    """
    shared = ["--share-net"] if network else []
    bwrap = shutil.which("bwrap") or "bwrap"
    return [bwrap, *_arguments(readable, writable), *shared, "--chdir", folder, "--", *command]


def _arguments(readable: Iterable[Path], writable: Mapping[str, Path]) -> list[str]:
    arguments = [*_ISOLATION, "--proc", "/proc", "--dev", "/dev"]
    for place, path in writable.items():
        arguments += ["--bind", str(path), place]
    system = [path for pattern in _SYSTEM for path in sorted(Path("/").glob(pattern))]
    for path in dict.fromkeys([*system, *readable]):
        arguments += ["--ro-bind-try", str(path), str(path)]
    # These two are held in memory, where what is written to them would not be counted.
    return [*arguments, "--remount-ro", "/dev", "--remount-ro", "/"]


def supervise(
    command: Sequence[str],
    variables: Mapping[str, str],
    scratch: Path,
    *,
    folder: Path,
    seconds: float,
    memory_mib: int,
) -> Finished:
    """Run a command that writes only in `scratch`, and stop it if it goes over a limit.

    bubblewrap itself gets only `variables` too, since the command can read those of process 1.
    """
    streams = scratch / "stdout", scratch / "stderr"
    with streams[0].open("wb") as stdout, streams[1].open("wb") as stderr:
        watch = _Watch(scratch, streams, seconds, memory_mib)
        process = subprocess.Popen(
            command,
            env=dict(variables),
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
        try:
            excess = ""
            while not excess and process.returncode is None:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
                excess = watch.excess(process)
        finally:
            if os.name == "posix":
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.wait()
    return Finished(process.returncode, _start(streams[0]), _start(streams[1]), excess)


class _Watch:
    """What a command has used since this was made."""

    def __init__(
        self, scratch: Path, streams: Sequence[Path], seconds: float, memory_mib: int
    ) -> None:
        self._scratch, self._streams = scratch, streams
        self._seconds, self._memory_mib = seconds, memory_mib
        self._files, self._bytes = _disk_use(scratch)
        self._began = time.monotonic()

    def excess(self, process: "subprocess.Popen[bytes]") -> str:
        if sum(stream.stat().st_size for stream in self._streams) > MOST_PRINTED:
            return f"printed more than {MOST_PRINTED // MIB} MiB"
        files, size = _disk_use(self._scratch)
        if files - self._files > MOST_FILES or size - self._bytes > MOST_WRITTEN:
            return f"wrote more than {MOST_FILES:,} files or {MOST_WRITTEN // MIB:,} MiB"
        if process.returncode is not None:
            return ""
        if time.monotonic() - self._began > self._seconds:
            return f"took more than {self._seconds:g} s"
        memory = _memory_use(process.pid)
        if len(memory) > MOST_PROCESSES:
            return f"started more than {MOST_PROCESSES} processes"
        if sum(memory) > self._memory_mib * MIB:
            return f"used more than {self._memory_mib:,} MiB of memory"
        return ""


def _memory_use(pid: int) -> list[int]:
    """Return the resident bytes of a process, and of each of its descendants."""
    import psutil

    used = []
    with suppress(psutil.Error):
        first = psutil.Process(pid)
        for process in (first, *first.children(recursive=True)):
            with suppress(psutil.Error):
                used.append(process.memory_info().rss)
    return used


def _disk_use(folder: Path) -> tuple[int, int]:
    """Return the number of entries under a folder, and their bytes. No link is followed."""
    count, size, waiting = 0, 0, [str(folder)]
    while waiting:
        with suppress(OSError), os.scandir(waiting.pop()) as entries:
            for entry in entries:
                count, size = count + 1, size + entry.stat(follow_symlinks=False).st_size
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
    return count, size


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MOST_PRINTED)
