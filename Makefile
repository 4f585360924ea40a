# `make` lists the targets. ARGS="..." passes arguments on, as in: make run ARGS="domain=position"

PYTHON ?= python3
BIN := .venv/bin
# A virtual environment holds absolute paths, so a moved checkout needs a new one.
READY := .venv/ready-$(firstword $(shell pwd | cksum))
# Every benchmark that can be run, but for the records, which take half an hour.
BENCHMARKS = $(filter-out xcs_records,$(basename $(notdir $(shell grep -l __main__ benchmarks/*.py))))
TEST := $(BIN)/python -m pytest

# uv is many times faster than pip, but does not read pip's settings, such as a mirror.
install = $(BIN)/uv pip install -q -p .venv --compile-bytecode $(1) || $(BIN)/pip install -q $(1)

.PHONY: help setup run compare ui benchmark paper course test test-slow test-slurm coverage lint bench lock clean

help:  ## list these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-12s%s\n", $$1, $$2}' Makefile

setup: $(READY)  ## build .venv with the locked versions

run: $(READY)  ## XCS on the 6-multiplexer, three seeds, then mean ± std
	$(BIN)/python -m src.run learner=xcs sampler=ris -m seed=0,1,2 $(ARGS)

compare: $(READY)  ## mean ± std of the stored runs
	@$(BIN)/python -m src.compare $(ARGS)

ui: $(READY)  ## browse the stored runs in the MLflow UI
	@$(BIN)/knowgen ui $(ARGS)

benchmark: $(READY)  ## which learner recovers which concept, from how many rows
	$(BIN)/knowgen study benchmark $(ARGS)

paper: $(READY)  ## the sampling study: 480 runs of XCS, then a report
	$(BIN)/knowgen study paper $(ARGS)

course: $(READY)  ## the course study: tree, kNN and perceptron, then a report
	$(BIN)/knowgen study course $(ARGS)

test: $(READY)  ## the tests
	$(TEST) -n auto --dist worksteal $(ARGS)

test-slow: $(READY)  ## the tests with real signals, servers, browsers and installs
	$(if $(ARGS),,$(TEST) -m "slow and not alone" -n auto --dist worksteal)
	$(TEST) -m "$(if $(ARGS),slow,alone)" $(ARGS)

test-slurm: $(READY)  ## a sweep on a real one-node Slurm (needs root, slurm-wlm and munge)
	unshare -n $(TEST) -m slurm $(ARGS)

coverage: $(READY)  ## the tests, and the lines of the source that they do not reach
	$(TEST) -n auto --dist worksteal --cov=src/knowgen --cov-report=term-missing:skip-covered $(ARGS)

lint: $(READY)  ## ruff, mypy and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

bench: $(READY)-bench  ## the measurements in the docs; ARGS="estimates optimal" picks some
	@for name in $(or $(ARGS),$(BENCHMARKS)); do $(BIN)/python -m benchmarks.$$name || exit; done

lock: $(READY)  ## update requirements.lock from pyproject.toml
	$(BIN)/uv pip compile -q pyproject.toml --universal --python-version 3.11 --extra dev \
		--extra learners --extra river --extra optuna --extra slurm \
		--no-header --no-annotate -o requirements.lock $(ARGS)

clean:  ## remove .venv and caches; stored runs and reports stay
	rm -rf .venv dist .mypy_cache .pytest_cache .ruff_cache
	find src tests benchmarks -name __pycache__ -prune -exec rm -rf {} +

$(READY): pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "knowgen needs Python 3.11 or newer. Try: make PYTHON=python3.12" >&2; exit 1; }
	@echo "Setting up .venv, which takes about a minute." >&2
	@$(PYTHON) -m venv --clear .venv
	@$(BIN)/pip install -q --disable-pip-version-check -c requirements.lock uv >&2
	@$(call install,-r requirements.lock -e .)
	@$(BIN)/python -m compileall -q src
	@touch $@

$(READY)-bench: $(READY)
	@$(call install,-c requirements.lock -e '.[bench]')
	@touch $@
