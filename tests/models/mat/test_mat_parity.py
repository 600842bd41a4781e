import pytest
import torch

from lacunar.benchmarks.speed import parity
from lacunar.models.mat.discriminator import BatchDeviation, Discriminator
from lacunar.models.mat.generator import Generator
from lacunar.models.mat.shape import Shape

CPU = torch.device("cpu")


@pytest.mark.parametrize(("case", "copies", "keys"), [("a", 1, 38), ("b", 2, 37), ("c", 1, 37)])
def test_the_generator_matches_the_original(case, copies, keys):
    errors = parity.mat_errors(case, CPU, copies)
    assert len(errors) == keys
    assert {key: error for key, error in errors.items() if not error <= parity.TOLERANCE} == {}
    assert not any(error for key, error in errors.items() if "mask" in key)


def test_the_discriminator_matches_the_original():
    errors = parity.mat_discriminator_errors(CPU)
    assert len(errors) == 4
    assert all(error <= parity.TOLERANCE for error in errors.values())


@pytest.mark.parametrize(
    ("kind", "table", "counts"),
    [
        (Generator, "mat-512-tensors.tsv", (61_562_518, 59_779_834)),
        (Discriminator, "mat-512-discriminator-tensors.tsv", (36_231_618, 36_083_330)),
    ],
)
def test_names_shapes_and_sizes_are_the_published_ones(kind, table, counts):
    with torch.device("meta"):
        networks = kind(Shape(512)), kind(Shape(256))
    published = {row["name"]: shape for row, shape in parity.tensor_table(table)}
    published = {name: shape for name, shape in published.items() if not name.endswith(("_filter", "attn_mask"))}
    assert {name: tensor.shape for name, tensor in networks[0].state_dict().items()} == published
    assert tuple(sum(p.numel() for p in network.parameters()) for network in networks) == counts


def test_deviation_groups_are_strided_and_fit_any_batch():
    x = torch.tensor([0.0, 10, 2, 16]).view(4, 1, 1, 1)
    assert BatchDeviation(2)(x)[:, 1].flatten().tolist() == pytest.approx([1, 3, 1, 3])
    assert BatchDeviation(2)(x[:3])[:, 1].flatten().tolist() == pytest.approx([1e-4] * 3)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_mixed_precision_stays_close_even_where_a_tile_is_all_hole(dtype):
    torch.manual_seed(0)
    generator = Generator(Shape(128, 1 / 16)).eval()
    image, keep = parity.picture(128, 128).repeat(2, 1, 1, 1), 1 - parity.holes("corner", 128, 128).repeat(2, 1, 1, 1)
    keep[1] = 0
    with torch.no_grad():
        chance = generator.draw(image, torch.Generator().manual_seed(0))
        exact = generator(image, keep, chance)[0]
        with torch.autocast("cpu", dtype):
            mixed = generator(image, keep, chance)[0]
    assert (mixed - exact).square().mean().sqrt() < 0.05 * exact.std()
