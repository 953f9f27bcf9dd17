# Needs only python3 (3.11 or later) and make. Everything is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin
# Hundreds of tests start the command, and each would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-clients lint reference

.venv/.installed: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint requirements-dev.txt --editable .
	touch $@

.venv/.installed-dev: .venv/.installed
	$(BIN)/python -m pip install --quiet --requirement requirements-dev.txt
	touch $@

demo: .venv/.installed
	@PATH="$(CURDIR)/$(BIN):$$PATH" python examples/demo.py

test: .venv/.installed-dev
	$(BIN)/python -m pytest -n auto --dist worksteal $(ARGS)
	@if $(BIN)/python tests/support/postgres.py; then \
		$(BIN)/python -m pytest -n auto --dist worksteal --database postgres $(ARGS); \
	else \
		echo "Left out: the run on PostgreSQL. Put it, with pgvector, on PATH or in POSTGRES_BIN."; \
	fi

# The real clients, and the Node.js and PowerShell that they are tried with. Needs micromamba.
CLIENTS ?= $(CURDIR)/.cache/clients

$(CLIENTS)/.installed: tests/clients/package.json tests/clients/package-lock.json
	rm -rf "$(CLIENTS)/tools"
	timeout 300 micromamba create --quiet --yes --prefix "$(CLIENTS)/tools" --channel conda-forge \
		nodejs=24.16.0 powershell=7.6.6
	cp $^ "$(CLIENTS)"
	PATH="$(CLIENTS)/tools/bin:$$PATH" timeout 900 npm ci --prefix "$(CLIENTS)" \
		--no-audit --no-fund --loglevel error
	touch $@

# In namespaces of their own: no network but loopback, and no process outlives the run.
test-clients: .venv/.installed-dev $(CLIENTS)/.installed
	CLIENTS="$(CLIENTS)" timeout --kill-after 10 1200 \
		unshare $$([ "$$(id -u)" = 0 ] || echo --map-root-user) --net --pid --kill-child --mount-proc \
		$(BIN)/python -m pytest tests/clients -n 2 --dist worksteal $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: .venv/.installed
	$(BIN)/python scripts/command_reference.py > docs/commands.md
