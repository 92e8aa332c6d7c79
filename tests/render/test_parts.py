import math
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sealboard.metrics.base import Metric
from sealboard.render import wording
from sealboard.render.charts import in_order
from sealboard.render.colour import accents, contrast
from sealboard.render.markup import markdown, mathml, split_title
from sealboard.render.scales import linear, score_scale, time_scale
from sealboard.words import plural

finite = st.floats(allow_nan=False, allow_infinity=False)


def test_places_and_plurals_are_english():
    places = [wording.ordinal(n) for n in (1, 2, 3, 11, 13, 22, 112, 1001)]
    assert places == ["1st", "2nd", "3rd", "11th", "13th", "22nd", "112th", "1,001st"]
    assert [plural(2, noun) for noun in ("query", "day", "box")] == [
        "2 queries",
        "2 days",
        "2 boxes",
    ]
    assert [wording.signed(gap, 2) for gap in (0.1, -0.1, -0.001)] == ["+0.10", "−0.10", "0.00"]
    assert in_order(["p10", "P2", "p1", "p1"]) == ["p1", "P2", "p10"]


def test_an_axis_has_round_ticks():
    assert linear(0.61, 0.94).ticks[:2] == [(0.0, "0.60"), (14.3, "0.65")]
    assert [label for _, label in linear(-3, 4).ticks][2:5] == ["−1", "0", "1"]


@given(finite, finite)
def test_any_two_scores_make_an_axis(a, b):
    scale = linear(min(a, b), max(a, b))
    assert 2 <= len(scale.ticks) <= 9
    assert 0 <= scale.at(min(a, b)) <= scale.at(max(a, b)) <= 100


def test_one_wild_score_does_not_squash_the_rest():
    error = Metric("error", "Error", lower_is_better=True, bounds=(0, math.inf))
    scale = score_scale(error, [(1, 2), (2, 3), (4, 5), (1e9, 2e9)])
    assert (scale.low, scale.high, scale.at(1e9)) == (1, 5, 100)


@given(st.integers(1, 500_000))
def test_a_time_axis_holds_its_times(hours):
    first = datetime(2026, 1, 31, 20, tzinfo=UTC)
    scale = time_scale(first, first + timedelta(hours=hours))
    assert scale.low <= first.timestamp() < first.timestamp() + 3600 * hours < scale.high
    assert 1 <= len(scale.ticks) <= 4 and scale.ticks[-1][0] < 100


@given(st.binary(min_size=3, max_size=3))
def test_any_colour_is_made_readable_on_both_themes(colour):
    light, dark = (
        [part / 255 for part in bytes.fromhex(c[1:])] for c in accents(f"#{colour.hex()}")
    )
    assert contrast(light, (0.9, 0.9, 0.9)) >= 4.5
    assert contrast(dark, (0.2, 0.2, 0.2)) >= 4.5


def test_a_readable_colour_is_left_as_it_is():
    assert contrast((0, 0, 0), (1, 1, 1)) == pytest.approx(21)
    assert accents("#003399")[0] == "#003399"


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
