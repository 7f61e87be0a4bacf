PYTHON ?= python3
BIN := .venv/bin
# Three processes keep two cores busy, since the tests of Ray mostly wait. The order of
# the files is that of tests/conftest.py.
PYTEST := $(BIN)/pytest -n 3 --dist loadfile --no-loadscope-reorder
RAY ?= $(shell sed -n 's/.*"ray\[default\]>=\([0-9.]*\),.*/\1/p' pyproject.toml)
RAY_TESTS ?= tests/cluster
BIOME := npx --yes @biomejs/biome@2.6.12

.PHONY: demo docs test test-all install-ray test-ray test-ssh test-slurm lint wheel

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(PIP_FLAGS) --editable '.[test]'
	touch $@

demo: .venv/installed
	rm -rf build/demo
	$(BIN)/distbn sample alarm --rows 5000 --out build/demo/alarm.csv
	$(BIN)/distbn learn build/demo/alarm.csv --out build/demo/run --workers 2
	$(BIN)/distbn compare build/demo/run alarm

docs: .venv/installed
	$(BIN)/python docs/make_api.py >docs/api.md

test: .venv/installed
	$(PYTEST) -m 'not slow'

test-all: .venv/installed
	$(PYTEST)

.venv/ray-%/installed: | .venv/installed
	$(BIN)/pip install --quiet $(PIP_FLAGS) --upgrade --no-warn-conflicts --target $(@D) 'ray[default]==$*'
	touch $@

install-ray: .venv/ray-$(RAY)/installed

# The cluster tests on another release of Ray, by default the oldest that pyproject.toml allows.
test-ray: install-ray
	PYTHONPATH="$(CURDIR)/.venv/ray-$(RAY)$${PYTHONPATH:+:$$PYTHONPATH}" \
		$(PYTEST) $(RAY_TESTS)

# `ray up` and `ray submit` on three throwaway hosts. Needs root, sshd, rsync and iproute2.
test-ssh: .venv/installed
	$(BIN)/python -m tests.cluster.over_ssh

# The two sbatch scripts on a throwaway Slurm. Needs root, slurm-wlm, munge, iproute2 and strace.
test-slurm: .venv/installed
	$(BIN)/python -m tests.cluster.on_slurm

wheel: .venv/installed
	rm -f dist/*.whl
	$(BIN)/python -m build --wheel --no-isolation

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIOME) ci --error-on-warnings
	$(BIN)/mypy
