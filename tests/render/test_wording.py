from sealboard.render import wording
from sealboard.render.charts import in_order
from sealboard.words import plural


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
