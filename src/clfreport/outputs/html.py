"""HTML for the page and for notebook outputs. Both routes to a page end here."""

import base64
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import jinja2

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
    return str(vars(_template("parts.html.j2").module)["section"](part))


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
        return _asset("slider.js") if 'class="clf-slider"' in self.html else ""

    @property
    def standalone(self) -> str:
        """With the styles and script that it needs in a notebook."""
        script = f"<script>{self.script}</script>" if self.script else ""
        return f'<style>{_asset("report.css")}</style><div class="clf clf-cell">{_START}{self.html}{_END}</div>{script}'

    def output(self, plain: str, **more: str) -> Output:
        """`from_output` gets the fragment back from it."""
        about = {"key": self.key, "title": self.title, "quiet": self.quiet, **more}
        return Output({"text/html": self.standalone, "text/plain": plain}, {METADATA_KEY: about})

    @classmethod
    def from_output(cls, data: dict[str, str], metadata: dict[str, Any]) -> "Fragment":
        html = data.get("text/html", "").partition(_START)[2].rpartition(_END)[0]
        about = metadata[METADATA_KEY]
        return cls(html, about.get("key", ""), about.get("title", ""), about.get("quiet", False))


def page(title: str, fragments: Sequence[Fragment]) -> str:
    shown = [fragment for fragment in fragments if fragment.html and not fragment.quiet]
    anchors = unique_names(fragment.key or "note" for fragment in shown)
    shown = [replace(fragment, key=anchor) for fragment, anchor in zip(shown, anchors, strict=True)]
    script = next(filter(None, (fragment.script for fragment in shown)), "")
    return _template("page.html.j2").render(
        title=title,
        fragments=shown,
        contents=[fragment for fragment in shown if fragment.title and fragment.key != "summary"],
        style=_asset("report.css") + _asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
