"""GitHub's OpenAPI description, against which the stand-in checks all its traffic."""

import json
import os
import re
from functools import cache

from jsonschema import Draft4Validator
from jsonschema.exceptions import best_match

from tests.support import ROOT

PACKAGE = ROOT / ".tools/node_modules/@octokit/openapi"
SOURCE = PACKAGE / "generated/api.github.com.json"
_PROSE = ("description", "example", "examples", "title", "summary")


def request_faults(route, query, body):
    """Return what the description has against a request."""
    if not (operation := _operation(route)):
        return []
    known = {p["name"]: p["schema"] for p in operation.get("parameters", []) if p["in"] == "query"}
    faults = [f"unknown parameter {name}" for name in query if name not in known]
    for name in query.keys() & known.keys():
        kind, text = known[name].get("type"), query[name]
        faults += _faults(known[name], json.loads(text) if kind in ("integer", "boolean") else text)
    if schema := _json_schema(operation.get("requestBody", {})):
        faults += _faults(schema, body)
        if "properties" in schema:
            faults += [f"unknown field {name}" for name in body if name not in schema["properties"]]
    return faults


def reply_faults(route, status, body):
    """Return what the description has against a reply. It leaves many refusals unlisted."""
    if not (operation := _operation(route)):
        return []
    if str(status) not in operation["responses"]:
        return [f"unknown status {status}"] if status < 400 else []
    if isinstance(body, list):
        return [
            fault for item in body for fault in _reply_faults(route, status, json.dumps([item]))
        ]
    return _reply_faults(route, status, json.dumps(body))


@cache
def _reply_faults(route, status, text):
    schema = _json_schema(_operation(route)["responses"][str(status)])
    return _faults(schema, json.loads(text)) if schema else []


def _faults(schema, value):
    error = best_match(Draft4Validator(schema).iter_errors(value))
    return [f"{error.json_path}: {error.message[:200]}"] if error else []


def _json_schema(part):
    return part.get("content", {}).get("application/json", {}).get("schema")


@cache
def _operation(route):
    """Return one operation in plain JSON Schema, or None without the description."""
    if not SOURCE.exists():
        return None
    version = json.loads((PACKAGE / "package.json").read_bytes())["version"]
    kept = (
        ROOT / ".tools/cache/openapi" / f"{version}-2026" / (re.sub(r"\W+", "-", route) + ".json")
    )
    if not kept.exists():
        verb, path = route.replace("...}", "}").split()
        kept.parent.mkdir(parents=True, exist_ok=True)
        partial = kept.with_suffix(f".{os.getpid()}")
        partial.write_text(json.dumps(_plain(_whole()["paths"][path][verb.lower()])), "utf-8")
        partial.replace(kept)
    return json.loads(kept.read_bytes())


@cache
def _whole():
    return json.loads(SOURCE.read_bytes())


def _plain(node, *, names=False):
    """Follow references, drop prose, and turn OpenAPI's `nullable` into JSON Schema."""
    if isinstance(node, list):
        return [_plain(item) for item in node]
    if not isinstance(node, dict):
        return node
    if names:
        return {name: _plain(value) for name, value in node.items()}
    if "merge_commit_sha" in node.get("properties", ()):  # API version 2026-03-10 drops it.
        node = node | {"required": [key for key in node["required"] if key != "merge_commit_sha"]}
    if "$ref" in node:
        _, _, kind, name = node["$ref"].split("/")
        return _plain(_whole()["components"][kind][name])
    plain = {k: _plain(v, names=k == "properties") for k, v in node.items() if k not in _PROSE}
    return {"anyOf": [{"type": "null"}, plain]} if plain.pop("nullable", False) else plain
