PYTHON ?= python3
BIN := .venv/bin
PACKAGES := schemas transforms runners pipelines

.PHONY: demo test lint typecheck clean

demo: .venv/installed
	@$(BIN)/python examples/demo.py

test: .venv/installed
	$(BIN)/pytest

lint: .venv/installed typecheck
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy has to see the four folders under one name, as they are once installed.
typecheck: .venv/installed
	@mkdir -p build/typecheck/scanveil
	@for package in $(PACKAGES); do ln -sfn ../../../$$package build/typecheck/scanveil/$$package; done
	$(BIN)/mypy

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	test -x $(BIN)/uv || $(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable '.[dev]'
	touch $@

clean:
	rm -rf .venv build dist *.egg-info
