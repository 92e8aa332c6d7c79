import pytest

from sealboard.board.names import name_and_title, name_fault
from sealboard.errors import SealboardError


@pytest.mark.parametrize(
    "name", ["", "A", "-a", "a/b", "..", "a.", "a" * 65, "api", "nul.txt", "a\n"]
)
def test_a_name_must_be_safe_as_a_folder_and_a_url(name):
    assert name_fault(name)


@pytest.mark.parametrize("name", ["a", "gtm-uvigo", "v1.2_b", "a" * 64, "007"])
def test_ordinary_names_are_taken(name):
    assert name_fault(name) is None


@pytest.mark.parametrize(
    ("typed", "name", "title"),
    [
        ("Online-A", "online-a", "Online-A"),
        (" E\u0301quipe  7 ", "equipe-7", "Équipe 7"),
        ("Tromsø / Straße", "tromso-strasse", "Tromsø / Straße"),
        ("v1.0_final-", "v1.0_final-", ""),
        ("../x", "x", "../x"),
    ],
)
def test_a_typed_name_gives_a_folder_and_a_title(typed, name, title):
    assert name_and_title(typed, "run") == (name, title)


@pytest.mark.parametrize("typed", ["", "北京", "API", "Con", "..."])
def test_a_typed_name_that_gives_no_folder_is_refused(typed):
    with pytest.raises(SealboardError, match="cannot be a team's name"):
        name_and_title(typed, "team")
