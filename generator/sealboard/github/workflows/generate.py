"""The files that run a board on GitHub."""

from functools import cache

import jinja2

from sealboard.github.sparse import MAIN_PATTERNS
from sealboard.github.workflows.pin import FOLDER, Pin
from sealboard.maintenance.scaffold import DEMO_KEY_FILE
from sealboard.render import form

ENVIRONMENT = "sealboard"
"""The environment that holds the key."""

WORKFLOWS = {
    name: f".github/workflows/{name.lower()}.yml"
    for name in ("Check", "Sync", "Schedule", "Publish", "Rescore")
}
ORGANISERS_OWN = (".github/pull_request_template.md", f"{FOLDER}/requirements.txt")
"""Files that are written once, and are then the organiser's to edit."""

ACTIONS = {
    "checkout": ("3d3c42e5aac5ba805825da76410c181273ba90b1", "v7.0.1"),
    "setup-python": ("5fda3b95a4ea91299a34e894583c3862153e4b97", "v7.0.0"),
    "upload-artifact": ("bbbca2ddaa5d8feaa63e36b76fdaad77386f024f", "v7.0.0"),
    "download-artifact": ("3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c", "v8.0.1"),
    "upload-pages-artifact": ("fc324d3547104276b827a68afc52ff2a11cc49c9", "v5.0.0"),
}
UV = "0.13.15"
"""The uv that installs sealboard. It comes by pip, so that only GitHub's own actions are used."""


def github_files(pin: Pin, *, demo: bool) -> dict[str, bytes]:
    """Return the workflows and all that they read. A `demo` board needs no secret."""
    own = {path: _fill(path) for path in ORGANISERS_OWN}
    return {**workflow_files(pin.install, demo=demo), **own, **pin.files}


def workflow_files(install: str, *, demo: bool) -> dict[str, bytes]:
    """Return the workflows that install a pin."""
    values = {
        "actions": {
            name.replace("-", "_"): f"actions/{name}@{commit} # {tag}"
            for name, (commit, tag) in ACTIONS.items()
        },
        "daily": "53 4 * * *",
        "demo_key": DEMO_KEY_FILE if demo else None,
        "environment": ENVIRONMENT,
        "folder": FOLDER,
        "npm": {"install": form.INSTALL, "pins": form.PINS, "variable": form.VARIABLE},
        "pin": install,
        "sparse_patterns": MAIN_PATTERNS,
        "uv": UV,
    }
    return {path: _fill(path, **values) for path in WORKFLOWS.values()}


def _fill(path: str, **values: object) -> bytes:
    return _templates().get_template(f"{path.rpartition('/')[2]}.j2").render(values).encode()


@cache
def _templates() -> jinja2.Environment:
    """Return the templates. Their marks are angle brackets, as workflows use the braces."""
    return jinja2.Environment(
        loader=jinja2.PackageLoader("sealboard.github.workflows"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
    )
