PYTHON ?= $(shell command -v python3.11 || echo python3)
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
INSTALL := "$(BIN)/python" -m pip install --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: demo test lint types checkpoint-code

demo: $(VENV)/.installed
	"$(BIN)/etcdre" extract examples/call.txt

test: lint types
	"$(BIN)/pytest"

lint: $(VENV)/.installed-dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .

# mypy names a package after its folder, so it is shown the root through a link called etcdre.
types: $(VENV)/.installed-dev
	beside=$$(mktemp -d) && trap 'rm -r "$$beside"' EXIT && ln -s "$(CURDIR)" "$$beside/etcdre" && cd "$$beside" && \
	"$(BIN)/mypy" --config-file etcdre/pyproject.toml --cache-dir etcdre/.mypy_cache -p etcdre

# Run after changing a root module: each bundled checkpoint carries a copy of the code that it needs.
checkpoint-code: $(VENV)/.installed
	"$(BIN)/python" -c "from etcdre.publishing import refresh_bundled_code; refresh_bundled_code()"

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(VENV)/pyvenv.cfg
	$(INSTALL) .
	touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(VENV)/pyvenv.cfg
	$(INSTALL) ".[dev]"
	touch $@ $(VENV)/.installed
