"""An author's Markdown: maths and task lists as in Jupyter, prices and code as they were typed."""

import pytest
from samples import binary, soup

import clfreport
from clfreport.outputs import markdown


def cell(text):
    return soup(markdown.from_cell(text, lambda _: None).html)


@pytest.mark.parametrize(
    ("text", "selector", "expected"),
    [
        (r"$\binom{n}{k}$", "mfrac[linethickness='0']", ["nk"]),
        (r"$$\begin{aligned}a&=b\\c&=d\end{aligned}$$", "mtd[style*=text-align]", ["a", "=b", "c", "=d"]),
        (r"\begin{equation}\begin{split}a&=b\end{split}\label{x}\end{equation}", "math", ["a=b"]),
        (r"\begin{eqnarray}a&=&b\end{eqnarray}", "mtd", ["a", "=", "b"]),
        ("$$\na\n=\nb\n$$", "p > math[display=block]", ["a=b"]),
        ("Let $ x $ and $2y$ be", "math", ["x", "2y"]),
        (r"\\(x\\) and \\[y\\]", "math", ["x", "y"]),
        ('<div class="alert alert-info">If $p<q$</div>', ".alert math", ["p<q"]),
        ("| A |\n| - |\n| $P(a|b)$ |", "td math", ["P(a|b)"]),
        (r"From $5 to $10, or \$7 ($x$), so $ y $", "math", ["x", "y"]),
        (r"$\mbox{<b>}$", "mtext", ["<b>"]),
        (r"$$a\\b$$ $$\begin{matrix}c\\d\end{matrix}$$", "mtr", ["a", "b", "c", "d"]),
        (r"$\newcommand{\p}{q}$ and $\p$", "mi", ["q"]),
        ("<!-- in $ --> `$` $x$", "math", ["x"]),
        ("- [x] Done\n- [ ] *To* do\n- Plain", "li", ["☑ Done", "☐ To do", "Plain"]),
    ],
)
def test_it_looks_as_in_jupyter(text, selector, expected):
    assert [found.text for found in cell(text).select(selector)] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It costs $5 to $10.", None),
        ("It costs 5$ or 6$, and saves $-3 or $-4.", None),
        ("Cost ($) and gain ($)", None),
        ("One $ here.\n\nOne $ there.", "One $ here.\nOne $ there."),
        (r"$\nonsense{<b>}$", None),
        (r"\$x\$", "$x$"),
        ("`$x$`", "$x$"),
        ("```\n$$\nx\n```\n\n$$", "$$\nx\n\n$$"),
        (r"    $x<y$ \$", r"$x<y$ \$"),
    ],
)
def test_what_is_no_formula_stays_as_typed(text, expected):
    assert not cell(text).math and cell(text).text.strip() == (expected or text)


def test_an_address_keeps_its_dollars():
    assert cell("[Rows](https://example.org/?$top=1&$skip=2)").a["href"] == "https://example.org/?$top=1&$skip=2"


def test_nothing_in_maths_runs_or_loads():
    found = cell(r'<math style="background:url(x)" onclick="f()" href="x"><mi>a</mi></math> $\text{<script>}$')
    assert not found.select("script, [onclick], [href], [style*=url]")
    assert not soup(markdown.from_text(r"$\bad <b>x</b>$ <i>$y$</i>").html).select("b, i")


def test_our_own_formulas_show_no_latex():
    formulas = soup(clfreport.evaluate(binary(prevalence=0.05, rows=900)).methods().fragment().html).select("math")
    assert any("FPR" in formula.text for formula in formulas)
    assert [formula.text for formula in formulas if "\\" in formula.text] == []
