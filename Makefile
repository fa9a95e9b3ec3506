PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
COMPILED := pyproject.toml setup.py $(shell find piglet -name '*.px[id]' -o -name '*.pyx' -o -name '*.[ch]') \
	$(wildcard $(patsubst %.pxd,%.py,$(shell find piglet -name '*.pxd')))

.PHONY: play test lint clean

# For example: make play ARGS="game.gb --time 5m"
play: $(VENV)/.for-play
	$(BIN)/piglet play $(ARGS)

# The slow tests take as long as all the others, so they run only in CI, or with ALL=1.
# Tests start many processes, and with PYTHONDONTWRITEBYTECODE each would compile Piglet again.
test: $(VENV)/.for-test
	$(BIN)/python -m compileall -q piglet
	$(BIN)/pytest -n auto --dist worksteal $(if $(ALL)$(CI),,-m "not slow") $(ARGS)

lint: $(VENV)/.for-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

clean:
	rm -rf $(VENV) build
	find piglet -name '*.so' -delete

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.for-play: $(COMPILED) | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.for-test: $(COMPILED) | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ $(VENV)/.for-play
