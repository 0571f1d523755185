PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test lint wheel-check windows-check bench simulate samples pdf-libraries

demo: .venv/installed pdf-libraries
	$(BIN)/rocaudit demo

test: .venv/installed-dev pdf-libraries
	$(BIN)/pytest -q -n auto --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: .venv/installed-dev pdf-libraries
	sh scripts/check_wheel.sh

windows-check: .venv/installed-dev
	sh scripts/check_windows.sh

bench: .venv/installed-dev .venv-peers/installed pdf-libraries
	@test -d .tools/r/lib/R/library/riskRegression || micromamba create --quiet --yes --prefix "$$PWD/.tools/r" -c conda-forge r-base r-proc r-survival r-riskregression || echo "Without micromamba, the R packages are timed only if R has them."
	$(BIN)/python benchmarks/speed.py

simulate: .venv/installed-dev
	$(BIN)/python benchmarks/simulations/run.py $(ARGS)

samples: .venv/installed pdf-libraries
	sh scripts/make_samples.sh

pdf-libraries: .venv/installed
	@sh scripts/pdf_libraries.sh $(BIN)/python

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "rocaudit needs Python 3.11 or later: run make with PYTHON=python3.11")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/installed: requirements.txt pyproject.toml | $(BIN)/python
	$(PIP) -r requirements.txt
	$(PIP) --no-deps -e .
	@touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(PIP) -r requirements-dev.txt
	@touch $@

# Evidently needs an older pandas, so it gets an environment of its own.
.venv-peers/installed: benchmarks/requirements-peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet -r $<
	@touch $@
