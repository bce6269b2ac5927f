PYTHON ?= python3
PORT ?= 9092
BIN := .venv/bin

.PHONY: run test lint kafka faults bench lock

run: .venv/installed
	@$(BIN)/placeguard run $(ARGS)

test: lint
	$(BIN)/pytest -n 2 $(ARGS)

kafka: .venv/installed
	@$(BIN)/python -m placeguard.local.kafka build/kafka $(PORT)

faults: .venv/installed
	$(BIN)/python -m tests.faults $(ARGS)

bench: .venv/installed
	$(BIN)/python -m benchmarks $(ARGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev pyproject.toml --output-file requirements.lock $(ARGS)

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/installed: requirements.lock pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python .venv --compile-bytecode -r requirements.lock -e .
	@touch $@
