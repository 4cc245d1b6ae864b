# The usual jobs, on top of CMake. Each first installs the Debian packages that it needs and that are missing.
JOBS ?= $(shell nproc)
PYTHON ?= /usr/bin/python3
CORPUS ?= ../shared/corpus
FUZZ_SECONDS ?= 600
export HTSCAN_CORPUS = $(abspath $(CORPUS))

NEED = @scripts/install-packages.sh
C_FILES = $(shell find src include tests examples bench -name '*.[ch]' -not -path 'tests/fixtures/*')
PYTHON_FOLDERS = tests/cli bench scripts

# $(call build,FOLDER,CMAKE OPTIONS,TARGETS)
build = cmake -S . -B $(1) -G Ninja --log-level=WARNING $(2) >/dev/null && cmake --build $(1) -j $(JOBS) --target $(3)
# $(call run_tests,FOLDER)
run_tests = ctest --test-dir $(1) -j $(JOBS) --output-on-failure --no-tests=error && HTSCAN=$(1)/htscan $(PYTHON) -m pytest -q -rs

.PHONY: all demo test sanitize lint format models bench package fuzz clean

all:
	$(NEED) build
	$(call build,build,,all)

demo: all
	build/htscan scan examples/infected --witness-dir build/demo; test $$? = 1
	@echo
	build/htscan scan examples/clean

test: all
	$(NEED) test
	$(call build,build,,unit_tests)
	$(call run_tests,build)

sanitize:
	$(NEED) build test
	$(call build,build-sanitize,-DHTSCAN_SANITIZE=ON,htscan unit_tests)
	$(call run_tests,build-sanitize)

lint: all
	$(NEED) lint
	$(PYTHON) scripts/check_layers.py
	@clang-format --dry-run -Werror $(C_FILES)
	$(PYTHON) -m black --check -q --diff $(PYTHON_FOLDERS)
	$(PYTHON) -m flake8 $(PYTHON_FOLDERS)
	$(PYTHON) -m mypy bench scripts
	@echo $(filter %.c,$(C_FILES)) | xargs -n 8 -P $(JOBS) clang-tidy -p build --quiet --extra-arg=-fno-caret-diagnostics

format:
	$(NEED) lint
	@clang-format -i $(C_FILES)
	$(PYTHON) -m black -q $(PYTHON_FOLDERS)

# Each models/NAME.sh trains models/NAME.model. MODELS=NAME picks some.
MODELS ?= $(basename $(notdir $(wildcard models/*.sh)))
models: all
	for name in $(MODELS); do HTSCAN=$(abspath build/htscan) bash models/$$name.sh || exit; done
	$(call build,build,,all)

# BENCH=NAME picks some of bench/*.py. Peers are taken from PATH, this Python too.
bench: all
	$(NEED) bench
	python3 bench/harness.py $(BENCH)

package: all
	$(NEED) package
	cd build && cpack -G DEB

# FUZZERS=NAME picks some of tests/fuzz/NAME_fuzz.c. Each starts from the test fixtures.
FUZZERS ?= $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
fuzz:
	$(NEED) build fuzz
	$(call build,build-fuzz,-DCMAKE_C_COMPILER=clang -DHTSCAN_FUZZ=ON,$(FUZZERS:=_fuzz))
	echo $(FUZZERS) | xargs -n 1 -P $(JOBS) scripts/fuzz.sh $(FUZZ_SECONDS)

clean:
	rm -rf build build-sanitize build-fuzz
