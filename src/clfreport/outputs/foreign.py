"""Users' own figures and tables as fragments."""

import base64
import io
from typing import Any

import jinja2
lazy import pandas as pd
lazy from matplotlib.figure import Figure

from clfreport.data import wording
from clfreport.data.errors import InputError
from clfreport.outputs import html
from clfreport.outputs.html import Fragment

MOST_ROWS, DPI = 500, 144
# A Styler's own HTML escapes nothing. This has the cells that it shows, as it formats them.
STYLED_TABLE = """<table>{% if caption %}<caption>{{ caption }}</caption>{% endif %}
{% for part, rows in [("thead", head), ("tbody", body)] %}<{{ part }}>{% for row in rows %}<tr>
{% for cell in row if cell.is_visible %}
<{{ cell.type }}>{{ cell.display_value | string | replace("&nbsp;", "") }}</{{ cell.type }}>
{% endfor %}</tr>{% endfor %}</{{ part }}>{% endfor %}</table>"""


def from_figure(figure: Figure) -> Fragment:
    """As a PNG, whose size does not grow with the points drawn and from which no row can be read."""
    out = io.BytesIO()
    figure.savefig(out, format="png", dpi=DPI, bbox_inches="tight", metadata={"Software": None})
    titles = [figure.get_suptitle(), *(ax.get_title(place) for ax in figure.axes for place in ("center", "left"))]
    encoded = base64.b64encode(out.getvalue()).decode()
    width = int.from_bytes(out.getvalue()[16:20]) * 100 // DPI  # as wide as the notebook would show it
    return html.image(f"data:image/png;base64,{encoded}", "; ".join(filter(None, titles)) or "Figure", width)


def _check_rows(rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(f"That table has {rows:,} rows; a report takes up to {MOST_ROWS}. Summarise it first.")


def from_styler(styler: Any) -> Fragment:
    _check_rows(len(styler.data))
    cells = styler._render(sparse_index=False, sparse_columns=False)  # no public call gives them without the markup
    return html.note(wording.visible(jinja2.Template(STYLED_TABLE, autoescape=True).render(cells)))


def from_frame(frame: Any) -> Fragment:
    _check_rows(len(frame))
    frame = frame.to_pandas() if hasattr(frame, "to_pandas") else frame
    frame = frame.to_frame() if isinstance(frame, pd.Series) else frame
    is_row_number = isinstance(frame.index, pd.RangeIndex) and frame.index.name is None
    return html.note(wording.visible(frame.to_html(index=not is_row_number, na_rep="–", border=0)))
