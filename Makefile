PYTHON ?= python3
BIND ?= 127.0.0.1:8000
BIN := .venv/bin
GRAFT := $(BIN)/python manage.py
# The demo has a SQLite folder of its own, whatever .env and the environment say.
DEMO := env -u DATABASE_URL -u GRAFT_PUBLIC_URL -u GITHUB_APP_ID -u GITHUB_APP_PRIVATE_KEY_PATH \
	GRAFT_ENV_FILE=/dev/null GRAFT_DATA_DIR="$(CURDIR)/.demo"

.PHONY: demo run test check bench score constraints

demo: .venv/has-console
	@$(DEMO) $(GRAFT) graft_demo
	@echo 'To run those, first: . $(BIN)/activate; export GRAFT_DATA_DIR="$(CURDIR)/.demo"'
	@$(DEMO) $(GRAFT) graft_serve --bind $(BIND)

run: .venv/has-console
	@$(GRAFT) graft_serve --bind $(BIND)

test: .venv/has-test
	$(BIN)/pytest -n auto --maxprocesses 4 $(ARGS)

check: .venv/has-check
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/django-admin makemigrations --check --dry-run --settings tests.settings --pythonpath .

bench: .venv/has-test
	$(BIN)/pytest tests/benchmarks $(ARGS)

# Scores the `evidence` investigator. The first run clones a dozen small repositories from GitHub.
score: .venv/has-test
	$(BIN)/python -m tests.score $(ARGS)

# Pins the newest versions that pyproject.toml allows. Run it with the oldest Python supported.
constraints:
	$(PYTHON) -m venv --clear .cache/newest
	.cache/newest/bin/pip install --quiet '.[test,check]'
	.cache/newest/bin/pip list --format freeze \
		--exclude graft-console --exclude pip --exclude setuptools > constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt \
		-e '.$(if $(filter console,$*),,[$*])'
	@touch $@
