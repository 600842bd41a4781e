import json

import pytest
import safetensors.torch
import torch

from lacunar.core.errors import LacunarError
from lacunar.models.mat.shape import Shape
from lacunar.models.weight_files import Weights, is_ours, read_weights, save_weights

TENSORS = {"a": torch.arange(6.0).view(2, 3).T, "b": torch.tensor(3)}


def test_a_round_trip_keeps_everything_and_equal_weights_make_equal_files(tmp_path):
    for name in "xy":
        save_weights(tmp_path / name, Weights("mat", {"patch": 256, "width": 0.5}, "srgb", TENSORS))
    weights = read_weights(tmp_path / "x", "mat")
    assert (weights.model, weights.colour_space, weights.shape(Shape, "patch")) == ("mat", "srgb", Shape(256))
    assert all(torch.equal(weights.tensors[name], tensor) for name, tensor in TENSORS.items())
    assert (tmp_path / "x").read_bytes() == (tmp_path / "y").read_bytes()


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ({"format": 2}, "Upgrade"),
        ({"format": 1}, "damaged header"),
        ([], "damaged header"),
        ({"format": 1, "model": "mural", "settings": {}, "colour_space": "srgb"}, "for mural, not mat"),
        ({"format": 1, "model": "mat", "settings": {}, "colour_space": "srgb"}, "does not state its `width`"),
        ({"format": 1, "model": "mat", "settings": {"width": 1e6}, "colour_space": "srgb"}, "width is 1000000"),
        ({"format": 1, "model": "mat", "settings": {"width": "wide"}, "colour_space": "srgb"}, "width is 'wide'"),
    ],
)
def test_a_bad_header_stops_and_names_the_file(tmp_path, header, message):
    safetensors.torch.save_file({"a": torch.ones(1)}, tmp_path / "odd", {"lacunar": json.dumps(header)})
    with pytest.raises(LacunarError, match=f"odd.*{message}"):
        read_weights(tmp_path / "odd", "mat").shape(Shape, "width")


def test_a_truncated_file_is_not_ours(tmp_path):
    save_weights(path := tmp_path / "x", Weights("mat", {}, "srgb", TENSORS))
    path.write_bytes(path.read_bytes()[:-4])
    assert not is_ours(path)
    with pytest.raises(LacunarError, match="not a whole weight file"):
        read_weights(path, "mat")
