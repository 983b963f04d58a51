PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

# Set here, since some systems keep the computer's name in the environment under NAME.
NAME := my-game

.PHONY: reproduce new test lab bench site

reproduce: $(READY)
	$(BIN)/python -m analysis reproduce $(if $(ONLY),--only "$(ONLY)")

new: $(READY)
	$(BIN)/python -m analysis new "$(NAME)"

test: $(READY)
ifdef ONLY
	$(BIN)/pytest -q --only="$(ONLY)" notebooks tests/collection/test_house_rules.py
else
	$(BIN)/ruff check .
	$(BIN)/ruff format --check analysis tests docs conftest.py
	$(BIN)/mypy
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadscope
endif

# JupyterLab hides the figures of a notebook that it does not trust. Trust only those that git tracks.
lab: $(READY)
	git ls-files -z 'notebooks/*.ipynb' | xargs -0 $(BIN)/jupyter trust >/dev/null || true
	$(BIN)/jupyter lab --ServerApp.root_dir=. --FileContentsManager.preferred_dir=notebooks

site: $(READY)
	$(BIN)/python docs/site/build.py

bench: $(READY)
	$(BIN)/python -m tests.benchmarks $(ONLY)

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Name one: make PYTHON=python3.13")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[test,site,bench]'
	touch $@
