import numpy as np
import pytest

from lacunar.core.errors import LacunarError
from lacunar.synth.contact_sheet import GAP, contact_sheet


def test_every_pixel_type_lands_in_its_place():
    colour = np.random.default_rng(0).integers(256, size=(10, 20, 3), dtype=np.uint8)
    mask = colour[..., 0] > 127
    sheet = contact_sheet([[colour, colour.astype(np.uint16) * 257], [None, mask], [colour[..., 1] / 255]])

    def tile(row, column):
        return sheet[GAP + row * (10 + GAP) :, GAP + column * (20 + GAP) :][:10, :20]

    assert sheet.dtype == np.uint8
    assert np.array_equal(tile(0, 0), colour)
    assert np.array_equal(tile(0, 1), colour)
    assert (tile(1, 0) == 255).all()
    assert np.array_equal(tile(1, 1)[..., 2], mask * 255)
    assert np.array_equal(tile(2, 0)[..., 0], colour[..., 1])


def test_large_pictures_shrink_in_proportion_unless_told_not_to():
    rows = [[np.zeros((300, 600), np.uint8)]]
    assert contact_sheet(rows, cell=100).shape == (50 + 2 * GAP, 100 + 2 * GAP, 3)
    assert contact_sheet(rows, cell=None).shape == (300 + 2 * GAP, 600 + 2 * GAP, 3)


def test_headings_and_labels_are_written_clear_of_the_pictures():
    red = np.full((40, 40, 3), (200, 0, 0), np.uint8)
    sheet = contact_sheet([[red]], columns=["a heading wider than its picture"], labels=["ქართული\nrow"])
    rows, columns = np.nonzero((sheet == red[0, 0]).all(axis=2))
    assert len(rows) == 40 * 40
    assert sheet[: rows.min()].min() < 100
    assert sheet[:, : columns.min()].min() < 100


def test_no_pictures_is_an_error():
    with pytest.raises(LacunarError, match="at least one picture"):
        contact_sheet([[None]])
