import pytest

from sealboard.board.names import name_fault


@pytest.mark.parametrize(
    "name", ["", "A", "-a", "a/b", "..", "a.", "a" * 65, "api", "nul.txt", "a\n"]
)
def test_a_name_must_be_safe_as_a_folder_and_a_url(name):
    assert name_fault(name)


@pytest.mark.parametrize("name", ["a", "gtm-uvigo", "v1.2_b", "a" * 64, "007"])
def test_ordinary_names_are_taken(name):
    assert name_fault(name) is None
