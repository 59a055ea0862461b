PYTHON ?= python3
BIN := .venv/bin
VENV := .venv/.installed
SANDBOX := $(BIN)/python -m tests.sandbox
SHARED_TESTS := pytest -n 4 --dist worksteal --durations 5 -m shared tests/cluster
# The broker's tests need no operator, so they run beside those that stop or change it.
OTHER_TESTS := pytest -n 4 --dist loadgroup --durations 5 -m "not shared" tests/cluster tests/kafka

# Under sudo, leave no root-owned caches in the checkout for a later plain run to trip over.
ifdef SUDO_UID
export PYTHONDONTWRITEBYTECODE := 1
export RUFF_NO_CACHE := true
export MYPY_CACHE_DIR := /dev/null
export PYTEST_ADDOPTS += -p no:cacheprovider
export HYPOTHESIS_STORAGE_DIRECTORY := $(HOME)/.cache/kafkalistener/hypothesis
endif

.PHONY: help demo test lint generate up reload down bench-consumer bench-scaling bench-reaction soak bench-operator

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-15s %s\n", $$1, $$2 }' Makefile

demo: $(VENV) ## Show a listener scaling on lag, on real Kafka and Kubernetes
	$(SANDBOX) run --no-examples -- python -m tests.demo

test: lint ## Run lint, types and every test tier
	$(BIN)/pytest -n 2 tests/unit
	$(SANDBOX) run -- sh -c '$(SHARED_TESTS); shared=$$?; $(OTHER_TESTS) && exit $$shared'

soak: $(VENV) ## Run the long tests, for about 50 minutes
	$(SANDBOX) run -- pytest -s $(wildcard tests/*/soak_*.py)

lint: $(VENV) ## Check style, types and the import layers
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

generate: $(VENV) ## Rewrite the generated files
	$(BIN)/python -m tests.generated

up: $(VENV) ## Start the sandbox with the chart installed
	$(SANDBOX) up

reload: $(VENV) ## Rebuild the image and upgrade the chart in the sandbox that is up
	$(SANDBOX) reload

down: $(VENV) ## Stop the sandbox
	$(SANDBOX) down

bench-consumer: $(VENV) ## Time the consumer beside its peers; ROWS='peers io', RUNS=5, OUT=file.json
	$(BIN)/python -m tests.benchmarks.consumer.peers
	$(if $(OUT),OUT="$(OUT)" )$(SANDBOX) run --kafka-only -- python -m tests.benchmarks.consumer $(if $(RUNS),--runs $(RUNS) )$(ROWS)

bench-scaling: $(VENV) ## Simulate the policy beside KEDA; TRACES='a.csv b.csv', OUT=file.json, PICTURE=file.svg
	$(BIN)/python -m tests.benchmarks.scaling $(if $(OUT),--out "$(OUT)" )$(if $(PICTURE),--picture "$(PICTURE)" )$(TRACES)

bench-reaction: $(VENV) ## Time scaling up and waking on the sandbox; OUT=file.json also writes the figures
	$(if $(OUT),OUT="$(OUT)" )$(SANDBOX) run --no-examples -- python -m tests.benchmarks.scaling.reaction

bench-operator: $(VENV) ## Measure the operator with 1,000 listeners; OUT=file.json also writes the figures
	$(if $(OUT),OUT="$(OUT)" )$(SANDBOX) run --no-examples -- python -m tests.benchmarks.operator

$(VENV): requirements/dev.txt pyproject.toml | $(BIN)/pip
	@echo "Installing the pinned Python packages into .venv"
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --requirement requirements/dev.txt
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation --editable .
	@touch $@
	@$(if $(SUDO_UID),chown -R "$(SUDO_UID):$(SUDO_GID)" .venv)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 15) or sys.exit("Python 3.15 or later is needed, and \
	this is %d.%d. Name another with: make PYTHON=python3.15" % sys.version_info[:2])'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || { \
	  package=$$($(PYTHON) -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])'); \
	  [ "$$(id -u)" = 0 ] || { echo "Python cannot make a venv. Run: sudo apt-get install $$package"; exit 1; }; \
	  echo "Installing the system package $$package"; \
	  apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $$package; }
	$(PYTHON) -m venv .venv
