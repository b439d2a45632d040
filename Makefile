PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint reference

demo: .venv/app.done
	$(BIN)/adjudica demo

test: .venv/test.done
	$(BIN)/pytest --numprocesses auto --maxprocesses 4

lint: .venv/lint.done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: .venv/app.done
	$(BIN)/python docs/make_reference.py

.venv/app.done: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --editable .
	touch $@

.venv/%.done: .venv/app.done
	$(BIN)/python -m pip install --editable '.[$*]'
	touch $@
