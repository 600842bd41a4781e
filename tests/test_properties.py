"""What must hold for any input. The tiler's and the data set reader's are with their own tests."""

import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lacunar import masks, metrics
from lacunar.core import LacunarError
from lacunar.core.pairing import pair_by_name

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)
seeds = st.integers(0, 2**32)


def shapes(least):
    return st.tuples(st.integers(least, 90), st.integers(least, 90))


@seeded
@given(shapes(2), st.floats(0.01, 0.9), seeds)
def test_masks_meet_their_coverage_and_derivatives_nest(shape, coverage, seed):
    made = masks.suite(shape, seed, coverage, kinds=tuple(masks.KINDS))
    for kind, mask in made.items():
        assert mask.shape == shape and mask.dtype == bool and 0 < mask.sum() < mask.size
        assert kind.startswith("rw-") or abs(mask.sum() - coverage * mask.size) <= 1
    assert (made["rw-sk"] <= made["rw"]).all() and (made["rw-mat"] <= made["rw"]).all()
    assert (made["rw"] <= made["rw-dil"]).all()


@settings(seeded, max_examples=300)
@given(
    st.lists(st.from_regex(r"[1aé]{1,2}([_.-][1aé])?", fullmatch=True), min_size=1, max_size=6, unique=True),
    st.sampled_from(["", "pred_", "a-", "1."]),
    st.sampled_from(["", "_out", "_1", "-a"]),
    st.booleans(),
)
def test_a_complete_set_of_outputs_pairs_rightly_or_stops(names, prefix, suffix, shouting):
    with tempfile.TemporaryDirectory() as folder:
        files = {name: Path(folder, f"{prefix}{name.upper() if shouting else name}{suffix}.png") for name in names}
        for path in files.values():
            path.touch()
        try:
            assert pair_by_name(names, Path(folder)).files == files
        except LacunarError as error:
            assert (prefix or suffix) and "--output-names" in str(error)
        assert pair_by_name(names, Path(folder), pattern=f"{prefix}{{name}}{suffix}").files == files


@pytest.mark.parametrize("name", ["psnr", "ssim", "ciede2000", "scielab"])
@seeded
@given(shapes(12), st.sampled_from([(), (3,)]), seeds)
def test_scores_ignore_the_order_the_bit_depth_and_a_mirror(name, shape, channels, seed):
    rng, metric = np.random.default_rng(seed), getattr(metrics, name)
    truth, output = rng.integers(0, 256, (2, *shape, *channels), np.uint8)
    hole = rng.random(shape) < 0.5
    hole[6, 6] = True
    score = pytest.approx(metric(truth, output, mask=hole), rel=1e-4, abs=1e-5)
    assert metric(output, truth, mask=hole) == score
    assert metric(truth * np.uint16(257), output / 255, mask=hole) == score
    assert metric(truth[:, ::-1], output[:, ::-1], mask=hole[:, ::-1]) == score
