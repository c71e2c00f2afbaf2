PYTHON ?= python3
BIN := .venv/bin
PACKAGES := schemas transforms runners pipelines
FLINK_MINOR ?= 1.20
FLINK_LIBRARIES := build/flink/libraries-1.20.5
FLINK_JAR := build/flink/beam-runners-flink-$(FLINK_MINOR).jar

.PHONY: demo test test-flink flink-jar java bench lint typecheck tesseract clean

demo: .venv/installed
	@command -v tesseract >/dev/null || echo "Pictures and scanned pages need Tesseract: run 'make tesseract'."
	@$(BIN)/python examples/demo.py

test: .venv/installed tesseract
	$(BIN)/pytest

test-flink: .venv/installed java $(FLINK_JAR) $(FLINK_LIBRARIES)/installed
	SCANVEIL_FLINK_JAR=$(abspath $(FLINK_JAR)) FLINK_HOME=$(abspath $(FLINK_LIBRARIES))/pyflink \
		$(BIN)/pytest tests/flink

flink-jar: $(FLINK_JAR)
	@echo "export SCANVEIL_FLINK_JAR=$(abspath $(FLINK_JAR))"

$(FLINK_JAR): runners/deploy/pom.xml runners/deploy/java/*.java | java
	rm -rf build/flink/maven
	mvn --quiet --batch-mode --file $< -Dflink.minor=$(FLINK_MINOR) package
	mv build/flink/maven/beam-flink-runner.jar $@

$(FLINK_LIBRARIES)/installed: | .venv/installed
	$(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps --target $(@D) \
		apache-flink-libraries==$(lastword $(subst -, ,$(@D)))
	touch $@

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

java:
	@{ command -v javac && command -v mvn; } >/dev/null || { [ "$$(id -u)" = 0 ] \
		&& apt-get update -qq && apt-get install -qq -y default-jdk-headless maven >/dev/null; } || { \
		echo "A JDK (17) or Maven is missing. Install them with one of these:"; \
		echo "  sudo apt-get install openjdk-17-jdk-headless maven"; \
		echo "  sudo dnf install java-17-openjdk-devel maven"; exit 1; }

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
