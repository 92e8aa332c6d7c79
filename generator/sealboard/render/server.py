"""A preview on this machine. The site is held in memory, and replaced when its sources change."""

import mimetypes
import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import Any
from urllib.parse import quote, unquote

from markupsafe import Markup

from sealboard.board.repository import Board
from sealboard.errors import SealboardError, describe_crash, fault
from sealboard.render.build import SOURCES, Site

_HOST = "127.0.0.1"
_TYPES = mimetypes.MimeTypes()  # Python's own table, which no system setting can spoil.
_BODY = re.compile(rb"<body[^>]*>")
_BANNER = Markup(
    '<div role="alert" style="padding:1rem;background:#7a1d14;color:#fff">'
    '<b>{}</b><div style="white-space:pre-wrap;overflow-wrap:anywhere">{}</div></div>'
)


class Preview:
    """The site of the board at `root`, served while it is used as a context manager."""

    def __init__(self, root: Path, port: int, *, trusted: bool = False) -> None:
        self.files: Mapping[str, bytes] = {}
        self.banner = b""
        """What each page is to open with, while the board has a fault."""
        self._root, self._trusted = root, trusted
        self._built_from: int | None = None
        self._was_whole = False
        try:
            self._server = ThreadingHTTPServer((_HOST, port), partial(_Handler, self))
        except OSError:
            remedy = "Give another with --port, or --port 0 for any free one."
            raise fault(f"port {port} is taken, or not ours to use", remedy) from None
        self.address = f"http://{_HOST}:{self._server.server_port}/"

    def __enter__(self) -> "Preview":
        Thread(target=self._server.serve_forever, args=(0.1,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    @property
    def outdated(self) -> bool:
        """Return whether a source has changed since the last build, good or bad."""
        return self._sources() != self._built_from

    def changes(self) -> Iterator[None]:
        """Yield, without end, each time that the site is found to be outdated."""
        while True:
            started = time.monotonic()
            outdated = self.outdated
            # Scanning a large board is slow, so it is polled less often.
            pause = max(0.3, 5 * (time.monotonic() - started))
            if outdated:
                yield
            time.sleep(pause)

    def build(self) -> Site:
        """Make the site again. If that fails, the last one stays, and its pages show the error.

        With no last site to keep, a benchmark that cannot be read is only left out.
        """
        self._built_from = self._sources()
        try:
            site = Site(Board(self._root, trusted=self._trusted))
            if self._was_whole:
                site.check_whole()
            self.files = dict(site.files())
        except Exception as error:  # A file can also vanish in the middle of a build.
            known = isinstance(error, SealboardError)
            failure = error if known else fault(f"unexpected {describe_crash(error)}", "")
            self._announce("The build failed. This is the last site that was built.", [failure])
            raise failure from None
        self._was_whole = self._was_whole or not site.catalogue.unavailable
        self._announce(f"Left out: {', '.join(site.left_out)}.", site.left_out and site.warnings)
        return site

    def _announce(self, title: str, faults: Sequence[object]) -> None:
        self.banner = _BANNER.format(title, "\n".join(map(str, faults))).encode() if faults else b""

    def _sources(self) -> int:
        return hash(tuple(_fingerprint(os.fspath(self._root / name)) for name in SOURCES))


def _fingerprint(folder: str) -> int:
    """Return a number that changes with any name, time or size in a folder."""
    found = []
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.startswith(".") or entry.name == "__pycache__":
                    continue
                if entry.is_dir(follow_symlinks=False):
                    found.append((entry.name, _fingerprint(entry.path), 0))
                else:
                    status = entry.stat(follow_symlinks=False)
                    found.append((entry.name, status.st_mtime_ns, status.st_size))
    except OSError:  # It is absent, or is being changed: the next poll will see it.
        return 0
    return hash(frozenset(found))


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, preview: Preview, *arguments: Any) -> None:
        self._files, self._banner = preview.files, preview.banner
        super().__init__(*arguments)

    def do_GET(self) -> None:
        self.wfile.write(self._respond())

    def do_HEAD(self) -> None:
        self._respond()

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the terminal for the builds' messages."""

    def _respond(self) -> bytes:
        # Any other host name is a DNS rebinding attempt.
        if self.headers.get("Host", "").partition(":")[0] not in (_HOST, "localhost"):
            return self._send_headers(
                HTTPStatus.FORBIDDEN, "refusal.txt", b"Use the address shown.\n"
            )
        address, mark, query = self.path.partition("?")
        path = unquote(address).lstrip("/")
        if not path or path.endswith("/"):
            path += "index.html"
        if path in self._files:
            return self._send_headers(HTTPStatus.OK, path, self._files[path])
        if f"{path}/index.html" in self._files:
            return self._send_headers(
                HTTPStatus.FOUND, path, b"", Location=f"/{quote(path)}/{mark}{query}"
            )
        return self._send_headers(
            HTTPStatus.NOT_FOUND, "404.html", self._files.get("404.html", b"")
        )

    def _send_headers(self, status: HTTPStatus, name: str, body: bytes, **headers: str) -> bytes:
        kind, packed = _TYPES.guess_type(name)
        kind = kind if kind and not packed else "application/octet-stream"
        if kind == "text/html" and body:
            at = found.end() if (found := _BODY.search(body)) else 0
            body = body[:at] + self._banner + body[at:]
        self.send_response(status)
        self.send_header("Content-Type", kind + "; charset=utf-8" * kind.startswith("text/"))
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        for header, value in headers.items():
            self.send_header(header, value)
        self.end_headers()
        return body
