# Each target installs what it needs into .venv, and again whenever pyproject.toml changes.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

# Passed on to the target's command: make test ARGS="-k two_opt"
ARGS ?=
# bench-gate: the commit that HEAD is compared with. dashboard: how many recent commits.
BASE ?= HEAD~1
COMMITS ?= 5
# bench-gate and dashboard: a regular expression that picks asv benchmarks.
BENCH ?=
PICK := $(if $(BENCH),--bench '$(BENCH)')

.DEFAULT_GOAL := help
.PHONY: help verify test lint bench peers waits dashboard bench-gate

help:
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-11s %s\n", $$1, $$2 }' Makefile

verify: $(VENV)/.core ## check every claim, reference against jitted
	$(BIN)/smoothcheck verify $(ARGS)

test: $(VENV)/.dev ## run tests/ and properties/ on every core
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --dist worksteal $(ARGS)

lint: $(VENV)/.dev ## check style, types and the direction of imports
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.dev ## time reference against jitted, in one quick table
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest benchmarks/quick.py --quiet \
		--benchmark-columns=median,iqr,rounds --benchmark-sort=name --benchmark-max-time=0.2 $(ARGS)

peers: $(VENV)/.peers ## race the solvers against other libraries
	$(BIN)/python -m benchmarks.peers $(ARGS)

waits: $(VENV)/.dev ## measure start-up, compile time, growth and memory
	$(BIN)/python -m benchmarks.waits $(ARGS)

# asv exits 2 when some benchmark failed on some commit. That is a gap in a graph: publish the rest.
dashboard: $(VENV)/.dev ## benchmark the last COMMITS commits with asv, and write .asv/html
	$(BIN)/asv run --show-stderr $(PICK) $(ARGS) -- '--max-count=$(COMMITS) HEAD' || [ $$? -eq 2 ]
	$(BIN)/asv publish
	@echo "To look at it: $(BIN)/asv preview"

bench-gate: $(VENV)/.dev ## fail if HEAD takes more steps than BASE, or far more time
	$(BIN)/python -m benchmarks.gate '$(BASE)' $(PICK) $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' \
		|| { echo "smoothcheck needs Python 3.11 or later; name one with PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	@touch $(VENV)/.core $@

# okridge and python-tsp pin old dependencies, and run well on the current ones.
$(VENV)/.peers: $(VENV)/.dev
	$(INSTALL) --editable '.[peers]' requests
	$(INSTALL) --no-deps --ignore-requires-python okridge python-tsp
	@touch $@
