PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run test lint bench reference results

run: $(INSTALLED)
	$(BIN)/lidbench run --estimators lidl,mle --datasets helix,sphere

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist worksteal

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest tests/benchmarks/test_*.py

reference: $(INSTALLED)
	$(BIN)/python docs/reference.py > docs/reference.md

results: $(INSTALLED)
	PATH="$(CURDIR)/$(BIN):$$PATH" results/make.sh

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
