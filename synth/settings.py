"""Everything that decides how a palimpsest looks. Lengths are in pixels, angles in degrees, colours RGB in 0-255."""

from dataclasses import dataclass, field

from ..core.settings import check_ranges, one_of, ranged

Colour = tuple[int, int, int]


@dataclass(frozen=True)
class _Checked:
    def __post_init__(self) -> None:
        check_ranges(self)


@dataclass(frozen=True)
class Writing(_Checked):
    """One layer of text: what is written, where, and by what hand."""

    script: str = "albanian"
    text: str = ""
    alphabet: str = ""
    colour: tuple[int, int, int] = ranged((216, 72, 74), 0, 255)

    height: float = ranged(50.0, 6, 400)
    pitch: float = ranged(83.0, 8, 1000)
    columns: int = ranged(2, 1, 8)
    margin: float = ranged(0.08, 0, 0.4)
    angle: float = ranged(0.0, -360, 360)
    letter_space: float = ranged(0.27, -0.3, 3)
    word_space: float = ranged(0.0, 0, 5)

    stroke: float = ranged(9.5, 1, 60)
    hairline: float = ranged(0.36, 0.05, 1)
    nib_angle: float = ranged(25.0, -90, 90)
    outline: float = ranged(0.3, 0, 1)
    stretch: float = ranged(1.18, 0.4, 2.5)
    slant: float = ranged(3.0, -55, 55)
    unsteadiness: float = ranged(0.75, 0, 4)
    tremor: float = ranged(1.0, 0, 4)
    pressure: float = ranged(0.12, 0, 0.6)
    taper: float = ranged(0.0, 0, 1)
    running_dry: float = ranged(0.2, 0, 0.9)
    roughness: float = ranged(0.45, 0, 2)


@dataclass(frozen=True)
class Undertext(Writing):
    """The erased text."""

    roughness: float = ranged(0.6, 0, 2)
    fading: float = ranged(0.3, 0, 1)
    scraping: float = ranged(0.12, 0, 0.9)
    graininess: float = ranged(0.2, 0, 0.6)
    bleed: float = ranged(0.45, 0, 1)


@dataclass(frozen=True)
class Overtext(Writing):
    """The later text, which the mask covers."""

    script: str = "nuskhuri"
    colour: tuple[int, int, int] = ranged((24, 26, 26), 0, 255)
    height: float = ranged(60.0, 6, 400)
    pitch: float = ranged(91.0, 8, 1000)
    columns: int = ranged(1, 1, 8)
    margin: float = ranged(0.07, 0, 0.4)
    angle: float = ranged(90.0, -360, 360)
    letter_space: float = ranged(0.02, -0.3, 3)
    word_space: float = ranged(0.3, 0, 5)
    stroke: float = ranged(11.2, 1, 60)
    hairline: float = ranged(0.27, 0.05, 1)
    stretch: float = ranged(1.0, 0.4, 2.5)
    nib_angle: float = ranged(35.0, -90, 90)
    unsteadiness: float = ranged(1.2, 0, 4)
    running_dry: float = ranged(0.12, 0, 0.9)

    flecks: float = ranged(0.35, 0, 1)
    halo: float = ranged(1.8, 0, 12)
    halo_strength: float = ranged(0.55, 0, 1)
    halo_colour: tuple[int, int, int] = ranged((196, 232, 232), 0, 255)


@dataclass(frozen=True)
class Background(_Checked):
    """The leaf. All of this is in both the image and the truth."""

    tiles: str = ""
    colour: tuple[int, int, int] = ranged((209, 216, 216), 1, 255)
    mottle_colour: tuple[int, int, int] = ranged((214, 205, 205), 0, 255)
    stain_colour: tuple[int, int, int] = ranged((178, 150, 150), 0, 255)
    edge_colour: tuple[int, int, int] = ranged((84, 70, 70), 0, 255)
    backdrop_colour: tuple[int, int, int] = ranged((14, 16, 16), 0, 255)
    mottling: float = ranged(1.0, 0, 5)
    grain: float = ranged(1.3, 0, 5)
    follicles: float = ranged(1.0, 0, 5)
    ruling: float = ranged(1.0, 0, 5)
    stains: float = ranged(0.25, 0, 1)
    folds: float = ranged(1.0, 0, 5)
    edges: float = ranged(1.0, 0, 3)
    uneven_light: float = ranged(0.015, 0, 0.4)
    show_through: float = ranged(0.07, 0, 0.8)
    show_through_blur: float = ranged(4.0, 1, 20)
    show_through_of: str = one_of("overtext", ("overtext", "undertext"))


@dataclass(frozen=True)
class Noise(_Checked):
    """Later damage, all of it in the mask. Counts are per million pixels."""

    specks: float = ranged(45.0, 0, 3000)
    blots: float = ranged(0.5, 0, 100)
    holes: float = ranged(0.15, 0, 20)
    offset: float = ranged(0.04, 0, 0.9)


@dataclass(frozen=True)
class Camera(_Checked):
    """How the leaf was photographed."""

    blur: float = ranged(0.7, 0, 5)
    noise: float = ranged(1.8, 0, 25)
    colour_noise: float = ranged(1.2, 0, 25)
    jpeg: int = ranged(0, 0, 100)


@dataclass(frozen=True)
class Settings(_Checked):
    """A kind of palimpsest. The defaults are the `sgp` preset."""

    size: tuple[int, int] = ranged((2800, 2100), 64, 12000)
    variety: str = one_of("manuscript", ("none", "manuscript", "wild"))
    background: Background = field(default_factory=Background)
    undertext: Undertext = field(default_factory=Undertext)
    overtext: Overtext = field(default_factory=Overtext)
    noise: Noise = field(default_factory=Noise)
    camera: Camera = field(default_factory=Camera)
