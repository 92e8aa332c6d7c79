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

from sealboard.errors import SealboardError, fault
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
_WRONG_ADDRESS = (
    "This address is old or incomplete: `sealboard judge` makes a new one each time it starts. "
    "Close this tab, and open the whole address that it printed last. Your saved answers are there."
)


class _PostedAnswer(Record):
    """An answer, or None to withdraw. `replaces` is the time of the reply that the page knows."""

    answer: dict[str, JsonValue] | None
    seconds: float = Field(ge=0)
    replaces: int | None = None


def make_app(page_data: PageData, token: str) -> Flask:
    """Return the application, with every route under `/<token>/`."""
    app = Flask(__name__, static_folder=None)
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=MIB)

    @app.before_request
    def check_token() -> None:
        if not hmac.compare_digest(request.path.split("/")[1].encode(), token.encode()):
            abort(Response(_WRONG_ADDRESS, 403, mimetype="text/plain"))

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(OSError)
    def explain(error: OSError) -> tuple[Response, int]:
        return jsonify(error=error.strerror), 500

    @app.errorhandler(SealboardError)
    def refuse(error: SealboardError) -> tuple[Response, int]:
        return jsonify(error=str(error)), 500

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

    @routes.get("/answers")
    def answers() -> Response:
        return jsonify(page_data.saved(page_data.workspace.items))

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
    """Return the routes that save and send answers."""
    routes, workspace = Blueprint("writing", __name__), page_data.workspace
    items = {item.assignment.ticket: item for item in workspace.items}
    scheme, log, sending = find_scheme(workspace.packet.task), workspace.log, threading.Lock()

    @routes.put("/answers/<ticket>")
    def save(ticket: str) -> tuple[Response, int]:
        item = items.get(ticket) or abort(404)
        try:
            given = _PostedAnswer.model_validate_json(request.get_data())
            fits = given.answer is None or bool(read_answer(scheme, item.assignment, given.answer))
        except ValidationError:
            fits = False
        if not fits:
            return jsonify(error="This is not an answer to this item"), 400
        if workspace.packet.final and item.assignment.item in log.on_board:
            return jsonify(error="The references are final, so this answer stays"), 400
        with log.lock:
            log.refresh()
            if (last := log.reply_to(item.assignment)) and last.at != given.replaces:
                error = "This item was answered in another tab, and that answer is shown here"
                return jsonify(error=error, **page_data.saved(workspace.items)), 409
            # The monitor's times are for judging an item, which a quick correction is not.
            seconds = max(round(given.seconds, 2), last.seconds if last else 0)
            log.answer(item.assignment, given.answer, seconds, item.show)
            return jsonify(page_data.saved([item])), 200

    @routes.post("/send")
    def send() -> Response:
        with sending:
            return jsonify(done=page_data.send(), **page_data.saved([]))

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
