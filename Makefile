PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.installed
ENGINE := $(VENV)/.native

.PHONY: generate native test lint conformance bench release lock

generate: $(READY)
	$(BIN)/prototab generate

native: $(ENGINE)

# The engine is optional. Once it is installed, it is kept up to date.
test: $(READY) $(wildcard $(ENGINE))
	$(BIN)/pytest -q -n auto --dist worksteal -m "not slow" $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check --exclude generated --exclude tests/golden .
	$(BIN)/mypy
	$(BIN)/prototab generate --check

conformance: $(READY)
	$(BIN)/pytest -q -n 2 --dist loadfile -m "slow or conformance" $(ARGS)

bench: $(READY)
	PYTHONPATH=generated:tests $(BIN)/python benchmarks/run.py $(ARGS)

release: $(READY)
	$(BIN)/prototab release $(ARGS)

lock:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml requirements/dev.in -o requirements/dev.txt

$(READY): requirements/dev.txt
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -r requirements/dev.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

$(ENGINE): $(READY) native/setup.py $(wildcard native/src/*/*)
	$(BIN)/python -m pip install --quiet --force-reinstall ./native
	touch $@
