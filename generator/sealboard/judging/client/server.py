"""The judging pages, served to this machine alone.

Every path starts with a secret token. A cookie would not do, as other ports would be sent it too.
No part of a request ever becomes a path: pages and videos are looked up by name.
"""

import hmac
import logging
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic import Field, JsonValue, ValidationError

from sealboard.errors import fault
from sealboard.judging.client.media import PLAYABLE
from sealboard.judging.client.page_data import PageData
from sealboard.judging.intake import read_answer
from sealboard.judging.items import Record
from sealboard.judging.schemes import find_scheme
from sealboard.reading.source import MIB

try:
    from flask import Blueprint, Flask, Response, abort, jsonify, request, send_file
    from waitress.server import create_server
except ImportError:
    raise fault(
        "the judging pages need Flask and waitress, which are not installed",
        "Install sealboard with its extra, as `sealboard[judge]`, or `pip install flask waitress`.",
    ) from None

_PAGES = {path.name: path for path in (Path(__file__).parent / "pages").iterdir()}
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_PIECE = 2 * MIB


class _PostedAnswer(Record):
    answer: dict[str, JsonValue]
    seconds: float = Field(ge=0)


def make_app(page_data: PageData, token: str) -> Flask:
    """Return the application, with every route under `/<token>/`."""
    app = Flask(__name__, static_folder=None)
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=MIB)

    @app.before_request
    def check_token() -> None:
        if not hmac.compare_digest(request.path.split("/")[1].encode(), token.encode()):
            abort(403, "Open the whole address that `sealboard judge` printed.")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(OSError)
    def explain(error: OSError) -> tuple[Response, int]:
        return jsonify(error=error.strerror), 500

    for routes in (_read_routes(page_data), _write_routes(page_data)):
        app.register_blueprint(routes, url_prefix=f"/{token}")
    return app


def _read_routes(page_data: PageData) -> Blueprint:
    """Return the routes that only read."""
    routes, videos = Blueprint("reading", __name__), page_data.videos

    @routes.get("/")
    @routes.get("/pages/<name>")
    def page(name: str = "index.html") -> Response:
        path = _PAGES.get(name) or abort(404)
        return send_file(path, _TYPES[path.suffix])

    @routes.get("/data")
    def items() -> Response:
        return jsonify(page_data.to_json())

    @routes.get("/video")
    def video() -> Response:
        path = videos.files.get(request.args["id"])
        if path is None or not path.is_file() or path.resolve() != path:
            abort(404)
        # A browser reads an open range only as it plays, and so would use up its few connections.
        if request.range and len(request.range.ranges) == 1:
            start, stop = request.range.ranges[0]
            if stop is None and start >= 0:
                request.environ["HTTP_RANGE"] = f"bytes={start}-{start + _PIECE - 1}"
        return send_file(path, PLAYABLE.get(path.suffix.lower(), "application/octet-stream"))

    @routes.get("/rate")
    def rate() -> Response:
        name = request.args["id"]
        return jsonify(videos.rate(name)) if name in videos.files else abort(404)

    return routes


def _write_routes(page_data: PageData) -> Blueprint:
    """Return the routes that save and undo answers."""
    routes, packet = Blueprint("writing", __name__), page_data.workspace.packet
    assignments = {item.assignment.ticket: item.assignment for item in packet.items}
    scheme, log = find_scheme(packet.task), page_data.workspace.log

    @routes.put("/answers/<ticket>")
    def save(ticket: str) -> tuple[Response, int]:
        assignment = assignments.get(ticket) or abort(404)
        try:
            given = _PostedAnswer.model_validate_json(request.get_data())
        except ValidationError:
            given = None
        if given is None or read_answer(scheme, assignment, given.answer) is None:
            return jsonify(error="This is not an answer to this item"), 400
        log.answer(assignment, given.answer, round(given.seconds, 2))
        return jsonify(), 200

    @routes.delete("/answers/<ticket>")
    def undo(ticket: str) -> Response:
        log.undo(ticket if ticket in assignments else abort(404))
        return jsonify()

    return routes


@contextmanager
def serving(page_data: PageData, port: int = 0) -> Iterator[str]:
    """Serve the pages on loopback while the block runs, and yield their address."""
    token = secrets.token_urlsafe(24)
    logging.getLogger("waitress").setLevel(logging.ERROR)
    channels: dict[int, Any] = {}
    try:
        server: Any = create_server(
            make_app(page_data, token), channels, host="127.0.0.1", port=port, threads=8
        )
    except OSError:
        raise fault(f"port {port} cannot be used", "Choose another, or leave --port out.") from None
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.effective_port}/{token}/"
    finally:
        server.task_dispatcher.shutdown()
        # The server's loop is not thread-safe, so it is asked to close its own sockets.
        # If it is awake already, it may close the very pipe that was to wake it.
        with suppress(OSError):
            server.trigger.pull_trigger(lambda: [each.close() for each in list(channels.values())])
        thread.join(5)
