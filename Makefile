# Each target sets up all that it needs. Choose another Python with PYTHON=python3.12.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench pins system

run: .venv/app
	$(BIN)/scalecalc

test: .venv/dev
	$(BIN)/pytest

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/dev
	$(BIN)/python -m benchmarks.speed

# Needs uv. It keeps the present versions where they still fit.
pins:
	uv pip compile -q pyproject.toml --universal --python-version 3.11 --no-header --no-annotate \
		-c requirements/constraints.txt -o requirements/app.txt
	uv pip compile -q pyproject.toml --universal --python-version 3.11 --no-header --no-annotate \
		--extra dev -c requirements/app.txt -o requirements/dev.txt

system:
	@sh packaging/system-libraries.sh "$(PYTHON)"

.venv/app .venv/dev: .venv/%: requirements/%.txt pyproject.toml | system
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r $<
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@
