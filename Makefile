PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint types layers docs calibration bench

run: .venv/has-app
	$(BIN)/paribus

# One thread per worker: the workers already fill the cores.
test: .venv/has-test
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --dist loadfile

lint: .venv/has-lint types layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	npx --yes oxlint@1.100.0 --deny-warnings assets paribus/web
	$(BIN)/pyright callbacks/install.py paribus/reporting.py  # editors resolve the mapped folders

# mypy does not follow setuptools' package-dir mapping, so it gets the installed layout as symlinks.
types: .venv/has-lint
	rm -rf build/typing/paribus && mkdir -p build/typing/paribus
	cd build/typing/paribus && ln -s ../../../paribus/* ../../../explain_core ../../../components ../../../callbacks ../../../assets .
	ln -sf ../../app.py build/typing/
	cd build/typing && ../../$(BIN)/mypy --config-file ../../pyproject.toml -p paribus -m app

layers: types
	cd build/typing && ../../$(BIN)/lint-imports --no-cache --no-logo ../../pyproject.toml

docs: .venv/has-docs
	$(BIN)/mkdocs build

calibration: .venv/has-bench
	$(BIN)/python -m benchmarks.calibration
	OMP_NUM_THREADS=1 $(BIN)/python -m benchmarks.calibration.public_tables
	$(BIN)/python -m benchmarks.findings

bench: .venv/has-test .venv/has-bench
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.load --gunicorn --changes 50 --against 157e306
	$(BIN)/python -m benchmarks.load --gunicorn --changes 50 --against 157e306 --hurried

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-app: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
