"""LaTeX in Markdown, as MathML. As in Jupyter, it is taken out first, so that Markdown's rules cannot touch it."""

import re
import secrets
from collections.abc import Callable

from markupsafe import escape
lazy from math_core import LatexError, LatexToMathML

FORMULA = re.compile(
    r"""
    # First what can hold no formula: fenced code, a span of code, a comment, an escaped dollar.
      ^[ >]*(?P<fence>```+|~~~+)[^`\n]*\n .*? (?:^[ >]*(?P=fence)|\Z)
    | (?P<ticks>`+) (?:(?!\n\s*\n).)+? (?P=ticks)
    | <code>.*?</code>
    | <!--.*?-->
    | (?P<dollar>\\{1,2}\$)

    | \$\$ (?P<display>.+?) \$\$
    | \\\\\[ (?P<bracketed>.+?) \\\\\]
    | (?P<environment>\\begin\{(?P<name>[a-z]+\*?)\} .+? \\end\{(?P=name)\})
    | \\\\\( (?P<parenthesised>.+?) \\\\\)

    # Prices are no formula: "5$ or 6$", "Cost ($)", "$5 and $x$", "$5 to $10".
    | (?<!\d) \$ (?!\)) (?!-?\d (?:\\.|[^$\\])* [\s(]\$)
      (?P<inline>(?:\\.|(?!\n\s*\n)[^$\\])+) \$ (?!\d)
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
DISPLAYED = ("display", "bracketed", "environment")
INLINE = ("inline", "parenthesised")
LITERAL = r"(?s)<code\b.*?</code>|<[^>]*>"  # in HTML: indented code, and a tag with its addresses
# Jupyter numbers no equation, and reads some things that the converter does not.
REWRITES = {
    r"\\(begin|end)\{(align|equation|gather|multline)\}": r"\\\1{\2*}",
    r"\\(begin|end)\{split\}": r"\\\1{aligned}",
    r"\\begin\{eqnarray\*?\}": r"\\begin{darray}{rcl}",
    r"\\end\{eqnarray\*?\}": r"\\end{darray}",
    r"\\[mh]box\b": r"\\text",
    r"\\label\{[^}]*\}|\\(small|large|Large|LARGE|huge|Huge)\b": "",
}
ENVIRONMENTS = r"(?s)\\begin\{.*\\end\{"


def _typeset(formula: re.Match[str], converter: LatexToMathML) -> str:
    """One that cannot be read is shown as it was written."""
    kind = next(kind for kind in (*DISPLAYED, *INLINE) if formula[kind])
    latex = formula[kind]
    for pattern, replacement in REWRITES.items():
        latex = re.sub(pattern, replacement, latex)
    if kind in DISPLAYED and r"\\" in re.sub(ENVIRONMENTS, "", latex):  # lines that nothing lays out
        latex = rf"\begin{{gather*}}{latex}\end{{gather*}}"
    try:
        return converter.convert_with_global_state(latex, displaystyle=kind in DISPLAYED)
    except LatexError, UnicodeError:
        return str(escape(formula[0]))


def with_maths(text: str, to_html: Callable[[str], str]) -> str:
    """Render Markdown with its formulas. The result is not yet safe."""
    mark = secrets.token_hex(8)
    placeholder = rf"{mark}x(\d+)x"
    formulas: list[re.Match[str]] = []

    def take_out(found: re.Match[str]) -> str:
        if not any(found[kind] for kind in ("dollar", *DISPLAYED, *INLINE)):
            return found[0]
        formulas.append(found)
        return f"{mark}x{len(formulas) - 1}x"

    def as_written(found: re.Match[str]) -> str:
        return str(escape(formulas[int(found[1])][0]))

    def as_maths(found: re.Match[str]) -> str:
        formula = formulas[int(found[1])]
        return "$" if formula["dollar"] else _typeset(formula, converter)

    html = to_html(FORMULA.sub(take_out, text))
    if not formulas:
        return html
    converter = LatexToMathML(global_group=True, allow_unreliable_rendering=True)  # \newcommand lasts for the text
    html = re.sub(LITERAL, lambda literal: re.sub(placeholder, as_written, literal[0]), html)
    return re.sub(placeholder, as_maths, html)
