# Needs only Python 3.11+ and make. If uv is missing, it is installed into .tools/.

PYTHON ?= python3
UV_VERSION := 0.14.0
UV := $(or $(shell command -v uv),.tools/bin/uv)

.PHONY: run test lint bench docs

run: | $(UV) .venv
	$(UV) run remembot $(ARGS)

test: | $(UV) .venv
	$(UV) run pytest $(ARGS)

lint: | $(UV) .venv
	$(UV) run ruff check
	$(UV) run ruff format --check
	$(UV) run mypy
	$(UV) run lint-imports

bench: | $(UV) .venv
	$(UV) run python -m benchmarks $(ARGS)

docs: | $(UV) .venv
	$(UV) run python -m bot.operations.reference

# Compiled once, as every start would otherwise take seconds longer where Python may not cache.
.venv: | $(UV)
	$(UV) sync --compile-bytecode

.tools/bin/uv:
	$(PYTHON) -m pip --version >/dev/null 2>&1 || $(MAKE) .tools/pip.whl
	PYTHONPATH=.tools/pip.whl $(PYTHON) -m pip install --quiet --upgrade --target .tools uv==$(UV_VERSION)

# Debian's Python comes without pip or ensurepip, but pip runs straight from its wheel.
PIP_URL := https://files.pythonhosted.org/packages/81/58/267b69da183283de67d6f1567dca30b7725f556a5a96451a096e426097e4/pip-26.3.1-py3-none-any.whl
PIP_SHA256 := 5a08f47025d7d2502ca1434017098ba9ad26ab253cbfde8065aa4accc0d22afb

.tools/pip.whl:
	mkdir -p .tools
	$(PYTHON) -c "import hashlib, pathlib, sys, urllib.request; \
	wheel = urllib.request.urlopen('$(PIP_URL)', timeout=60).read(); \
	hashlib.sha256(wheel).hexdigest() == '$(PIP_SHA256)' or sys.exit('pip: wrong checksum'); \
	pathlib.Path('$@').write_bytes(wheel)"
