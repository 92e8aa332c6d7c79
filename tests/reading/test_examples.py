"""The examples in the docstrings of the public readers are true."""

import doctest

import pytest

from sealboard.reading import files, schema, source, table, tables


@pytest.mark.parametrize("module", [files, schema, source, table, tables])
def test_the_examples_give_what_they_show(module):
    failed, tried = doctest.testmod(module)
    assert tried and not failed
