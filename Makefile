# Each target sets up what it needs in .venv. It takes only Python 3.11 or later, git and make.
PYTHON ?= python3
BIN := .venv/bin
PORT ?= 8000

.PHONY: demo test quick lint docs lock

demo: .venv/has-judge .venv/has-text  ## Score the example board, build its site, and serve it on a terminal.
	$(BIN)/sealboard score --key-file DEMO-KEY.txt
	$(BIN)/sealboard build
	@if [ -t 0 ] && [ -t 1 ]; then $(BIN)/sealboard serve --port $(PORT); fi

test: .venv/has-test
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto

quick: .venv/has-test  ## The tests that are not marked slow.
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto -m "not slow"

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/has-test  ## Rewrite the reference pages from the help texts and the settings' models.
	$(BIN)/python -m tests.reference

lock: .venv/has-dev  ## Pin the libraries that boards install, after a change of the dependencies.
	$(BIN)/python -m tests.lock
	$(BIN)/sealboard upgrade --yes

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("sealboard needs Python 3.11 or later: try make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

# One marker for each extra of pyproject.toml that is installed.
.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@
