PYTHON ?= python3
BIN := .venv/bin
READY := .venv/installed .venv/kernels

.PHONY: install run test lint kafka redis faults bench docs lock

install: $(READY)

run: $(READY)
	@$(BIN)/placeguard run $(ARGS)

test: lint $(READY)
	$(BIN)/pytest -n 2 $(ARGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

kafka: PORT ?= 9092
redis: PORT ?= 6379
kafka redis: .venv/installed
	@$(BIN)/python -m placeguard.local $@ build/$@ $(PORT)

faults: $(READY)
	$(BIN)/python -m tests.faults $(ARGS)

bench: $(READY)
	$(BIN)/python -m benchmarks $(ARGS)

docs: .venv/installed
	$(BIN)/python -m docs.generate

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev pyproject.toml --output-file requirements.lock $(ARGS)

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/installed: requirements.lock pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python .venv --compile-bytecode -r requirements.lock -e .
	$(BIN)/python -m compileall -q shared services
	@touch $@

# Numba keeps a cached kernel even when one that it calls, in another file, has changed.
.venv/kernels: $(shell grep -rl --include='*.py' numba shared) | .venv/installed
	@find shared -name '*.nb[ic]' -delete
	@touch $@
