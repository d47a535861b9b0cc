PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: demo test benchmark browser

demo: .venv/installed
	$(BIN)/quoth ask "When is the rent due?" examples/lease.md

test: .venv/installed-for-tests browser
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

benchmark: .venv/installed-for-tests
	$(BIN)/python benchmarks/reading.py $(DATA)

# The page and the report are tested in Chromium: the system's, Debian's for root, or else Playwright's.
browser: .venv/installed-for-tests
	command -v chromium >/dev/null \
	|| { [ -w /var/lib/dpkg ] && grep -q ^ID=debian /etc/os-release && apt-get update -qq \
	     && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium; } \
	|| $(BIN)/playwright install chromium

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-for-tests: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --group dev --editable ".[all]"
	touch $@
