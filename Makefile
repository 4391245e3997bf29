PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
BUILT_FROM := pyproject.toml setup.py $(shell find index rerank searcher -name '*.pyx' -o -name '*.pxd' -o -name '*.h')

.PHONY: demo test test-all lint docs

demo: $(VENV)/installed
	$(BIN)/search data/examples/query.txt --in data/examples/documents --top 10 --index $(VENV)/demo-index

test: $(VENV)/installed-tools
	$(BIN)/pytest -n auto --dist loadfile -m "not slow" $(PYTEST_OPTIONS)

test-all: $(VENV)/installed-tools
	$(BIN)/pytest -n auto --dist loadfile $(PYTEST_OPTIONS)

docs: $(VENV)/installed-tools
	$(BIN)/mkdocs build

lint: $(VENV)/installed-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: $(BUILT_FROM) | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

# All the tools come at once, since each install compiles the core again.
$(VENV)/installed-tools: $(BUILT_FROM) | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[test,lint,docs]'
	touch $@
