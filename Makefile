WINDOWS := $(filter Windows_NT,$(OS))
PYTHON ?= $(if $(WINDOWS),python,python3)
SCRIPTS := $(if $(WINDOWS),Scripts,bin)
BIN := .venv/$(SCRIPTS)
OLDEST := .venv/oldest
TEST := -m pytest --numprocesses=auto --maxprocesses=4 --dist=loadgroup --no-loadscope-reorder

# Tests start many processes. Let those share bytecode, and keep idle BLAS threads from spinning.
unexport PYTHONDONTWRITEBYTECODE
test test-oldest: export OPENBLAS_THREAD_TIMEOUT = 4

# Stops, with the advice that follows it, under a Python that the requirements have no wheels for.
CHECK_PYTHON := -c "import platform, sys; \
	intel_mac = (sys.platform, platform.machine()) == ('darwin', 'x86_64'); \
	fits = (3, 11) <= sys.version_info[:2] and not (intel_mac and sys.version_info[:2] > (3, 13)); \
	needed = '3.11 to 3.13 on an Intel Mac' if intel_mac else '3.11 or later'; \
	fits or sys.exit('stbtm needs Python {}, but {} is {}.{}. {}'.format( \
	needed, sys.executable, sys.version_info[0], sys.version_info[1], sys.argv[1]))"
GET_PYTHON := Get that Python from python.org, and name it: make run PYTHON=python3.13

.PHONY: run test test-wheel test-oldest lint

run: .venv/installed
	$(BIN)/stbtm app

test: .venv/installed-dev
	$(BIN)/python $(TEST)

# Builds the wheel, installs it outside the checkout and uses it there.
test-wheel: .venv/installed-dev
	$(BIN)/python -m pytest -m wheel tests/browser

# The suite on exactly the lower bounds of the requirements.
test-oldest: .venv/installed-dev
	$(BIN)/uv venv --clear --python $(BIN)/python $(OLDEST)
	$(BIN)/uv pip install --python $(OLDEST) --resolution lowest-direct --editable . \
		-r requirements.txt -r requirements-cluster.txt -r requirements-dev.txt
	$(OLDEST)/$(SCRIPTS)/python $(TEST)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

.venv/pyvenv.cfg:
	@$(PYTHON) $(CHECK_PYTHON) "$(GET_PYTHON)"
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.txt | .venv/pyvenv.cfg
	@$(BIN)/python $(CHECK_PYTHON) "Delete the folder .venv. $(GET_PYTHON)"
	$(BIN)/python -m pip install --editable .
	echo > $@

.venv/installed-dev: pyproject.toml $(wildcard requirements*.txt) | .venv/pyvenv.cfg
	@$(BIN)/python $(CHECK_PYTHON) "Delete the folder .venv. $(GET_PYTHON)"
	$(BIN)/python -m pip install --editable ".[dev]"
	echo > $@
