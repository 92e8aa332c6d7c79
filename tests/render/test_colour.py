import pytest
from hypothesis import given
from hypothesis import strategies as st

from sealboard.render.colour import accents, contrast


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
