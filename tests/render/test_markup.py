import re

import pytest

from sealboard.render.markup import markdown, mathml, split_title


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("<script>x</script>", "<p>&lt;script&gt;x&lt;/script&gt;</p>"),
        ("a <b onclick=x> <!-- note -->", "<p>a &lt;b onclick=x&gt; </p>"),
        ("<!-- only a note -->", ""),
        ("[a](javascript:x)", "<p>[a](javascript:x)</p>"),
        ("[a](//example.org)", "<p><span>a</span></p>"),
        ("![<a>](https://example.org/a)", '<p><a href="https://example.org/a">&lt;a&gt;</a></p>'),
        ("# a\n#### b\n## c", "<h2>a</h2>\n<h3>b</h3>\n<h3>c</h3>"),
    ],
)
def test_markdown_runs_nothing_loads_nothing_and_skips_no_heading(written, shown):
    assert markdown(written).strip() == shown


@pytest.mark.parametrize(
    ("written", "display"),
    [
        (r"So $\{x_i\} a*b*c$.", "inline"),
        (r"So $`\{x_i\} a*b*c`$.", "inline"),
        (r"So $$\{x_i\} a*b*c$$.", "block"),
        ("$$\n\\{x_i\\} a*b*c\n$$", "block"),
        ("```math\n\\{x_i\\} a*b*c\n```", "block"),
        ("| a |\n|--|\n| $\\{x_i\\} a*b*c$ |", "inline"),
    ],
)
def test_maths_is_typeset_in_every_way_that_github_takes_it(written, display):
    shown = markdown(written)
    assert mathml(r"\{x_i\} a*b*c", display) in shown
    assert f'display="{display}"' in shown and "<msub>" in shown and "<em>" not in shown


@pytest.mark.parametrize(
    ("written", "part"),
    [
        ("From $5 to $10.\n\nOr 3$ and 4$.", "<p>From $5 to $10.</p>\n<p>Or 3$ and 4$.</p>"),
        ("`$x$`", "<code>$x$</code>"),
        ("See https://example.org/a_b.", '<a href="https://example.org/a_b">'),
        ("See www.example.org", '<a href="http://www.example.org">'),
        ("Ask a@example.org", '<a href="mailto:a@example.org">'),
        ("Edit run.py", "<p>Edit run.py</p>"),
        ("> [!WARNING]\n> <b>Late</b>", 'title">Warning</p>\n<p>&lt;b&gt;Late'),
        ("A[^n]\n\n[^n]: <b>Note</b>", '<li id="fn1" class="footnote-item"><p>&lt;b&gt;Note'),
        ("A[^n]\n\n[^n]: ![a](https://example.org/a)", '<a href="https://example.org/a">a</a>'),
        (r"$\text{<script>}$ $<_1_2$", "<code>&lt;_1_2</code>"),
    ],
)
def test_links_alerts_and_footnotes_are_as_on_github(written, part):
    shown = markdown(written, anchors=True)
    assert part in shown and "<script" not in shown and "<img" not in shown


def test_two_texts_on_one_page_do_not_share_a_footnotes_id():
    first, second = (re.findall(' id="(.*?)"', markdown(f"A[^1]\n\n[^1]: {n}")) for n in "xy")
    assert len({*first, *second}) == 4


def test_a_first_heading_is_the_title():
    assert split_title("<!-- a -->\n# C# rules\nText") == ("C# rules", "Text")
    assert split_title("Text\n# Later") == ("", "Text\n# Later")


def test_a_formula_is_mathml_with_its_text_escaped():
    assert "<mfrac>" in mathml(r"\frac{1}{n}")
    assert "<script" not in mathml(r"\text{<script>alert(1)</script>}")
    assert "javascript" not in mathml(r"\href{javascript:x}{a}")
    assert mathml("<_1_2") == "<code>&lt;_1_2</code>"
