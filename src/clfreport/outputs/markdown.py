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

from clfreport.outputs.html import Fragment, note
from clfreport.outputs.maths import with_maths

type FindImage = Callable[[str], str | None]
MATH_TAGS = """math mi mn mo mrow mfrac msqrt mroot msub msup msubsup mtext mover munder munderover mspace mstyle
    mtable mtr mtd menclose mpadded mphantom mmultiscripts mprescripts"""
MATH_ATTRIBUTES = """display displaystyle scriptlevel mathvariant linethickness stretchy symmetric largeop movablelimits
    form lspace rspace minsize maxsize accent accentunder width height depth voffset notation columnspan style"""
MATH_STYLES = """color text-align justify-items width padding-left padding-right padding-top padding-bottom margin-left
    border-left border-right border-top border-bottom math-depth font-size"""  # none can name an address
ATTRIBUTES = nh3.ALLOWED_ATTRIBUTES | {tag: set(MATH_ATTRIBUTES.split()) for tag in MATH_TAGS.split()}
CLASSES = {"div": {"alert", "alert-info", "alert-success", "alert-warning", "alert-danger"}, "li": {"clf-task"}}
WITHOUT_SOURCE = r'<img(?: (?!src=)\w+="[^"]*")*>'


def _task(_: object, text: str, checked: bool = False) -> str:
    """With a character for its box, since a page takes no input."""
    box = "☑" if checked else "☐"
    opening = "<p>" if text.startswith("<p>") else ""
    return f'<li class="clf-task">{opening}{box} {text.removeprefix(opening)}</li>\n'


@cache
def _parser(escapes_html: bool) -> Any:
    parser: Any = mistune.create_markdown(escape=escapes_html, plugins=["table", "strikethrough", "url", "task_lists"])
    parser.renderer.register("task_list_item", _task)
    return parser


def _embedded(find_image: FindImage, tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src":
        return value if value.startswith("data:image/") else find_image(unquote(value))
    return value if attribute != "href" or value.startswith(("https://", "http://", "mailto:", "#")) else None


def _clean(html: str, find_image: FindImage) -> Fragment:
    safe = nh3.clean(
        html,
        tags=nh3.ALLOWED_TAGS | set(MATH_TAGS.split()),
        attributes=ATTRIBUTES,
        allowed_classes=CLASSES,
        filter_style_properties=set(MATH_STYLES.split()),
        url_schemes={"data", "attachment", "http", "https", "mailto"},
        attribute_filter=partial(_embedded, find_image),
    )
    return note(re.sub(WITHOUT_SOURCE, "<i>[An image is missing: only local ones can be included]</i>", safe))


def from_cell(text: str, find_image: FindImage) -> Fragment:
    """Its author typed it, so HTML in it is markup. Comments are dropped."""
    return _clean(with_maths(text, _parser(False)), find_image)


def from_text(text: str) -> Fragment:
    """Code may have put data in it, so HTML in it is text, and it names no file."""
    return _clean(with_maths(text, _parser(True)), lambda _: None)


def read_image(name: str, folders: Sequence[Path]) -> str | None:
    """A local image as a data address."""
    kind = mimetypes.guess_type(name)[0] or ""
    for folder in folders if kind.startswith("image/") else ():
        with suppress(OSError, ValueError):
            return f"data:{kind};base64,{base64.b64encode((folder / name).read_bytes()).decode()}"
    return None
