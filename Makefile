# Every target sets up whatever it needs first: system packages, then a virtual environment.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Compiled to bytecode on installation, as pip does for a package that is not editable.
SOURCES := rig drivers sim calibration
# Installation compiles these to machine code, so a change to one installs again.
COMPILED := drivers/compiled_sources.txt $(shell cat drivers/compiled_sources.txt)

# Tests on the real clock run one at a time, so that they have the machine to themselves.
PARALLEL_TESTS := $(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal -m "not realtime and not lab"
REALTIME_TESTS := $(BIN)/pytest -q -m "realtime and not lab"
LAB_TESTS := $(BIN)/pytest -q -m lab

.PHONY: drive install test acceptance soak lint drive-packages test-packages

drive: $(VENV)/installed
	@$(BIN)/rig drive $(ARGS)

install: $(VENV)/installed

test: $(VENV)/installed-dev | test-packages
	$(PARALLEL_TESTS)
	$(REALTIME_TESTS)
	$(LAB_TESTS)

# The full sweeps take most of the time, so they come last and a failure elsewhere shows early.
acceptance: export RIG_ACCEPTANCE = 1
acceptance: $(VENV)/installed-dev | test-packages
	$(LAB_TESTS)
	$(REALTIME_TESTS)
	$(PARALLEL_TESTS)

# With the solver as users get it: without the tests' checks of array bounds.
soak: $(VENV)/installed-dev | test-packages
	RIG_ACCEPTANCE=1 NUMBA_BOUNDSCHECK=0 $(BIN)/pytest -q -rP -n auto --maxprocesses 4 \
		--dist worksteal tests/soak/test_simulated.py
	RIG_ACCEPTANCE=1 NUMBA_BOUNDSCHECK=0 $(BIN)/pytest -q -s tests/soak/test_real.py

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

drive-packages:
	@PYTHON="$(PYTHON)" bash .ci/system-packages drive

test-packages: drive-packages
	@PYTHON="$(PYTHON)" bash .ci/system-packages test

$(BIN)/pip: | drive-packages
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml $(COMPILED) $(BIN)/pip | drive-packages
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@$(BIN)/python -m compileall -q $(SOURCES)
	@touch $@

$(VENV)/installed-dev: pyproject.toml $(COMPILED) $(BIN)/pip | drive-packages
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev]"
	@$(BIN)/python -m compileall -q $(SOURCES)
	@touch $@ $(VENV)/installed
