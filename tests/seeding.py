"""Give each test the same salts and divisions every time, so that none passes or fails by luck.

A board's salt seeds its resamples and the noise on its live scores. Set SEALBOARD_TEST_SEED to try
other draws. Commands that a test starts as processes, and age's keys, stay random.
"""

import os
import random
import secrets

import pytest

_RANDOM = random.Random()


@pytest.fixture(scope="session", autouse=True)
def seeded_secrets():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(secrets, "token_hex", lambda size: _RANDOM.randbytes(size).hex())
        patch.setattr(secrets, "randbits", _RANDOM.getrandbits)
        yield


# Shared fixtures are made in an order that differs between workers, so each has a seed of its own.
@pytest.hookimpl(tryfirst=True)
def pytest_fixture_setup(fixturedef):
    _seed(fixturedef.argname)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item):
    _seed(item.nodeid)


def _seed(name):
    _RANDOM.seed(os.environ.get("SEALBOARD_TEST_SEED", "") + name)
