PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

.PHONY: run test lint format

run: .venv/.installed
	@echo 'To see every page filled with a simulated class: make run ARGS=--demo'
	@exec $(BIN)/lexigauge serve $(ARGS)

# Each test process gets one thread, since there is a process for each core.
test: lint
	$(ONE_THREAD) $(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

format: .venv/.installed-dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	@touch $@

# py-irt needs Python 3.11, and pins a `rich` that import-linter refuses; `dev` lists what it really imports.
.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[dev]'
	$(BIN)/python -c 'import sys; sys.exit(sys.version_info < (3, 12))' || $(PIP) --no-deps py-irt==0.7.1
	@touch $@ .venv/.installed
