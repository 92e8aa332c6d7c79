"""Small files that once got a wrong score or a false refusal, each run with its own command."""

import json
import shlex

import pytest

from tests.support import ROOT, sealboard

CASES = ROOT / "tests" / "fixtures" / "cases"

# A case's `expected.json` describes a message in free words. These words must be there.
MESSAGES = {
    "empty-query-dropped": "a query has no judgments, and is left out ('t2')",
    "other-code-page": "run.csv: the file is not UTF-8, so its letters may be misread",
    "query-finds-itself": "2 queries retrieve their own id",
    "twin-options": "two options have the text of the answer",
}


@pytest.mark.parametrize("name", sorted(case.name for case in CASES.iterdir()))
def test_a_case_gives_its_expected_value(name):
    expected = json.loads((CASES / name / "expected.json").read_bytes())
    _, *arguments = shlex.split((CASES / name / "cmd.txt").read_text("utf-8"))
    result = sealboard(*arguments, cwd=CASES / name, status=int(name == "twin-options"))
    if "a message that says" in expected:
        assert MESSAGES[name] in result.output
        return
    [found] = json.loads(result.stdout)
    if "choices" in expected:
        assert {key: item["choice"] for key, item in found["items"].items()} == expected["choices"]
    else:
        scores = {metric: found["scores"][metric] for metric in expected["scores"]}
        assert scores == pytest.approx(expected["scores"], abs=1e-12)
