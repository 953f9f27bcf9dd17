# Needs only python3 (3.11 or later) and make. Everything is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin
# Hundreds of tests start the command, and each would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint reference

.venv/.installed: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint requirements-dev.txt --editable .
	touch $@

.venv/.installed-dev: .venv/.installed
	$(BIN)/python -m pip install --quiet --requirement requirements-dev.txt
	touch $@

demo: .venv/.installed
	@PATH="$(CURDIR)/$(BIN):$$PATH" sh examples/demo/run.sh

test: .venv/.installed-dev
	$(BIN)/python -m pytest -n auto $(ARGS)
	@if $(BIN)/python tests/support/postgres.py; then \
		$(BIN)/python -m pytest -n auto --database postgres $(ARGS); \
	else \
		echo "Left out: the run on PostgreSQL. Put it, with pgvector, on PATH or in POSTGRES_BIN."; \
	fi

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: .venv/.installed
	$(BIN)/python scripts/command_reference.py > docs/commands.md
