"""A new board: its first files, and its key."""

import codecs
import json
import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import jinja2

from sealboard.board.benchmark_settings import BenchmarkSettings
from sealboard.board.home import home
from sealboard.board.keys import Key, key_text, new_key, save_key
from sealboard.board.records import RESULTS
from sealboard.board.reported import Reported
from sealboard.board.repository import Board
from sealboard.board.run import RunSettings
from sealboard.board.sealing import SUFFIX
from sealboard.board.settings import SettingsFile, make_settings
from sealboard.board.site import BOARD_FILE, BUILT_SITE, KEYS_FILE, BoardSettings, Holder, Keyring
from sealboard.board.storage import write_file
from sealboard.board.suite import SuiteSettings
from sealboard.board.team import TeamSettings
from sealboard.errors import fault
from sealboard.maintenance.changes import change_files

DEMO_KEY_FILE = "DEMO-KEY.txt"

_DEMO_WARNING = """DEMO KEY: PUBLIC ON PURPOSE. It protects nothing.
It opens the example board, so that anyone can score it. Before a real benchmark goes on this
board, run `sealboard keys rotate --new-key-file FILE` and delete this file."""

_SCHEMAS: dict[str, type[SettingsFile]] = {
    "board": BoardSettings,
    "benchmark": BenchmarkSettings,
    "suite": SuiteSettings,
    "reported": Reported,
    "team": TeamSettings,
    "run": RunSettings,
}

_GIT_LINES = {
    ".gitignore": [f"/{RESULTS}/", f"/{BUILT_SITE}/", ".draft-*", "__pycache__/"],
    # Digests are over exact bytes, so git must not change line ends.
    ".gitattributes": ["benchmarks/** -text", "submissions/** -text", "*.age binary"],
}


def default_key_file(root: Path) -> Path:
    """Return a free place for a new board's key, among the user's own files."""
    folder, name = home() / "keys", root.resolve().name
    names = (f"{name}.key" if number == 1 else f"{name}-{number}.key" for number in range(1, 9999))
    return next(folder / name for name in names if not (folder / name).exists())


def create_board(
    root: Path,
    settings: BoardSettings,
    *,
    holder: str,
    key_file: Path | None,
    extra: Mapping[str, bytes],
    populate: Callable[[Board], None] | None = None,
) -> Key:
    """Make a board at `root`, and its key. With no `key_file`, the key is a published demo key.

    The board is made aside first, so a failure leaves nothing. Files that exist are kept.
    """
    if (root / BOARD_FILE).exists() or (root / KEYS_FILE).exists():
        raise fault("there is a board here already", "Choose another folder.", file=root)
    if root.exists() and not root.is_dir():
        raise fault("this is a file, not a folder", "Choose another name.", file=root)
    key = new_key()
    first = make_settings(Holder, name=holder, key=key.public[0], demo=key_file is None)
    files = {
        BOARD_FILE: fill_template("board.yml.j2", settings=settings),
        KEYS_FILE: Keyring(holders=[first]).dump(),
        "README.md": fill_template("README.md.j2", settings=settings),
        **schema_files(),
        **extra,
    }
    if key_file:
        save_key(key, key_file, root)
    else:
        files[DEMO_KEY_FILE] = key_text(key, _DEMO_WARNING).encode()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            for name, data in files.items():
                write_file(Path(scratch, name), data)
            if populate:
                populate(Board(Path(scratch)))
            _move_in(Path(scratch), root)
    except BaseException:
        if key_file:
            key_file.unlink()
        raise
    return key


def schema_files() -> dict[str, bytes]:
    """Return the JSON Schemas that editors find through the first line of a board's files."""
    return {
        f".github/schemas/{name}.json": (
            json.dumps(model.model_json_schema(), indent=1) + "\n"
        ).encode()
        for name, model in _SCHEMAS.items()
    }


def fill_template(name: str, **values: object) -> bytes:
    """Return one of the text files that a board starts with."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("sealboard.maintenance"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.globals["quoted"] = partial(json.dumps, ensure_ascii=False)
    return templates.get_template(name).render(values).encode()


def _move_in(scratch: Path, root: Path) -> None:
    """Copy a finished board to `root`. `board.yml` and `keys.yml`, which mark it, go last."""
    names = [path.relative_to(scratch).as_posix() for path in scratch.rglob("*") if path.is_file()]
    files = {name: _with_lines(root / name, lines) for name, lines in _GIT_LINES.items()}
    for name in sorted(names, key=lambda name: (name in (KEYS_FILE, BOARD_FILE), name)):
        if not (root / name).exists():
            files[name] = (scratch / name).read_bytes()
        elif name == DEMO_KEY_FILE or name.endswith(SUFFIX):
            what = "this file is there already, and does not go with the new key"
            raise fault(what, "Remove it, or choose another folder.", file=root / name)
    change_files(root, files)


def _with_lines(path: Path, lines: Sequence[str]) -> bytes:
    """Return a git settings file with lines added, in UTF-8: git cannot read UTF-16."""
    data = path.read_bytes() if path.is_file() else b""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", errors="replace").encode()
    lacking = [line.encode() for line in lines if line.encode() not in data.splitlines()]
    return b"\n".join([*data.splitlines(), *lacking, b""])
