"""A key of a kind that age's library lacks is told which kinds work."""

import pytest

from sealboard.board.keys import parse_key
from sealboard.board.settings import make_settings
from sealboard.board.site import Holder
from sealboard.errors import SealboardError

KINDS = "ssh-ed25519 or ssh-rsa"


@pytest.mark.parametrize(
    "text",
    [
        "-----BEGIN EC PRIVATE KEY-----\nAAAA\n-----END EC PRIVATE KEY-----",
        "-----BEGIN PGP PRIVATE KEY BLOCK-----\nAAAA",
        "AGE-PLUGIN-YUBIKEY-1EXAMPLE",
        "AGE-SECRET-KEY-PQ-1EXAMPLE",
    ],
)
def test_a_private_key(text):
    with pytest.raises(SealboardError, match=KINDS) as raised:
        parse_key(text, "SEALBOARD_KEY")
    assert "EXAMPLE" not in str(raised.value) and "AAAA" not in str(raised.value)


@pytest.mark.parametrize("text", ["ecdsa-sha2-nistp256 AAAA", "age1yubikey1" + "q" * 59])
def test_a_public_key(text):
    with pytest.raises(SealboardError, match=f"{KINDS}.*plug-in"):
        make_settings(Holder, name="Example", key=text)
