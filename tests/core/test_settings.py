from dataclasses import dataclass, field

import pytest

from lacunar.core import LacunarError
from lacunar.core.settings import as_dict, check_ranges, configured, one_of, parse_size, ranged, updated


@dataclass(frozen=True)
class Pen:
    width: float = ranged(2.0, 1, 10)
    colour: tuple[int, int, int] = ranged((0, 0, 0), 0, 255)
    nib: str = one_of("broad", ("broad", "round"))

    def __post_init__(self):
        check_ranges(self)


@dataclass(frozen=True)
class Scribe:
    lines: int = 20
    pen: Pen = field(default_factory=Pen)


TEXT = "lines = 7\n[pen]\nwidth = 3\ncolour = [1, 2, 3]\n"


@pytest.mark.parametrize("saved", [TEXT, "\ufeff" + TEXT, TEXT.replace("\n", "\r\n")])
def test_a_file_changes_nested_fields_however_it_was_saved(tmp_path, saved):
    (tmp_path / "a.toml").write_bytes(saved.encode())
    assert configured(Scribe(), tmp_path / "a.toml") == Scribe(7, Pen(3.0, (1, 2, 3)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[pen]\nwidht = 3", "'pen.widht'. The nearest is 'pen.width'"),
        ("width = 3", "The nearest is 'pen.width'"),
        ("[pen]\nwidth = 30", "width is 30.0, but must be from 1 to 10; the nearest is 10"),
        ("[pen]\nwidth = nan", "width is nan"),
        ("[pen]\nnib = 'brod'", "The nearest is 'broad'"),
        ("[pen]\ncolour = [1, 2]", "pen.colour"),
        ("lines = true", "lines is True"),
        ("lines = 2.5", "lines is 2.5"),
        ("pen = 3", "pen is 3"),
        ("lines = ", "line 1|end of document"),
    ],
)
def test_bad_settings_are_named(tmp_path, text, message):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(LacunarError, match=message) as stopped:
        configured(Scribe(), tmp_path / "a.toml")
    assert "a.toml" in str(stopped.value)


def test_settings_come_back_from_their_json():
    scribe = Scribe(3, Pen(4.5, (9, 8, 7), "round"))
    assert updated(Scribe(), as_dict(scribe)) == scribe


def test_size_is_width_by_height():
    assert parse_size("2800x2100") == (2800, 2100)
    for text in ("2800", "0x5", "-1x5", "99999x99999"):
        with pytest.raises(LacunarError, match="WIDTHxHEIGHT"):
            parse_size(text)
