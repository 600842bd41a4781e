from dataclasses import replace

import pytest

from lacunar import metrics, models, synth
from lacunar.core.parallel import Workers

TINY = {"widths": [8, 12, 16], "blocks": [1, 1, 1], "patch": 64, "batch": 4, "validation_patches": 4}


def test_a_restorer_learns_from_nothing(tmp_path):
    weights = models.train("undertext", "stream:sgp", tmp_path, changes=TINY | {"steps": 150, "also": ""}, jobs=1)
    page = synth.palimpsest(seed=1, size=(500, 400))
    learned, smooth = (
        metrics.psnr(page.truth, restorer(page.image, page.mask), mask=page.mask)
        for restorer in (models.load("undertext", weights), models.load("biharmonic"))
    )
    assert learned > smooth + 0.2


def test_the_finder_learns_from_nothing(tmp_path):
    weights = models.train("overtext", "stream:sgp", tmp_path, changes=TINY | {"steps": 80}, jobs=1)
    page = synth.palimpsest(seed=1, size=(500, 400))
    found = models.find_overtext(page.image, weights)
    assert (found & page.mask).sum() / (found | page.mask).sum() > 0.6


@pytest.mark.parametrize("model", ["undertext", "mural"])
def test_the_bundled_weights_adapt_and_the_run_names_its_model(lacunar, tmp_path, model):
    settings = replace(synth.PRESETS["sgp"], size=(320, 256))
    synth.write_palimpsests(tmp_path / "pages", count=3, settings=settings, workers=Workers(1))
    (tmp_path / "short.toml").write_text("steps = 3\nbatch = 2\nvalidation_patches = 2")
    options = "--from", model, "--config", tmp_path / "short.toml", "--jobs", 1
    assert lacunar("train", model, tmp_path / "pages", tmp_path / "run", *options).exit_code == 0
    assert (
        f"with {model}" in lacunar("inpaint", tmp_path / "pages", tmp_path / "a", "--weights", tmp_path / "run").stdout
    )
    lacunar("inpaint", tmp_path / "pages", tmp_path / "b", "--model", model)
    assert (tmp_path / "a/0002.png").read_bytes() != (tmp_path / "b/0002.png").read_bytes()
