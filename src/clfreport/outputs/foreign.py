"""Users' own notes, figures and tables as fragments. Nothing in them can run or load."""

import base64
import io
from typing import TYPE_CHECKING, Any

import mistune
import nh3
from markupsafe import escape

from clfreport.data.errors import InputError
from clfreport.outputs.html import Fragment

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_ROWS = 500
MATHML = {"math", "mi", "mn", "mo", "mrow", "mfrac", "msqrt", "msub", "msup", "msubsup", "mtext", "mover", "munder"}
_markdown = mistune.create_markdown(escape=True, plugins=["table", "strikethrough"])


def _only_embedded(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src":
        return value if value.startswith("data:image/") else None
    return value if attribute != "href" or value.startswith(("https://", "http://", "mailto:", "#")) else None


def _wrap(html: str) -> Fragment:
    html = html.replace("<table", '<div class="clf-scroll" tabindex="0"><table').replace("</table>", "</table></div>")
    return Fragment(f'<div class="clf-note">{html}</div>')


def from_html(html: str) -> Fragment:
    return _wrap(
        nh3.clean(
            html,
            tags=nh3.ALLOWED_TAGS | MATHML,
            url_schemes={"data", "http", "https", "mailto"},
            attribute_filter=_only_embedded,
        )
    )


def from_markdown(text: str) -> Fragment:
    return from_html(str(_markdown(text)))


def from_text(text: str) -> Fragment:
    return _wrap(f"<pre>{escape(text)}</pre>")


def from_image(media_type: str, encoded: str, alt: str) -> Fragment:
    return _wrap(f'<img src="data:{media_type};base64,{escape("".join(encoded.split()))}" alt="{escape(alt)}">')


def from_figure(figure: "Figure") -> Fragment:
    """As a PNG, whose size does not grow with the points drawn and from which no row can be read."""
    out = io.BytesIO()
    figure.savefig(out, format="png", dpi=144, bbox_inches="tight", metadata={"Software": None})
    titles = [figure.get_suptitle(), *(ax.get_title(place) for ax in figure.axes for place in ("center", "left"))]
    alt = "; ".join(filter(None, titles)) or "Figure"
    return from_image("image/png", base64.b64encode(out.getvalue()).decode(), alt)


def from_frame(frame: Any) -> Fragment:
    import pandas as pd

    if len(frame) > MOST_ROWS:
        raise InputError(f"That table has {len(frame):,} rows; a report takes up to {MOST_ROWS}. Summarise it first.")
    frame = frame.to_pandas() if hasattr(frame, "to_pandas") else frame
    frame = frame.to_frame() if isinstance(frame, pd.Series) else frame
    return from_html(frame.to_html(index=not isinstance(frame.index, pd.RangeIndex), na_rep="–"))
