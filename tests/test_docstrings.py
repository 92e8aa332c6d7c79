"""The examples in the public API's docstrings."""

import doctest
import inspect

import pytest

import sealboard
from sealboard import plugin

PUBLIC = {
    name: value
    for module in (sealboard, plugin)
    for name in module.__all__
    if inspect.isclass(value := getattr(module, name)) or inspect.isfunction(value)
} | {"plugin": plugin}


@pytest.mark.parametrize("name", PUBLIC)
def test_the_examples_of_a_public_name_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for examples in doctest.DocTestFinder().find(PUBLIC[name], name):
        runner.run(examples)
    assert runner.tries > 0
    assert runner.failures == 0
