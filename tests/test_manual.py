"""The manual's commands and Python run, made small, and its links lead somewhere."""

import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from skimage import data
from typer.main import get_command

from lacunar import masks, models, synth
from lacunar.cli.main import app
from lacunar.core.images import write_image
from lacunar.core.weights import WEIGHTS, fetch

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
# Later options win, so these are appended.
SHRINKING = {
    "synth palimpsest": "-n 3 --size 400x320",
    "masks": "-n 2",
    "train": "--minutes 0.02",
    "reproduce": "--budget smoke",
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def commands(page):
    return re.findall(r"^lacunar (.*)", "".join(blocks(page, "sh")), re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@each_page
def test_every_command_shown_has_its_options(page):
    for line in re.findall(r"(?:^|[` /])lacunar ([a-z][^`#\n]*)", page.read_text(encoding="utf-8"), re.MULTILINE):
        command, words = get_command(app), line.split()
        if words[0] == "import":
            continue
        while hasattr(command, "commands") and words:
            command = command.commands[words.pop(0)]
        options = {name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)}
        assert {word for word in words if re.match(r"--?[a-z]", word)} <= options | {"--help"}, line


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """The files that the manual supposes its reader to have."""
    root = tmp_path_factory.mktemp("manual")
    pictures = {"a": data.astronaut(), "b": data.coffee(), "c": data.chelsea(), "d": data.rocket()}
    for name, whole in pictures.items():
        picture, mask = np.ascontiguousarray(whole[:260, :270]), masks.random_walk((260, 270), 0.2, rng=0)
        files = {"paintings": picture, "truth": picture, "masks": mask, "damaged": picture * ~mask[..., None]}
        files |= {"ours": models.load("biharmonic")(picture, mask), "lama": models.load("telea")(picture, mask)}
        for folder, pixels in files.items():
            write_image(root / folder / f"{name}.png", pixels)
    synth.write_murals(root / "paintings", root / "murals")
    synth.write_palimpsests(root / "pages", count=3, settings=replace(synth.PRESETS["sgp"], size=(640, 620)))
    models.inpaint(root / "pages", root / "restored-pages", model="telea")
    page = synth.palimpsest(seed=5, size=(900, 700))
    write_image(root / "folio.tif", page.image)
    for index, letter in enumerate(page.letters[3:12]):
        left, top, right, bottom = letter.box
        write_image(
            root / "hand" / letter.char / f"{index}.png", page.truth[top - 6 : bottom + 6, left - 6 : right + 6]
        )
    return root


@pytest.fixture(scope="module")
def weights(tmp_path_factory, real_data):
    folder = tmp_path_factory.mktemp("weights")
    (folder / WEIGHTS["alexnet"].file).symlink_to(real_data / "weights" / "alexnet-features.safetensors")
    for name in ("vgg16", "imagenet-inception"):
        (folder / WEIGHTS[name].file).symlink_to(fetch(name))
    return folder


@pytest.fixture
def folder(workspace, weights, tmp_path, monkeypatch):
    monkeypatch.setenv("LACUNAR_WEIGHTS", str(weights))
    monkeypatch.setenv("LACUNAR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("LACUNAR_OFFLINE", "1")
    monkeypatch.chdir(shutil.copytree(workspace, tmp_path / "work"))


@pytest.mark.smoke
@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_commands_run(page, folder, lacunar):
    for line in commands(page):
        smaller = next((options for start, options in SHRINKING.items() if line.startswith(start)), "")
        run = lacunar(*shlex.split(line.partition(" > ")[0], comments=True), *smaller.split())
        assert run.exit_code == 0, f"{line}\n{run.stderr}"


@pytest.mark.smoke
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_runs(page, folder):
    names = {}
    exec(compile("\n".join(blocks(page, "python")), page.name, "exec"), names)
    assert any(
        getattr(value, "__module__", getattr(value, "__name__", "")).startswith("lacunar") for value in names.values()
    )
