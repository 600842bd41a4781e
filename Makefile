PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
PEERS := .venv/peers

.PHONY: install peers demo test lint bench gpu-check

install: $(INSTALLED)

$(INSTALLED): setup.cfg pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -e '.[dev]'
	touch $@

peers: $(PEERS)

demo: $(INSTALLED)
	$(BIN)/lacunar demo out/demo --overwrite

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

# Augraphy alone would bring a second OpenCV, which overwrites ours.
$(PEERS): $(INSTALLED)
	$(BIN)/pip install --quiet pytorch-fid spandrel_extra_arches scikit-learn requests
	$(BIN)/pip install --quiet --no-deps augraphy
	touch $@

bench: $(PEERS)
	$(BIN)/python -m lacunar.benchmarks.speed

gpu-check: $(INSTALLED)
	$(BIN)/python -m lacunar.benchmarks.speed.gpu_check
