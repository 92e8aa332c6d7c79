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


def test_a_first_heading_is_the_title():
    assert split_title("<!-- a -->\n# C# rules\nText") == ("C# rules", "Text")
    assert split_title("Text\n# Later") == ("", "Text\n# Later")


def test_a_formula_is_mathml_with_its_text_escaped():
    assert "<mfrac>" in mathml(r"\frac{1}{n}")
    assert "<script" not in mathml(r"\text{<script>alert(1)</script>}")
    assert "javascript" not in mathml(r"\href{javascript:x}{a}")
    assert mathml("<_1_2") == "<code>&lt;_1_2</code>"
