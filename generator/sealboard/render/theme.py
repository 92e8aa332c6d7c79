"""Templates and assets. A board's own shadow the bundled ones of the same name."""

import re
import shlex
import traceback
from collections.abc import Mapping
from pathlib import Path, PurePath
from types import ModuleType
from typing import Any

import jinja2
from jinja2.compiler import CodeGenerator
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup, escape

from sealboard import words
from sealboard.board.storage import Folder, sha256
from sealboard.errors import SealboardError, fault
from sealboard.render import charts, citing, gaps, paths, wording
from sealboard.render.colour import accents
from sealboard.render.markup import markdown, mathml

BUNDLED = Path(__file__).parent / "theme"
TEMPLATES = "site/templates"

_FILTERS = {
    "address": citing.web_address,
    "agreement": wording.agreement,
    "bounds": wording.bounds,
    "capital": words.capital,
    "day": wording.day,
    "field": wording.field_text,
    "figure": wording.figure,
    "gist": wording.gist,
    "heading": wording.heading,
    "headline": gaps.headline,
    "in_order": charts.in_order,
    "leading_pairs": gaps.leading_pairs,
    "markdown": markdown,
    "mathml": mathml,
    "moment": wording.moment,
    "number": "{:,}".format,
    "ordinal": wording.ordinal,
    "plural": words.plural,
    "several": words.several,
    "shell": shlex.quote,
    "score": wording.score_text,
    "signed": wording.signed,
    "size": wording.size,
    "span": wording.span,
    "stamp": words.stamp,
}
_SPECIAL = re.compile("[&<>\"']").search
_CALLABLE_MODULES = (
    *("builtins", "datetime", "jinja2", "markupsafe"),
    *(
        f"sealboard.render.{name}"
        for name in ("catalogue", "paths", "scales", "splits", "suites", "unranked")
    ),
)


class _Compiler(CodeGenerator):
    """Escapes output as Jinja does, but without wrapping every value in a Markup object.

    That saves over a fifth of the time of a page. The hook is private to Jinja: if it goes, the
    templates fall back to Jinja's own escaping.
    """

    def _output_child_pre(self, node: Any, frame: Any, finalize: Any) -> None:
        if frame.eval_ctx.autoescape and not frame.eval_ctx.volatile:
            self.write("environment.escaped(")
        else:
            super()._output_child_pre(node, frame, finalize)


class _Environment(jinja2.Environment):
    code_generator_class = _Compiler

    @staticmethod
    def escaped(value: object) -> str:
        if type(value) is str and not _SPECIAL(value):
            return value
        if type(value) in (int, float):
            return str(value)
        return value if type(value) is Markup else escape(value)

    def make_globals(self, d: Any) -> Any:
        """Return a dict, not Jinja's ChainMap: each page copies it, and renders a fifth faster."""
        return {**self.globals, **(d or {})}


class _Sandbox(ImmutableSandboxedEnvironment):
    """Jinja's sandbox for a board's own templates, which run without consent and may only read."""

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        leads_out = isinstance(value, PurePath | ModuleType | type)
        return not leads_out and super().is_safe_attribute(obj, attr, value)

    def is_safe_callable(self, obj: Any) -> bool:
        owner = getattr(obj, "__self__", None)
        module = getattr(obj, "__module__", None) or type(owner).__module__
        return module.startswith(_CALLABLE_MODULES)


class Theme:
    """The look of the board at `root`. `shared` is given to every template."""

    def __init__(self, root: Path, shared: Mapping[str, object]) -> None:
        own = Folder(root, TEMPLATES)
        self._own = {name: own[name].decode("utf-8-sig", "replace") for name in own}
        bundled = jinja2.FileSystemLoader(BUNDLED / "templates")
        shadowing = jinja2.FunctionLoader(
            lambda name: (
                (self._own[name], f"{TEMPLATES}/{name}", None) if name in self._own else None
            )
        )
        loaders = [shadowing, bundled, jinja2.PrefixLoader({"default": bundled})]
        self._environment = (_Sandbox if self._own else _Environment)(
            loader=jinja2.ChoiceLoader(loaders),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._environment.filters.update(_FILTERS)
        self._environment.globals.update({"paths": paths, **shared})
        for random in ("lipsum", "random"):  # The same inputs must give the same bytes.
            self._environment.globals.pop(random, None)
            self._environment.filters.pop(random, None)

    def render(self, template: str, path: str, **context: object) -> str:
        """Return the page at a path of the site."""
        try:
            found = self._environment.get_template(template)
            return found.render(context, path=path, root=paths.root_from(path))
        except Exception as error:
            if not self._own or isinstance(error, SealboardError):
                raise
            raise self._template_error(error) from None

    def _template_error(self, error: Exception) -> SealboardError:
        """Return the error for a failed template, with its file and line if they are known."""
        name, line = None, None
        if isinstance(error, jinja2.TemplateSyntaxError):
            name, line = error.name, error.lineno
        for frame in traceback.extract_tb(error.__traceback__):
            if frame.filename.startswith(f"{TEMPLATES}/"):
                name, line = frame.filename.removeprefix(f"{TEMPLATES}/"), frame.lineno
        told = f"no template {error}" if isinstance(error, jinja2.TemplateNotFound) else str(error)
        if isinstance(error, jinja2.exceptions.SecurityError):
            told = "unsafe: a template may only read the site's data"
        if isinstance(error, RecursionError):
            told = "to extend the template that it shadows, write default/ before the name"
        return fault(
            "a template cannot be used",
            "Correct it, or remove it to get the bundled one back.",
            file=f"{TEMPLATES}/{name}" if name in self._own else TEMPLATES,
            line=line if name in self._own else None,
            examples=[told],
        )


def assets(own: Mapping[str, bytes], colour: str) -> dict[str, bytes]:
    """Return the files of `assets/` by name. The accent and `custom.css` end `site.css`."""
    sheets = Folder(BUNDLED, "styles")
    light, dark = accents(colour)
    files = {
        "site.css": b"\n".join(sheets.values()),
        **Folder(BUNDLED, "assets"),
    }
    # A checkout on Windows may have changed the line ends.
    files = {name: data.replace(b"\r\n", b"\n") for name, data in files.items()}
    files["icon.svg"] = files["icon.svg"].replace(b"currentColor", light.encode())
    files |= own
    files["site.css"] += f"\n:root {{ --accent: light-dark({light}, {dark}); }}\n".encode()
    files["site.css"] += files.pop("custom.css", b"")
    return files


def versioned(path: str, content: str | bytes) -> str:
    """Return an address that changes with the content, so that no cache mixes two builds."""
    return f"{path}?v={sha256(content)[:8]}"
