import csv
import shutil

import pytest
import torch

from lacunar import models
from lacunar.core.errors import LacunarError
from lacunar.core.images import read_image
from lacunar.core.settings import configured
from lacunar.models.edge.recipe import EdgeConnectRecipe
from lacunar.models.training import loop
from lacunar.models.training.engine import Engine
from lacunar.models.training.feed import flipped
from lacunar.models.training.table import recipe_class
from lacunar.models.training.trainer import CONFIGS
from lacunar.models.weight_files import read_weights, under


@pytest.fixture(autouse=True)
def no_curves(monkeypatch, request):
    if "command" not in request.node.name:
        monkeypatch.setattr(loop, "write_curves", lambda *_: None)


@pytest.fixture
def train(dataset, tiny, tmp_path):
    def run(model="edgeconnect", out="out", data=dataset, changes=None, **options):
        changes = tiny(model, **(changes or {}))
        return models.train(model, data, tmp_path / out, changes=changes, device="cpu", jobs=1, **options)

    return run


def history(weights):
    with (weights.parent / "history.csv").open() as file:
        return [{name: float(cell) for name, cell in row.items() if cell} for row in csv.DictReader(file)]


def test_the_command_trains_and_leaves_weights_curves_and_samples(lacunar, dataset, tiny, toml, tmp_path):
    out, config = tmp_path / "out", toml(tiny("colour-gan"))
    run = lacunar("train", "colour-gan", dataset, out, "--config", config, "--jobs", 1)
    assert (run.exit_code, run.stdout) == (0, f"{out / 'weights.safetensors'}\n")
    weights = read_weights(out / "weights.safetensors", "colour-gan")
    assert (weights.colour_space, weights.settings["canny_sigma"]) == ("lab", 1.1)
    assert weights.tensors["balance.histogram"].std() > 0.01
    assert [(row["step"], row["stage"]) for row in history(weights.path)] == [(2, 1), (4, 2), (6, 3)]
    assert read_image(out / "curves.png").std() > 10
    assert read_image(out / "samples" / "0000006.png").shape == (4 * 34, 2 * 34, 3)
    assert (
        lacunar(
            "inpaint", dataset / "val", tmp_path / "r", "--model", "colour-gan", "--weights", weights.path
        ).exit_code
        == 0
    )

    written = (out / "checkpoint.pt").stat().st_mtime_ns
    assert lacunar("train", "colour-gan", dataset, out, "--config", config).exit_code == 0
    assert (out / "checkpoint.pt").stat().st_mtime_ns == written
    other = lacunar("train", "colour-gan", dataset, out, "--config", config, "--seed", 1)
    assert other.exit_code == 2 and "seed was 0, now 1" in other.stderr


@pytest.mark.parametrize(
    ("model", "changes"),
    [("mat", {"steps": 3}), ("colour-gan", {"steps": 9}), ("edgeconnect", {"precision": "float16", "steps": 4})],
)
def test_an_interrupted_run_resumes_to_the_same_bytes(train, monkeypatch, model, changes):
    outside = torch.get_rng_state()
    unbroken = train(model, "unbroken", changes=changes)
    assert torch.equal(outside, torch.get_rng_state())
    write = loop.write_checkpoint

    def fail_the_second_time(path, saved):
        if path.exists():
            raise KeyboardInterrupt
        write(path, saved)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "write_checkpoint", fail_the_second_time)
        if model == "colour-gan":  # from a checkpoint between two validations
            patch.setattr(loop, "CHECKPOINT_SECONDS", 0)
        train(model, changes=changes)
    resumed = train(model, changes=changes)
    assert resumed.read_bytes() == unbroken.read_bytes()
    assert [row | {"minutes": 0} for row in history(resumed)] == [row | {"minutes": 0} for row in history(unbroken)]


def test_the_seed_matters(train):
    first, second = (train(out=str(seed), changes={"steps": 1}, seed=seed) for seed in (0, 1))
    assert first.read_bytes() != second.read_bytes()


def test_a_plateau_ends_each_stage_and_the_best_weights_are_kept(train, monkeypatch):
    scores = iter([1, 2, 2, 1, 5, 4, 4, 1, 3, 2, 2])
    monkeypatch.setattr(EdgeConnectRecipe, "score", lambda *_: ("score", torch.tensor([float(next(scores))])))
    weights = train(changes={"steps": 3000, "validate_every": 1, "patience": 2})
    assert [row["stage"] for row in history(weights)] == [1] * 4 + [2] * 3 + [3] * 4
    assert weights.read_bytes() != weights.with_name("best.safetensors").read_bytes()


