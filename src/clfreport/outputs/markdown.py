"""Markdown as Jupyter shows it, with nothing left in it that can run or load."""

import base64
import mimetypes
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import mistune
import nh3
from markupsafe import escape
lazy from latex2mathml.converter import convert

from clfreport.outputs.html import Fragment, note

type FindImage = Callable[[str], str | None]
MATHML = (
    "math mi mn mo mrow mfrac msqrt mroot msub msup msubsup mtext mover munder munderover mspace mstyle mtable mtr mtd"
)
ATTRIBUTES = nh3.ALLOWED_ATTRIBUTES | {"math": {"display"}, "mo": {"stretchy"}, "mspace": {"width"}}
ALERTS = {"alert", "alert-info", "alert-success", "alert-warning", "alert-danger"}
WITHOUT_SOURCE = r'<img(?: (?!src=)\w+="[^"]*")*>'
# In "from $5 to $10" there is no formula: its end would follow a space, and a digit would follow it.
FORMULA = (
    r"\$\$(?P<apart>[\s\S]+?)\$\$|(?P<block>\\begin\{(?P<environment>[a-z*]+)\}[\s\S]+?\\end\{(?P=environment)\})"
    r"|\$(?P<within>[^\s$](?:[^$]*?[^\s$\\])?)\$(?!\d)"
)


def _formula(_: object, found: re.Match[str], state: Any) -> int:
    state.append_token({"type": "formula", "raw": found[0], "attrs": {"is_inline": bool(found["within"])}})
    return found.end()


def _typeset(_: object, written: str, is_inline: bool) -> str:
    with suppress(Exception):  # its errors have no common base
        return convert(written.strip("$"), display="inline" if is_inline else "block")
    return str(escape(written))


@cache
def _parser(escapes_html: bool) -> Any:
    parser: Any = mistune.create_markdown(escape=escapes_html, plugins=["table", "strikethrough", "url"])
    parser.inline.register("formula", FORMULA, _formula, before="escape")
    parser.renderer.register("formula", _typeset)
    return parser


def _embedded(find_image: FindImage, tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src":
        return value if value.startswith("data:image/") else find_image(unquote(value))
    return value if attribute != "href" or value.startswith(("https://", "http://", "mailto:", "#")) else None


def _clean(html: str, find_image: FindImage) -> Fragment:
    safe = nh3.clean(
        html,
        tags=nh3.ALLOWED_TAGS | set(MATHML.split()),
        attributes=ATTRIBUTES,
        allowed_classes={"div": ALERTS},
        url_schemes={"data", "attachment", "http", "https", "mailto"},
        attribute_filter=partial(_embedded, find_image),
    )
    return note(re.sub(WITHOUT_SOURCE, "<i>[An image is missing: only local ones can be included]</i>", safe))


def from_cell(text: str, find_image: FindImage) -> Fragment:
    """Its author typed it, so HTML in it is markup. Comments are dropped."""
    return _clean(_parser(False)(text), find_image)


def from_text(text: str) -> Fragment:
    """Code may have put data in it, so HTML in it is text, and it names no file."""
    return _clean(_parser(True)(text), lambda _: None)


def read_image(name: str, folders: Sequence[Path]) -> str | None:
    """A local image as a data address."""
    kind = mimetypes.guess_type(name)[0] or ""
    for folder in folders if kind.startswith("image/") else ():
        with suppress(OSError, ValueError):
            return f"data:{kind};base64,{base64.b64encode((folder / name).read_bytes()).decode()}"
    return None
