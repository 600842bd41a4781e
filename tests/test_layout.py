import ast
import configparser
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = ["cli", "benchmarks", "models", "synth", "metrics", "masks", "core"]
NOT_IN_THE_WHEEL = ("lacunar.benchmarks.speed", "lacunar.benchmarks.quality")


def folders_imported(path):
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level > len(package):
            yield from [node.module.split(".")[0]] if node.module else [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            assert not node.module.startswith("lacunar"), f"{path} should import relatively"


@pytest.mark.parametrize("layer", LAYERS)
def test_a_folder_imports_only_from_those_below(layer):
    allowed = set(LAYERS[LAYERS.index(layer) :])
    for path in (ROOT / layer).rglob("*.py"):
        assert set(folders_imported(path)) <= allowed, path


def test_setup_lists_every_package():
    config = configparser.ConfigParser()
    config.read(ROOT / "setup.cfg")
    found = {
        ".".join(("lacunar", *path.relative_to(ROOT).parts[:-1]))
        for layer in LAYERS
        for path in (ROOT / layer).rglob("__init__.py")
    }
    assert set(config["options"]["packages"].split()) == {n for n in found if not n.startswith(NOT_IN_THE_WHEEL)}


def loaded_by(code):
    script = f"import sys\ntry:\n    {code}\nfinally:\n    print(*sys.modules, file=sys.stderr)"
    return set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr.split()
    )


def test_help_loads_nothing_heavy():
    assert not loaded_by("from lacunar.cli.main import main; main(['--help'])") & {"numpy", "numba", "pandas"}


def test_the_library_loads_its_heavy_parts_only_when_needed():
    loaded = loaded_by("from lacunar import benchmarks, masks, metrics, models, synth")
    assert not loaded & {"torch", "colour", "matplotlib", "dask"}
