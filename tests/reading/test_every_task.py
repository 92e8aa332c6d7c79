"""Every file of every task, run or reference, scores the same however it was saved."""

import gzip
import pickle
import random

import numpy as np
import pytest

from sealboard.errors import SealboardError
from tests.reading.mangling import mangled
from tests.reading.samples import SAMPLES, Sheet, saved
from tests.reading.saving import ENCODINGS, PACKINGS, TABLES, as_bytes, refusal

FILES = [(name, role) for name, sample in SAMPLES.items() for role in sample.files]

# With no header, nothing tells which class a column is for.
NEED_A_HEADER = {("probabilities", "run")}


def resavings(name, role, packings=PACKINGS):
    content = SAMPLES[name].files[role]
    for form in packings:
        # The two files of a 2015 run are told apart by their names.
        if "." not in role or form in ("gzip", "bzip2", "xz"):
            yield form, PACKINGS[form](saved(content))
    if not isinstance(content, np.ndarray):
        for form, encode in ENCODINGS.items():
            yield form, encode(saved(content).decode())
    if isinstance(content, Sheet):
        for form, lay_out in TABLES.items():
            if "no header" not in form or (name, role) not in NEED_A_HEADER:
                yield form, as_bytes(lay_out(content.header, content.rows))


@pytest.mark.parametrize(("name", "role"), FILES)
@pytest.mark.slow
def test_a_file_scores_the_same_however_it_is_saved(name, role, tmp_path):
    sample, different = SAMPLES[name], {}
    clean = sample.evaluate(tmp_path)
    assert 0 < next(iter(clean.scores.values())) != 1  # A lost row would show.
    for form, data in resavings(name, role, ["gzip", "zip"]):
        try:
            found = sample.evaluate(tmp_path, {role: data})
        except SealboardError as error:
            different[form] = str(error)
        else:
            if (found.scores, found.items) != (clean.scores, clean.items):
                different[form] = (found.scores, found.warnings)
    assert different == {}


@pytest.mark.parametrize(("name", "role"), FILES)
def test_a_file_of_the_wrong_kind_is_named(name, role, tmp_path):
    sample = SAMPLES[name]
    for cause, data in {
        "empty": b"",
        "Git LFS pointer": b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n",
        "HTML page": b"<!doctype html><title>Not found</title>",
        "pickle": pickle.dumps({}),
        "cut off": gzip.compress(saved(sample.files[role]))[:-12],
    }.items():
        assert cause in refusal(sample.evaluate, tmp_path, {role: data})


@pytest.mark.parametrize(("name", "role"), FILES)
@pytest.mark.slow
def test_mangled_bytes_are_scored_or_refused_with_a_remedy(name, role, tmp_path):
    sample, rng, problems = SAMPLES[name], random.Random(0), []
    for _ in range(20):
        try:
            sample.evaluate(tmp_path, {role: mangled(saved(sample.files[role]), rng)})
        except SealboardError as error:
            problems += error.problems
    assert problems
    assert all(problem.remedy for problem in problems)


@pytest.mark.parametrize("name", ["choices in CSV", "classes"])
@pytest.mark.parametrize(("header", "row"), [(",0", "{},{}"), ("id,prediction", "{},{}E+00")])
def test_a_saved_series_and_printed_exponents_score_the_same(name, header, row, tmp_path):
    sample = SAMPLES[name]
    text = "\n".join([header, *(row.format(*cells) for cells in sample.files["run"].rows)])
    assert sample.evaluate(tmp_path, {"run": text.encode()}).scores["accuracy"] == 4 / 6


@pytest.mark.parametrize("role", ["run", "reference", "subset"])
def test_a_corpus_in_another_case_is_not_left_out_in_silence(role, tmp_path):
    sample = SAMPLES["2016"]
    changed = saved(sample.files[role]).replace(b"DW", b"dw", 1)
    assert not sample.evaluate(tmp_path).warnings
    assert "only in case" in sample.evaluate(tmp_path, {role: changed}).warnings[0]