def test_minutes_fit_all_the_stages_in(train, monkeypatch):
    clock = iter(range(0, 10**6, 10))
    monkeypatch.setattr(loop, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    rows = history(train(changes={"steps": 0, "validate_every": 100}, minutes=1.5))
    assert [(row["step"], row["stage"], row["minutes"]) for row in rows] == [(3, 1, 0.5), (6, 2, 1), (9, 3, 1.5)]


def test_fine_tuning_mat_keeps_each_epoch(train, dataset, tmp_path):
    start = train("mat", "first", changes={"steps": 1})
    changes = {"epochs": 2, "batch": 2, "perceptual": 0}
    tuned = models.train("mat", dataset, tmp_path / "tuned", start=start.parent, changes=changes, jobs=1)
    assert [(row["step"], row["epoch"]) for row in history(tuned)] == [(2, 1), (4, 2)]
    first, second = sorted(tuned.parent.glob("epoch-*"))
    assert first.read_bytes() != second.read_bytes() == tuned.read_bytes()
    before, after = (read_weights(path, "mat").tensors["discriminator.fc0.weight"] for path in (start, tuned))
    assert 0 < (before - after).abs().max() < 1e-2


def test_an_edge_stage_can_be_shared_but_not_restored_with(train):
    edges = train(out="edges", changes={"stages": [1, 0, 0], "steps": 1})
    with pytest.raises(LacunarError, match="no trained inpaint generator"):
        models.load("edgeconnect", edges)
    colours = train("colour-gan", changes={"stages": [0, 1, 1], "steps": 2}, start=edges)
    before, after = (
        under("edge.", read_weights(edges, "edgeconnect").tensors),
        read_weights(colours, "colour-gan").tensors,
    )
    assert all(torch.equal(tensor, after[f"edge.{name}"]) for name, tensor in before.items())


def test_the_stream_a_plain_folder_and_a_set_without_validation_all_train(
    train, dataset, make_dataset, tmp_path, capsys
):
    shutil.copytree(dataset / "train" / "truth", tmp_path / "pictures")
    for name, data in (("stream", "stream:sgp"), ("folder", tmp_path / "pictures")):
        assert "validation hole PSNR" in history(train(out=name, data=data, changes={"steps": 3}))[-1]
    assert "validation hole PSNR" not in history(train(data=make_dataset(val=0), changes={"steps": 3}))[-1]
    assert "no val split" in capsys.readouterr().err


def test_divergence_stops_and_keeps_the_last_good_weights(train, monkeypatch, tmp_path):
    update = Engine.update
    monkeypatch.setattr(Engine, "update", lambda self, loss, *rest: update(self, loss / (self.step < 3), *rest))
    with pytest.raises(LacunarError, match="diverged by step 4"):
        train()
    assert all(
        t.isfinite().all() for t in read_weights(tmp_path / "out/weights.safetensors", "edgeconnect").tensors.values()
    )


def test_a_damaged_patch_or_checkpoint_is_named(train, make_dataset):
    data = make_dataset()
    (data / "train/truth/1.png").write_bytes(b"")
    with pytest.raises(LacunarError, match=r"^\S*1\.png"):
        train(out="first", data=data, changes={"batch": 64})
    train(changes={"steps": 1}).with_name("checkpoint.pt").write_bytes(b"PK")
    with pytest.raises(LacunarError, match=r"checkpoint\.pt is damaged"):
        train(changes={"steps": 1})
    assert train(changes={"steps": 1}, overwrite=True).exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"data": "absent"}, "not a folder"),
        ({"data": "stream:sgq"}, "nearest is 'sgp'"),
        ({"minutes": 0}, "above 0"),
        ({"start": "absent.pkl"}, "neither a file nor bundled"),
        ({"config": "narrow"}, "mat-narrow"),
        ({"changes": {"steps": 0}}, "never end"),
        ({"changes": {"stepz": 1}}, "nearest is 'steps'"),
        ({"changes": {"patch": 256}}, "too small for patches"),
        ({"changes": {"patch": 34}}, "multiple of 4"),
        ({"changes": {"stages": [0, 1, 1]}}, "Nothing would train the edge"),
        ({"model": "mat", "changes": {"patch": 64}}, "128, 256 or 512"),
        ({"model": "mat", "changes": {"warm_up": 0.5}}, "`l1` above 0"),
    ],
)
def test_bad_input_stops_before_any_weights_are_written(train, tmp_path, options, message):
    with pytest.raises(LacunarError, match=message):
        train(**options)
    assert not list(tmp_path.rglob("*.safetensors"))


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
def test_the_command_says_when_there_is_no_cuda(lacunar, dataset, tmp_path):
    run = lacunar("train", "mat", dataset, tmp_path / "out", "--device", "cuda")
    assert run.exit_code == 2 and "--device cpu" in run.stderr


@pytest.mark.parametrize("model", ["mat", "edgeconnect", "colour-gan"])
def test_the_bundled_narrow_settings_are_valid(model):
    paths = list(CONFIGS.glob(f"{model}-*.toml"))
    assert paths and all(configured(recipe_class(model).default_settings(None), path).width < 1 for path in paths)


def test_flips_keep_a_patchs_planes_together():
    planes = torch.arange(4.0).view(1, 1, 2, 2).repeat(40, 1, 1, 1)
    for flips, corners in (("none", {0}), ("horizontal", {0, 1}), ("both", {0, 1, 2, 3})):
        batch = flipped({"mask": planes, "truth": planes + 9}, flips, torch.Generator().manual_seed(0))
        assert set(batch["mask"][:, 0, 0, 0].tolist()) == corners
        assert torch.equal(batch["truth"], batch["mask"] + 9)
