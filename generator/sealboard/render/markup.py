"""Markdown and LaTeX to HTML that runs nothing and loads nothing from another host."""

import html
import re
from collections.abc import Callable, Sequence
from functools import cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.gfm import gfm_plugin

from sealboard.board.storage import sha256

Resolve = Callable[[str, bool], str | None]
"""From a relative address, and whether it is an image's, to where it is on the site, if at all."""

_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_THEME_IDS = frozenset({"main", "references", "scorer", "downloads", "key-holders", "benchmarks"})
_UNSAFE_IN_MATH = ("href", "style", "class", "xmlns", "src", "id")


def markdown(
    text: str,
    level: int = 2,
    resolve: Resolve = lambda address, image: None,
    *,
    anchors: bool = False,
) -> Markup:
    """Return Markdown as GitHub shows it, with headings from `level` down. Raw HTML stays text."""
    parser = _parser()
    # Several texts without anchors can share a page, so their footnotes need ids of their own.
    environment = {} if anchors else {"docId": sha256(text)[:6]}
    tokens = parser.parse(text, environment)
    _arrange_headings(tokens, level, anchors)
    for token in tokens:
        _escape_html(token)
        _typeset(token)
        if token.children:
            _relink(token.children, resolve)
    page = parser.renderer.render(tokens, parser.options, environment)
    page = page.replace("<table>", '<div class="scroll" tabindex="0"><table>')
    return Markup(page.replace("</table>", "</table></div>"))


def split_title(text: str) -> tuple[str, str]:
    """Return the `# Title` that opens a Markdown text, if one does, and the rest."""
    found = re.match(r"\s*(?:<!--.*?-->\s*)*# +([^\n]+?)[ #]*(\n|$)", text, re.DOTALL)
    return (found[1], text[found.end() :]) if found else ("", text)


def mathml(latex: str, display: str = "block") -> Markup:
    """Return a formula as MathML, or as its source if it cannot be converted."""
    try:
        return Markup(_serialise(convert_to_element(latex, display=display)))
    except Exception:  # The converter's exceptions have no common base.
        return Markup("<code>{}</code>").format(latex)


@cache
def _parser() -> MarkdownIt:
    # HTML is parsed only so that comments can be dropped. `_escape_html` makes the rest text.
    parser = MarkdownIt("js-default", {"html": True}).use(gfm_plugin)
    # As on GitHub, "$5 and $10" is no formula.
    strict = dict.fromkeys(("allow_labels", "allow_space", "allow_digits"), False)
    return parser.use(dollarmath_plugin, **strict, allow_blank_lines=False, double_inline=True)


def _typeset(token: Token) -> None:
    """Turn a formula into MathML. GitHub also takes $`x`$, and a fenced block of `math`."""
    if token.type == "math_inline":
        formula = mathml(token.content.removeprefix("`").removesuffix("`"), "inline")
    elif token.type.startswith("math_") or (token.type, token.info.strip()) == ("fence", "math"):
        formula = mathml(token.content.strip())
    else:
        return
    token.type, token.content = "html_inline", str(formula)


def _escape_html(token: Token) -> None:
    if token.type in ("html_block", "html_inline"):
        shown = html.escape(_COMMENT.sub("", token.content).strip())
        token.content = f"<p>{shown}</p>\n" if shown and token.block else shown


def _arrange_headings(tokens: Sequence[Token], level: int, anchors: bool) -> None:
    """Renumber headings so that no level is skipped, and name them as GitHub does."""
    above: list[str] = []
    taken = set(_THEME_IDS)
    for index, token in enumerate(tokens):
        if token.type != "heading_open":
            continue
        above = [*(tag for tag in above if tag < token.tag), token.tag]
        token.tag = tokens[index + 2].tag = f"h{min(level + len(above) - 1, 6)}"
        name = re.sub(r"[^\w -]", "", tokens[index + 1].content.lower()).replace(" ", "-")
        if anchors and name and name not in taken:
            token.attrs["id"] = name
            taken.add(name)


def _relink(tokens: Sequence[Token], resolve: Resolve) -> None:
    """Rewrite links for the site. A dead link becomes text, and a remote image becomes a link."""
    opening = None
    for token in tokens:
        _escape_html(token)
        _typeset(token)
        if token.type == "link_open":
            opening = token
            target = _target(str(token.attrs["href"]), resolve)
            token.tag, token.attrs = ("a", {"href": target}) if target else ("span", {})
        elif token.type == "link_close" and opening:
            token.tag, opening = opening.tag, None
        elif token.type == "image":
            _place_image(token, resolve, linked=opening is not None)


def _place_image(token: Token, resolve: Resolve, *, linked: bool) -> None:
    address = str(token.attrs["src"])
    if _is_relative(address) and (source := resolve(address, True)):
        token.attrs["src"] = source
        return
    text, target = token.content or "Image", None if linked else _target(address, resolve)
    shown = Markup('<a href="{}">{}</a>').format(target, text) if target else html.escape(text)
    token.type, token.content = "html_inline", str(shown)


def _target(address: str, resolve: Resolve) -> str | None:
    if address.lower().startswith(("https://", "http://", "mailto:", "#")):
        return address
    return resolve(address, False) if _is_relative(address) else None


def _is_relative(address: str) -> bool:
    return not address.startswith("//") and ":" not in address.partition("/")[0] and bool(address)


def _serialise(element: Element) -> str:
    """Write an element with its text escaped: the converter's own writer lets markup through."""
    attributes = "".join(
        f' {name}="{html.escape(html.unescape(value))}"'
        for name, value in element.attrib.items()
        if name not in _UNSAFE_IN_MATH
    )
    inside = html.escape(html.unescape(element.text or "")) + "".join(map(_serialise, element))
    return f"<{element.tag}{attributes}>{inside}</{element.tag}>"
