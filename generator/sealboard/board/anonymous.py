"""The details of an anonymous run, which are sealed into a value of its `run.yml`.

They are apart from the run's files, so that editing them makes no new run and costs no attempt.
"""

from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sealboard.board.benchmark import Benchmark
from sealboard.board.keys import Key
from sealboard.board.renames import team_names
from sealboard.board.run import IDENTIFYING, RUN_FILE, Run, RunSettings
from sealboard.board.sealing import Content, Label, decrypt, encrypt, recipients_of, seal, unseal
from sealboard.board.settings import dump_settings, parse_settings
from sealboard.errors import SealboardError, fault
from sealboard.reading.source import LIMITS, MIB

_FILE = "details.yml"
_BLOCK = 1024  # The size tells of the length of the names only in such steps.


@dataclass(frozen=True)
class OpenedDetails:
    """An anonymous run as it would be in public. `may_open` is consent to that at the reveal."""

    run: Run
    may_open: bool


def hide_details(
    benchmark: Benchmark, run: Run, holders: Sequence[str], readers: Sequence[str]
) -> Run:
    """Return a run as an anonymous one, with whatever names its makers sealed."""
    blank = {name: getattr(RunSettings(), name) for name in IDENTIFYING}
    hidden = RunSettings(**{name: getattr(run.settings, name) for name in IDENTIFYING})
    text = dump_settings(hidden, "")
    consent = "open" if benchmark.demands_anonymity else "keep sealed"
    content = Content({_FILE: text + b"\n" * (-len(text) % _BLOCK)}, {"on-reveal": consent})
    label = _label(run, run.team)
    sealed = seal(label, content, holders, readers=readers, compress=False)
    return _with(run, **blank, anonymous=True, sealed_details=b64encode(sealed).decode())


def open_details(benchmark: Benchmark, run: Run, key: Key) -> OpenedDetails:
    """Return a run with its sealed details in their places. No error quotes them."""
    file, found = f"{run.folder}/{RUN_FILE}", {}
    may_open = benchmark.settings.rules.anonymous
    if run.settings.sealed_details:
        label, *former = (_label(run, team) for team in team_names(benchmark, run.team))
        limits = replace(LIMITS, run_bytes=MIB)
        content = unseal(sealed_details(run), label, key, file=file, limits=limits, former=former)
        try:
            hidden = parse_settings(RunSettings, file, content.files[_FILE])
        except (SealboardError, KeyError):
            remedy = "Give them again with `sealboard submit --edit --anonymous`."
            raise fault("the sealed details are not valid", remedy, file=file) from None
        found = {name: getattr(hidden, name) for name in IDENTIFYING}
        may_open = content.notes.get("on-reveal") == "open"
    return OpenedDetails(_with(run, **found, anonymous=False, sealed_details=None), may_open)


def sealed_details(run: Run) -> bytes:
    """Return the age file that is in a run's `run.yml`."""
    return b64decode(run.settings.sealed_details or "")


def reseal_details(run: Run, holders: Sequence[str], key: Key) -> Run:
    """Return a run with its details sealed again to these holders, and to the same readers."""
    archive = decrypt(sealed_details(run), key, file=f"{run.folder}/{RUN_FILE}")
    sealed = encrypt(archive, recipients_of(archive, holders))
    return _with(run, sealed_details=b64encode(sealed).decode())


def _label(run: Run, team: str) -> Label:
    """Return a label with no benchmark, as a run has the same details in all parts of a suite."""
    return Label("details", "", team, run.name)


def _with(run: Run, **changes: object) -> Run:
    return replace(run, settings=run.settings.model_copy(update=changes))
