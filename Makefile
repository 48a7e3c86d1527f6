PYTHON ?= python3
BIN := .venv/bin

.PHONY: play test lint simulate

play: .venv/installed
	$(BIN)/bkstealth play

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto

# Random play with every array access checked. Longer: make simulate DURATION=600
DURATION ?= 5
simulate: .venv/installed-dev
	NUMBA_BOUNDSCHECK=1 $(BIN)/python tests/simulation/simulator.py --seconds $(DURATION)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=.typeroot $(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed
