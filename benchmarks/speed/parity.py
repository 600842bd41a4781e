"""The networks against values from their original programs, on seeded synthetic weights.

The tests and `make gpu-check` both run these. Each function returns `max|ours - golden| / max|golden|` by key.
"""

import csv
import zlib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ...metrics.backbones import exact_inference
from ...models.edge import networks
from ...models.edge.pipeline import Design, Pipeline, lightness
from ...models.mat.discriminator import Discriminator
from ...models.mat.generator import Chance, Generator
from ...models.mat.layers import Noise
from ...models.mat.shape import Shape

GOLDEN = Path(__file__).parents[2] / "tests" / "golden" / "models"
TOLERANCE = 1e-4
MAT_CASES = {"a": (512, 512, 512), "b": (256, 256, 256), "c": (256, 256, 512)}  # model size, height, width


def normal(name: str, shape: tuple[int, ...] | torch.Size) -> Tensor:
    return torch.tensor(np.random.RandomState(zlib.crc32(name.encode())).standard_normal(shape), dtype=torch.float32)


def picture(height: int, width: int) -> Tensor:
    c, y, x = np.ogrid[:3, :height, :width]
    values = 0.6 * np.sin(0.05 * (c + 1) * x + 0.03 * (3 - c) * y + c) + 0.3 * (2 * ((x // 24 + y // 40 + c) % 2) - 1)
    return torch.tensor(values[None], dtype=torch.float32)


def holes(kind: str, height: int, width: int) -> Tensor:
    y, x = np.ogrid[:height, :width]
    if kind == "corner":
        hole = (y < 0.7 * height) & (x >= 0.3 * width) | ((x + 2 * y) % 97 < 9)
    else:
        hole = ~((y >= 0.1 * height) & (y < 0.25 * height) & (x >= 0.15 * width) & (x < 0.35 * width))
    return torch.tensor(hole[None, None], dtype=torch.float32)


def tensor_table(file: str) -> list[tuple[dict[str, str], tuple[int, ...]]]:
    """The rows and shapes of a published checkpoint's tensors."""
    with (GOLDEN / file).open() as lines:
        rows = list(csv.DictReader(lines, delimiter="\t"))
    return [(row, () if row["shape"] == "scalar" else tuple(map(int, row["shape"].split("x")))) for row in rows]


@cache
def _mat_tensor(name: str, shape: torch.Size) -> Tensor:
    values = normal(name, shape)
    if name.startswith("mapping.fc"):
        return values * (100 if name.endswith("weight") else 10)
    if name.endswith("affine.bias"):
        return 1 + 0.1 * values
    scales = {".q.weight": 16, ".k.weight": 16, "affine.weight": 0.5, "toRGB.conv.weight": 0.1}
    scales |= {"bias": 0.1, "noise_strength": 0.1}
    return values * next((scale for ending, scale in scales.items() if name.endswith(ending)), 1)


def mat_network(kind: Callable[[Shape], Any], patch: int) -> Any:
    with torch.device("meta"):
        network = kind(Shape(patch))
    network.load_state_dict({name: _mat_tensor(name, t.shape) for name, t in network.state_dict().items()}, assign=True)
    return network.eval()


def edge_tensors(network: str) -> dict[str, Tensor]:
    tensors = {}
    for row, shape in tensor_table("edgeconnect-tensors.tsv"):
        if row["network"] != network:
            continue
        name = row["name"]
        values = normal(f"{network}.{name.replace('features.', 'conv1.')}", shape)
        if name.endswith("weight_v"):
            weight = tensors[name[:-1] + "orig"].double()
            values = (weight.transpose(0, 1) if name.startswith("decoder") else weight).flatten(1).T
            values = values @ tensors[name[:-1] + "u"]
        if name.endswith(("_u", "_v")):
            tensors[name] = values.double() / values.double().norm()
        else:
            tensors[name] = values * (0.1 if name.endswith("bias") else 0.02)
    return {name: tensor.float() for name, tensor in tensors.items()}


def _tap(found: dict[str, Tensor], key: str, module: nn.Module, pick: Callable[..., Tensor] | None = None) -> None:
    """Keep a module's (first) output, or what `pick` takes from its inputs and output."""

    def hook(_: nn.Module, inputs: Any, output: Any) -> None:
        value = pick(inputs, output) if pick else output[0] if isinstance(output, tuple) else output
        found[key] = value.clone()

    module.register_forward_hook(hook)


def _errors(file: str, prefix: str, found: Mapping[str, Tensor]) -> dict[str, float]:
    errors = {}
    with np.load(GOLDEN / file) as golden:
        for key in (key for key in golden.files if key.startswith(prefix)):
            wanted, ours = golden[key].ravel().astype(float), found[key.removeprefix(prefix)].flatten().cpu().numpy()
            if ours.size != wanted.size:
                ours = ours[np.arange(wanted.size, dtype=np.int64) * 1000003 % ours.size]
            errors[key] = float(np.abs(ours - wanted).max() / np.abs(wanted).max())
    return errors


def mat_errors(case: str, device: torch.device, copies: int = 1) -> dict[str, float]:
    """With more `copies` of the input the batched path runs, and the last copy is compared."""
    patch, height, width = MAT_CASES[case]
    generator = mat_network(Generator, patch).to(device)
    found, first, second = {}, generator.synthesis.first_stage, generator.synthesis
    taps = {"conv_first": first.conv_first, "tokens": first.enc_conv[-1], "enc16": second.enc[-1]}
    taps |= {f"dec_conv{index}": level for index, level in enumerate(first.dec_conv)}
    taps |= {f"dec{side}": second.dec[f"Dec_{side}x{side}"] for side in (16, 64)}
    for number, group in enumerate(first.tran):
        taps[f"tran{number}"] = group
        taps |= {f"tran{number}_block{index}": block for index, block in enumerate(group.blocks)}
    for key, module in taps.items():
        _tap(found, key, module)
        if key.startswith(("tokens", "tran0_", "tran1_")):
            _tap(found, f"mask_{key}", module, lambda _, output: output[1])
    _tap(found, "style1", first.dec_conv[0].conv0, lambda inputs, _: inputs[1])
    _tap(found, "style2", second.to_style["fc"])

    def batch(tensor: Tensor) -> Tensor:
        return torch.cat([tensor.to(device)] * copies)

    with exact_inference():
        rows = range(generator.shape.style_rows)
        z = torch.stack([normal(f"z{row}" if case == "b" else "z", (1, 512)) for row in rows], 1)
        styles = generator.mapping.truncate(generator.mapping(batch(z)), 0.7 if case == "b" else 1)
        grid = 16 * height // patch, 16 * width // patch
        draws = normal("gate1", (1, 180, *grid)), normal("gate2", (1, 512, *grid))
        gate1, gate2 = (batch(torch.full_like(draw, 0.5) if case == "a" else (draw > 0).float()) for draw in draws)
        keep = 1 - holes("island" if case == "b" else "corner", height, width)
        chance = Chance(styles, (gate1, gate2), None if case == "c" else Noise())
        found["final"], found["stage1"] = generator(batch(picture(height, width)), batch(keep), chance)
    found["w"] = styles[:, 0]
    return _errors("mat-golden.npz", f"{case}.", {key: value[-1] for key, value in found.items()})


def mat_discriminator_errors(device: torch.device) -> dict[str, float]:
    discriminator, found = mat_network(Discriminator, 512).to(device), {}
    _tap(found, "features", discriminator.Dis[7])
    _tap(found, "std", discriminator.Dis[8], lambda _, output: output[:, -1])
    images = torch.cat([picture(512, 512), -picture(512, 512).flip(3)]).to(device)
    keep = 1 - torch.cat([holes("corner", 512, 512), holes("island", 512, 512)]).to(device)
    with exact_inference():
        found["logits"], found["logits_stage1"] = discriminator(images, images / 2, keep).T
    return _errors("mat-golden.npz", "d.", found)


def edge_errors(device: torch.device, folded: bool) -> dict[str, float]:
    pipeline, found = Pipeline(Design(), "srgb", raw_edges=True).eval(), {}
    for name, generator in (("edge", pipeline.edge), ("inpaint", pipeline.inpaint)):
        generator.load_state_dict(edge_tensors(name))
        if folded:
            generator.fold()
        taps = {"encoder": generator.encoder, "block0": generator.middle[0], "middle": generator.middle}
        for key, module in (taps | {"logits": generator.decoder}).items():
            _tap(found, f"{name}.{key}", module)
    y, x = np.ogrid[:96, :128]
    edges = torch.tensor((x % 24 == 0) | (y % 40 == 0))[None, None].float().to(device)
    image = (picture(96, 128).to(device) + 1) / 2
    planes = {"image": image, "mask": holes("corner", 96, 128).to(device), "known_edges": edges}
    pipeline.to(device)
    for name, judged in (("edge_dis", torch.cat([lightness(image, "srgb"), edges], 1)), ("inpaint_dis", image)):
        discriminator = networks.Discriminator(judged.shape[1]).eval()
        discriminator.load_state_dict({key: t for key, t in edge_tensors(name).items() if key.startswith("conv")})
        discriminator.to(device)
        with exact_inference():
            found |= {f"{name}.conv{index}": maps for index, maps in enumerate(discriminator(judged), 1)}
    with exact_inference():
        found["inpaint.output"], found["edge.output"] = pipeline(planes)
    return _errors("edgeconnect-golden.npz", "", found)
