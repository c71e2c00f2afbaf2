PYTHON ?= python3
BIN := .venv/bin
PACKAGES := schemas transforms runners pipelines

.PHONY: demo test bench lint typecheck tesseract clean

demo: .venv/installed
	@command -v tesseract >/dev/null || echo "Pictures and scanned pages need Tesseract: run 'make tesseract'."
	@$(BIN)/python examples/demo.py

test: .venv/installed tesseract
	$(BIN)/pytest

bench: .venv/installed tesseract
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/linearity.py

# Installs it where that needs no password, and otherwise says how.
tesseract:
	@command -v tesseract >/dev/null || { [ "$$(id -u)" = 0 ] && apt-get update -qq \
		&& apt-get install -qq -y tesseract-ocr tesseract-ocr-por >/dev/null; } || { \
		echo "Tesseract is missing. Install it with one of these:"; \
		echo "  sudo apt-get install tesseract-ocr tesseract-ocr-por"; \
		echo "  sudo dnf install tesseract tesseract-langpack-por"; \
		echo "  brew install tesseract tesseract-lang"; exit 1; }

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
