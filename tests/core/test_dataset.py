import contextlib
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lacunar.core import LacunarError
from lacunar.core.csv_files import csv_text, read_csv
from lacunar.core.dataset import (
    DATASET_FILES,
    Letter,
    Row,
    finish_dataset,
    open_dataset,
    read_letters,
    split_sizes,
    write_sample,
)
from lacunar.core.output import claim_output
from lacunar.core.samples import open_samples

LETTERS = [Letter("𐔰", "", 0, (1, 2, 3, 4), 0.25)]
ROWS = (Row("=1+1, ა", "test", "rw", "@source", 0.125), Row("b", "train", "rw", "b", 0.5))


def write_samples(root):
    pixels, mask = np.zeros((8, 8, 3), np.uint8), np.eye(8, dtype=bool)
    for row in ROWS:
        write_sample(root, row.split, row.name, image=pixels, mask=mask, truth=pixels, ink=mask, letters=LETTERS)


@pytest.fixture
def root(tmp_path):
    write_samples(tmp_path)
    finish_dataset(tmp_path, ROWS, kind="palimpsest", seed=0)
    return tmp_path


def test_a_data_set_reads_back_whole(root):
    dataset = open_dataset(root)
    assert dataset.rows == ROWS
    assert read_letters(dataset.path(ROWS[0], "letters")) == LETTERS
    assert "\n\"'=1+1" in (root / "samples.csv").read_text(encoding="utf-8")
    assert [sample.name for sample in open_samples(root / "train").samples] == ["b"]


@pytest.mark.parametrize("part", ["", "test", "test/truth"])
def test_an_unfinished_data_set_is_never_read(tmp_path, part):
    with claim_output(tmp_path, {}, makes=DATASET_FILES):
        write_samples(tmp_path)
    with pytest.raises(LacunarError, match="unfinished"):
        open_samples(tmp_path / part)


def test_a_later_format_is_refused(root):
    (root / "dataset.json").write_text(json.dumps({"format": 2, "kind": "palimpsest"}))
    with pytest.raises(LacunarError, match="upgrade"):
        open_dataset(root)


def test_a_table_that_lost_rows_is_refused(root):
    table = root / "samples.csv"
    table.write_bytes(b"".join(table.read_bytes().splitlines(keepends=True)[:-1]))
    with pytest.raises(LacunarError, match="damaged"):
        open_dataset(root)


@pytest.mark.parametrize("name", ["dataset.json", "samples.csv", "train/letters/b.json"])
def test_mangled_files_give_a_message_or_a_usable_result(root, name):
    path, rng = root / name, np.random.default_rng(0)
    whole, refused = path.read_bytes(), 0
    pieces = [b"", b"null", b"[", b"]", b'"', b",", b"\0", b"\xff", b"1e999", b"NaN", b"../", b"\n", b"{}", b"9" * 5000]
    for _ in range(400):
        at, cut = rng.integers(len(whole)), rng.integers(12)
        path.write_bytes(whole[:at] + pieces[rng.integers(len(pieces))] + whole[at + cut :])
        refused += 1
        with contextlib.suppress(LacunarError):
            dataset = open_dataset(root)
            assert all(dataset.path(row, "image").resolve().is_relative_to(root) for row in dataset.rows)
            assert all(len(letter.box) == 4 for letter in read_letters(root / "train/letters/b.json"))
            refused -= 1
    assert refused > 100


@pytest.mark.parametrize(
    ("count", "shares", "sizes"),
    [
        (500, (93, 2, 5), (465, 10, 25)),
        (1000, (80, 10, 10), (800, 100, 100)),
        (3, (93, 2, 5), (1, 1, 1)),
        (7, (50, 0, 50), (4, 0, 3)),
    ],
)
def test_split_sizes(count, shares, sizes):
    assert tuple(split_sizes(count, shares).values()) == sizes


@settings(derandomize=True, deadline=None)
@given(st.integers(3, 5000), st.tuples(*[st.integers(0, 100)] * 3).filter(any))
def test_splits_add_up_and_only_a_zero_share_is_empty(count, shares):
    sizes = list(split_sizes(count, shares).values())
    assert sum(sizes) == count
    assert [size > 0 for size in sizes] == [share > 0 for share in shares]


@pytest.mark.parametrize("text", ["=1", "'=1", "''+", "'plain", "-a", 'a,"b"\nc'])
def test_text_survives_csv(tmp_path, text):
    (tmp_path / "a.csv").write_text(csv_text([["name"], [text]]))
    assert read_csv(tmp_path / "a.csv") == [{"name": text}]
