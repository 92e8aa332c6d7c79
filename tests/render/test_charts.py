from itertools import combinations
from random import Random

import pytest

from sealboard.render.labels import Label, place
from sealboard.render.scales import field_scale
from tests.boards import answers
from tests.render.showcase import add_run
from tests.render.visiting import parse, text


def test_labels_stay_inside_the_chart_and_clear_of_each_other():
    random = Random(1)
    for _ in range(50):
        points = [(random.uniform(0, 100), random.uniform(0, 100)) for _ in range(15)]
        wanted = [Label("n" * random.randint(1, 20), *point) for point in points]
        placed = place(wanted)
        assert len(placed) >= 6
        for size, labels in (
            ((250, 140), [x for x in placed if not x.minor]),
            ((440, 190), placed),
        ):
            boxes = [label.box(size) for label in labels]
            assert all(left >= 0 and right <= size[0] + 10 for left, _, right, _ in boxes)
            for a, b in combinations(boxes, 2):
                assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


@pytest.mark.parametrize(
    ("values", "ticks"),
    [
        ([2019, 2024], ["2019", "2020", "2021", "2022", "2023", "2024"]),
        ([0, 0.4, 72], ["0", "0.1", "1", "10", "100"]),
        ([2e6, 7e9], ["1M", "10M", "100M", "1B", "10B"]),
    ],
)
def test_a_fields_axis_is_logarithmic_only_for_values_of_very_different_sizes(values, ticks):
    scale = field_scale(values)
    assert [label for _, label in scale.ticks] == ticks
    assert all(map(scale.holds, values))
    assert sorted(set(map(scale.at, values))) == list(map(scale.at, values))


@pytest.mark.parametrize(
    ("better", "best"), [("lower", ["top", "mid", "tiny"]), ("higher", ["top", "wasteful"])]
)
def test_the_best_trade_offs_are_joined_and_named(quiz, better, best):
    fields = {"cost": {"type": "number", "better": better}}
    quiz.configure({"fields": fields, "baselines": ["red/oracle"]})
    runs = {"tiny": (1, 10), "mid": (5, 30), "same-cost": (5, 20), "same-score": (7, 30)}
    runs |= {"top": (20, 38), "wasteful": (40, 25), "oracle": (1, 40), "untold": (None, 39)}
    for name, (cost, right) in runs.items():
        add_run(
            quiz, "quiz", "red", name, answers(right), fields={"cost": str(cost)} if cost else {}
        )
    quiz.score()
    quiz.run("build")
    page = quiz.root / "_site/quiz/metrics/accuracy/index.html"
    section = parse(page).find(".//section[@class='trade-off']")
    assert [name.text for name in section.findall("ol/li/span/a/b")] == best
    labels = [e.text for e in section.iter() if e.get("class", "").startswith("label")]
    assert sorted(labels) == sorted(best)
    assert len(section.find(".//{*}polyline").get("points").split()) == 2 * len(best) - 1
    assert "Left out for lack of a value: 1 run." in text(page)


def test_the_record_over_time_and_the_agreement_chart_name_their_runs(site):
    page = parse(site / "prices/metrics/mae/index.html")
    for chart in page.findall(".//figure"):
        labels = [e.text for e in chart.iter() if e.get("class", "").startswith("label")]
        assert "close" in labels
    assert len(page.findall(".//figure")) == 2
