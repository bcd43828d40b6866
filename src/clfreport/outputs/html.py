"""HTML for the page and for notebook outputs."""

import base64
import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup, escape

from clfreport.data import wording
from clfreport.data.wording import unique_names

METADATA_KEY = "clfreport"
DEFAULT_TITLE = "Model report"
_START, _END = "<!--clfreport-->", "<!--/clfreport-->"


@cache
def _asset(name: str) -> str:
    return re.sub(r"\n\s*", "\n", files(__package__).joinpath(name).read_text(encoding="utf-8"))


@cache
def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.filters["kind"] = lambda part: type(part).__name__.lower()
    return environment.from_string(_asset(name))


def section(part: object) -> str:
    return wording.visible(str(vars(_template("parts.html.j2").module)["section"](part)))


class Output(NamedTuple):
    """What a notebook cell displays."""

    data: dict[str, str]
    metadata: dict[str, Any]


@dataclass(frozen=True)
class Fragment:
    """A piece of the page, as safe HTML. Only a section has a key and a title."""

    html: str
    key: str = ""
    title: str = ""
    quiet: bool = False

    @property
    def script(self) -> str:
        return _asset("slider.js") if self.key and "<details>" in self.html else ""

    @property
    def standalone(self) -> str:
        """With the styles and script that it needs in a notebook."""
        script = f"<script>{self.script}</script>" if self.script else ""
        return f'<style>{_asset("report.css")}</style><div class="clf clf-cell">{_START}{self.html}{_END}</div>{script}'

    def output(self, plain: str, **more: object) -> Output:
        """`from_output` gets the fragment back from it."""
        about = {"key": self.key, "title": self.title, "quiet": self.quiet, **more}
        return Output({"text/html": self.standalone, "text/plain": plain}, {METADATA_KEY: about})

    @classmethod
    def from_output(cls, standalone: str, about: Mapping[str, Any]) -> Fragment:
        html = standalone.partition(_START)[2].rpartition(_END)[0]
        return cls(html, about["key"], about.get("title", ""), about.get("quiet", False))


def note(html: str) -> Fragment:
    """Something of the author's own, given as safe HTML."""
    html = html.replace("<table", '<div class="clf-scroll" tabindex="0"><table').replace("</table>", "</table></div>")
    return Fragment(f'<div class="clf-note">{html}</div>' if html.strip() else "")


def image(address: str, alt: str, width: object = None) -> Fragment:
    size = f' width="{escape(width)}"' if width else ""
    return note(f'<img src="{escape(address)}" alt="{escape(alt)}"{size}>')


def _with_anchors(fragments: Sequence[Fragment]) -> tuple[list[Fragment], dict[str, str]]:
    """And the contents, by anchor. The author's headings are anchored as Jupyter does it, below the page's title."""
    keys = unique_names(fragment.key or "note" for fragment in fragments)
    contents: dict[str, str] = {}

    def anchored(heading: re.Match[str]) -> str:
        level, text = max(2, int(heading[1])), Markup(heading[2]).striptags()
        anchor = unique_names([*keys, *contents.keys() - keys, text.replace(" ", "-")])[-1]
        contents[anchor] = text
        return f'<h{level} id="{escape(anchor)}">{heading[2]}</h{level}>'

    placed = []
    for fragment, key in zip(fragments, keys, strict=True):
        if fragment.title and key != "summary":
            contents[key] = fragment.title
        html = fragment.html if fragment.key else re.sub(r"(?s)<h([123])>(.+?)</h\1>", anchored, fragment.html)
        placed.append(replace(fragment, key=key, html=html))
    return placed, contents


def page(title: str, fragments: Sequence[Fragment]) -> str:
    shown, contents = _with_anchors([fragment for fragment in fragments if fragment.html and not fragment.quiet])
    script = next(filter(None, (fragment.script for fragment in shown)), "")
    return _template("page.html.j2").render(
        title=wording.visible(title),
        fragments=shown,
        contents=contents,
        style=_asset("report.css") + _asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
