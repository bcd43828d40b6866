"""HTML for the page and for notebook outputs. Both routes to a page end here."""

import base64
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any

from clfreport.wording import unique_names

METADATA_KEY = "clfreport"
DEFAULT_TITLE = "Model report"
_START, _END = "<!--clfreport-->", "<!--/clfreport-->"


@cache
def _asset(name: str) -> str:
    return re.sub(r"\n\s*", "\n", files(__package__).joinpath(name).read_text(encoding="utf-8"))


@cache
def _template(name: str) -> Any:
    import jinja2

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.filters["kind"] = lambda part: type(part).__name__.lower()
    return environment.from_string(_asset(name))


def section(part: Any) -> str:
    return str(_template("parts.html.j2").module.section(part))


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

    def bundle(self, **more: str) -> tuple[dict[str, Any], dict[str, Any]]:
        """A notebook output, from which `from_output` gets the fragment back."""
        script = f"<script>{self.script}</script>" if self.script else ""
        html = f'<style>{_asset("report.css")}</style><div class="clf clf-cell">{_START}{self.html}{_END}</div>{script}'
        return {"text/html": html}, {METADATA_KEY: {"key": self.key, "title": self.title, "quiet": self.quiet, **more}}

    @classmethod
    def from_output(cls, data: dict[str, Any], metadata: dict[str, Any]) -> "Fragment":
        html = data.get("text/html", "").partition(_START)[2].rpartition(_END)[0]
        about = metadata[METADATA_KEY]
        return cls(html, about.get("key", ""), about.get("title", ""), about.get("quiet", False))


def page(title: str, fragments: Sequence[Fragment]) -> str:
    shown = [fragment for fragment in fragments if fragment.html and not fragment.quiet]
    anchors = unique_names(fragment.key or "note" for fragment in shown)
    shown = [replace(fragment, key=anchor) for fragment, anchor in zip(shown, anchors, strict=True)]
    script = next(filter(None, (fragment.script for fragment in shown)), "")
    return str(
        _template("page.html.j2").render(
            title=title,
            fragments=shown,
            contents=[fragment for fragment in shown if fragment.title and fragment.key != "summary"],
            style=_asset("report.css") + _asset("page.css"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )
