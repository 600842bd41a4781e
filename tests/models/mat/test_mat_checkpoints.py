import pickle
import random
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch

from lacunar import models
from lacunar.core.errors import LacunarError
from lacunar.models.mat import restorer, snapshots
from lacunar.models.mat.checkpoints import read_checkpoint
from lacunar.models.mat.layers import Dense
from lacunar.models.mat.recipe import MatRecipe
from lacunar.models.training.engine import Engine
from lacunar.models.weight_files import Weights, save_weights

CPU = torch.device("cpu")


class Touch:
    """Unpickling this creates a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def same(ours, theirs):
    return ours.keys() == theirs.keys() and all(torch.equal(ours[name], theirs[name]) for name in ours)


def converted(networks, prefix=""):
    tensors = {name: t for name, t in networks["G_ema"].state_dict().items() if "noise" not in name}
    tensors["synthesis.first_stage.tran.0.blocks.1.attn_mask"] = torch.zeros(64, 64, 64)
    return {prefix + name: tensor for name, tensor in tensors.items()}


@pytest.fixture
def page():
    rng = np.random.default_rng(0)
    return rng.integers(256, size=(150, 201, 3), dtype=np.uint8), rng.random((150, 201)) < 0.3


@pytest.mark.parametrize("protocol", [3, 4])
def test_a_snapshot_gives_all_three_networks_and_its_source_never_runs(networks, snapshot_of, tmp_path, protocol):
    path = tmp_path / "Places.pkl"
    path.write_bytes(snapshot_of(networks, f"open({str(tmp_path / 'ran')!r}, 'w')", protocol))
    checkpoint = read_checkpoint(path)
    assert same(checkpoint.generator(CPU).state_dict(), networks["G_ema"].state_dict())
    assert same(checkpoint.live, networks["G"].state_dict())
    assert same(checkpoint.discriminator, networks["D"].state_dict())
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("form", ["pth", "legacy pth", "wrapped pth", "half safetensors"])
def test_conversions_load_with_silent_noise(networks, tmp_path, form):
    path, tensors = tmp_path / "weights.bin", converted(networks, "model." * (form == "wrapped pth"))
    if form.startswith("half"):
        safetensors.torch.save_file({name: tensor.half() for name, tensor in tensors.items()}, path)
    else:
        torch.save(tensors, path, _use_new_zipfile_serialization=form != "legacy pth")
    for name, tensor in read_checkpoint(path).generator(CPU).state_dict().items():
        wanted = networks["G_ema"].state_dict()[name] * ("noise" not in name)
        assert torch.equal(tensor, wanted.half().float() if form.startswith("half") else wanted)


def test_our_file_restores_as_the_snapshot_does(networks, snapshot_of, tmp_path, page):
    (tmp_path / "a.pkl").write_bytes(snapshot_of(networks))
    tensors = networks["G_ema"].state_dict(prefix="generator.")
    save_weights(tmp_path / "a.safetensors", Weights("mat", {"patch": 128, "width": 1 / 32}, "srgb", tensors))
    first, second = (models.load("mat", tmp_path / name, device="cpu")(*page) for name in ("a.pkl", "a.safetensors"))
    assert np.array_equal(first, second)


def test_the_seed_decides_the_result_and_the_batch_does_not(networks, tmp_path, page):
    torch.save(converted(networks), tmp_path / "a.pth")

    def restored(seed, batch):
        return models.load("mat", tmp_path / "a.pth", device="cpu", seed=seed, tiling=models.Tiling(batch=batch))(*page)

    first = restored(0, 1).astype(int)
    assert np.array_equal(first, restored(0, 1))
    assert np.abs(first - restored(0, 3)).max() <= 1
    assert np.abs(first - restored(1, 1)).mean() > 1


def test_the_published_weights_are_fetched_and_their_licence_stated(networks, tmp_path, monkeypatch, capsys):
    torch.save(converted(networks), tmp_path / "mat")
    monkeypatch.setattr(restorer, "fetch", lambda name: tmp_path / name)
    models.load("mat", device="cpu")
    assert "CC BY-NC 4.0" in capsys.readouterr().err


def test_fine_tuning_takes_the_papers_settings_and_the_snapshots_networks(networks, snapshot_of, tmp_path):
    path = tmp_path / "a.pkl"
    path.write_bytes(snapshot_of(networks))
    settings = MatRecipe.default_settings(path)
    assert (settings.rate, settings.epochs, settings.steps, settings.keep_epochs) == (1e-4, 10, 0, True)
    recipe = MatRecipe(type(settings)(**{**vars(settings), "perceptual": 0.0}), Engine(CPU))
    recipe.start_from(path)
    for name, ours in (("G", recipe.generator), ("D", recipe.discriminator), ("G_ema", recipe.average)):
        assert same(ours.state_dict(), networks[name].state_dict())


@pytest.mark.parametrize("form", ["pickle", "pth", "legacy pth", "inside a storage"])
def test_a_file_that_holds_code_is_refused_and_does_not_run(tmp_path, form):
    path, code = tmp_path / "bad.pkl", Touch(tmp_path / "ran")

    class Storage:
        def __reduce__(self):
            return torch.storage._load_from_bytes, (pickle.dumps(code, 2),)

    if form.endswith("pth"):
        torch.save({"a": code}, path, _use_new_zipfile_serialization=form == "pth")
    else:
        path.write_bytes(pickle.dumps({"G_ema": code if form == "pickle" else Storage()}))
    with pytest.raises(LacunarError, match=r"bad\.pkl.*(code|damaged)"):
        models.load("mat", path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.filterwarnings("ignore:Validating sparse")
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda tensors: tensors.pop("mapping.fc3.bias"), "lacks mapping.fc3.bias"),
        (lambda tensors: tensors.update(extra=torch.ones(1)), "unknown tensor extra"),
        (lambda tensors: tensors.update({"mapping.fc3.bias": torch.ones(3)}), r"is \[3\] and should be \[16\]"),
        (lambda tensors: tensors.update({"mapping.fc3.bias": torch.full((16,), torch.nan)}), "finite"),
        (lambda tensors: tensors.update({"mapping.fc3.bias": torch.ones(16).to_sparse()}), "finite"),
        (lambda tensors: tensors.update({"synthesis.dec.Dec_16x16.conv1.noise_strength": torch.ones(())}), "lacks"),
        (lambda tensors: tensors.update(iteration=3), "does not hold"),
        (lambda tensors: tensors.clear(), "does not hold a MAT generator"),
    ],
)
def test_any_mismatch_stops(networks, tmp_path, change, message):
    change(tensors := converted(networks))
    torch.save(tensors, tmp_path / "a.pth")
    with pytest.raises(LacunarError, match=message):
        models.load("mat", tmp_path / "a.pth")


@pytest.mark.parametrize(
    "data",
    [
        b"\x80\x04}r\xff\xff\xff\x7f.",  # a memo slot for which the unpickler would clear 32 GB
        b"\x80\x04\x8e" + (2**40).to_bytes(8, "little") + b".",  # a terabyte of bytes
        b"\x80\x04\x95" + (2**40).to_bytes(8, "little") + b"}.",  # a terabyte frame
        b"\x80\x04].",
        b"\x80",
    ],
)
def test_absurd_pickles_stop_at_once(tmp_path, data):
    (tmp_path / "a.pkl").write_bytes(data)
    with pytest.raises(LacunarError, match="damaged"):
        read_checkpoint(tmp_path / "a.pkl")


def test_modules_that_contain_themselves_stop(tmp_path):
    loop = torch.nn.Sequential()
    loop._modules.update(a=loop, b=loop)
    (tmp_path / "a.pkl").write_bytes(pickle.dumps({"G": loop}))
    with pytest.raises(LacunarError, match="damaged"):
        read_checkpoint(tmp_path / "a.pkl")


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at, other = rng.randrange(len(data)), rng.randrange(len(data))
        piece = rng.choice([b"", rng.randbytes(1), b"\xff\xff\xff\x7f", bytes(data[other : other + rng.randrange(40)])])
        data[at : at + rng.choice([len(piece), 1, 0])] = piece
    return bytes(data)


def test_fuzzed_snapshots_give_tensors_or_our_error(snapshot_of, tmp_path, capfd):
    torch.manual_seed(0)
    whole = [snapshot_of({"G": torch.nn.Sequential(Dense(2, 3))}, protocol=protocol) for protocol in (3, 4)]
    rng, path, read = random.Random(0), tmp_path / "a.pkl", 0
    for _ in range(600):
        path.write_bytes(mutated(rng.choice(whole), rng))
        try:
            found = snapshots.read_snapshot(path)
        except LacunarError as error:
            assert str(path) in str(error)
            continue
        read += 1
        for name, tensor in found.get("G", {}).items():
            assert isinstance(name, str)
            assert tensor.numel() > 1000 or tensor.clone().shape == tensor.shape
    assert 20 < read < 550
    assert capfd.readouterr().err == ""
