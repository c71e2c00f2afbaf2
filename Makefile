PYTHON ?= python3
BIN := .venv/bin
PACKAGES := schemas transforms runners pipelines
FLINK_MINOR ?= 1.20
FLINK_LIBRARIES := build/flink/libraries-1.20.5
FLINK_JAR := build/flink/beam-runners-flink-$(FLINK_MINOR).jar
PRISM := build/prism/prism
WEED := build/seaweedfs/bin/weed

.PHONY: lexicon scorer demo test test-flink flink-jar prism store java bench lint typecheck tesseract browser clean

demo: .venv/installed
	@command -v tesseract >/dev/null || echo "Pictures and scanned pages need Tesseract: run 'make tesseract'."
	@$(BIN)/python examples/demo.py

# Without Java, Go, micromamba or a browser, the tests that need them skip and say so. CI has all.
test: .venv/installed tesseract
	-@$(MAKE) --no-print-directory --keep-going java browser prism store
	SCANVEIL_PRISM=$(abspath $(PRISM)) SCANVEIL_WEED=$(abspath $(WEED)) \
		$(BIN)/pytest -n 2 --dist worksteal

test-flink: .venv/installed java store $(FLINK_JAR) $(FLINK_LIBRARIES)/installed
	SCANVEIL_FLINK_JAR=$(abspath $(FLINK_JAR)) FLINK_HOME=$(abspath $(FLINK_LIBRARIES))/pyflink \
		SCANVEIL_WEED=$(abspath $(WEED)) $(BIN)/pytest tests/runners/flink

prism: $(PRISM)

$(PRISM): | .venv/installed
	GOBIN=$(abspath $(@D)) go install github.com/apache/beam/sdks/v2/go/cmd/prism@v$$(\
		$(BIN)/python -c 'from importlib.metadata import version; print(version("apache-beam"))')

store: $(WEED)

$(WEED):
	@command -v micromamba >/dev/null || { echo "The tests' object store, SeaweedFS, comes through micromamba."; exit 1; }
	micromamba create --yes --quiet --prefix $(abspath $(@D)/..) --channel conda-forge seaweedfs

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

# Both fetch openly licensed packages, and rewrite a file that is committed.
lexicon: .venv/installed
	$(BIN)/python -m scanveil.transforms.detect.training.build_lexicon

# LOGS names files of labelled logs. docs/detection.md says which the shipped weights have seen.
scorer: .venv/installed
	$(BIN)/python -m scanveil.transforms.detect.training.train tests/transforms/detect/cases/*.txt $(LOGS)

bench: .venv/installed tesseract
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/linearity.py
	$(BIN)/python benchmarks/names.py

# Installs Debian packages where that needs no password, and otherwise says how.
# $(call provide,PROGRAMS,DEBIAN PACKAGES,FEDORA PACKAGES,HOMEBREW PACKAGES)
provide = { $(foreach program,$(1),command -v $(program) &&) true; } >/dev/null \
	|| { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -qq -y $(2) >/dev/null; } \
	|| { printf '%s\n' "This needs: $(1). Install with one of these:" \
		"  sudo apt-get install $(2)" "  sudo dnf install $(3)" "  brew install $(4)"; exit 1; }

tesseract:
	@$(call provide,tesseract,tesseract-ocr tesseract-ocr-por,tesseract tesseract-langpack-por,tesseract tesseract-lang)

java:
	@$(call provide,javac mvn,default-jdk-headless maven,java-17-openjdk-devel maven,openjdk@17 maven)

browser:
	@$(call provide,chromedriver,chromium chromium-driver,chromium chromedriver,chromedriver)

lint: .venv/installed typecheck
	PYTHONPATH=build/typecheck $(BIN)/lint-imports --no-cache
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy and import-linter have to see the four folders under one name, as they are once installed.
typecheck: .venv/installed
	@mkdir -p build/typecheck/scanveil
	@for package in $(PACKAGES); do ln -sfn ../../../$$package build/typecheck/scanveil/$$package; done
	@touch build/typecheck/scanveil/__init__.py
	$(BIN)/mypy

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	test -x $(BIN)/uv || $(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable '.[dev]'
	$(BIN)/python -m compileall -q $(PACKAGES)
	touch $@

clean:
	rm -rf .venv build dist *.egg-info
