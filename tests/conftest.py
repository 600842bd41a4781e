import os
from dataclasses import dataclass
from pathlib import Path

import pytest

from lacunar.cli.main import main

ROOT = Path(__file__).parent.parent


@dataclass
class Run:
    exit_code: int
    stdout: str
    stderr: str


@pytest.fixture(scope="session")
def real_data():
    """Real murals, paintings and handwriting, whose licences keep them out of the repository."""
    folder = Path(os.environ.get("LACUNAR_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"no real test data in {folder}; LACUNAR_TEST_DATA names its folder")
    return folder


@pytest.fixture(scope="session")
def golden():
    return ROOT / "tests" / "golden"


@pytest.fixture
def lacunar(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Run(stopped.value.code or 0, *capsys.readouterr())

    return run
