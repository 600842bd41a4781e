"""The named kinds of palimpsest."""

from ..core.settings import lookup
from .settings import Background, Noise, Overtext, Settings, Undertext

ANY_SCRIPT = "any"
"""Under `wild`, a script that is drawn anew for each sample."""

PRESETS = {
    "sgp": Settings(),
    "sinai": Settings(
        background=Background(
            colour=(208, 223, 223),
            mottle_colour=(214, 213, 213),
            stain_colour=(196, 178, 178),
            mottling=1.4,
            grain=1.5,
            ruling=1.9,
            stains=0.25,
        ),
        undertext=Undertext(colour=(166, 46, 47), fading=0.33, scraping=0.2, graininess=0.26, roughness=0.85),
        overtext=Overtext(colour=(20, 22, 22), pitch=87.0, flecks=0.42, halo_colour=(188, 232, 232)),
        noise=Noise(specks=70, offset=0.08),
    ),
    "natural": Settings(
        background=Background(
            colour=(203, 179, 145),
            mottle_colour=(199, 172, 134),
            stain_colour=(166, 135, 96),
            edge_colour=(92, 68, 44),
            backdrop_colour=(30, 29, 30),
            folds=1.4,
            ruling=0.5,
            uneven_light=0.03,
            show_through=0.1,
        ),
        undertext=Undertext(colour=(180, 150, 114), fading=0.45, scraping=0.18, bleed=0.5),
        overtext=Overtext(
            colour=(70, 60, 51), running_dry=0.3, halo=2.0, halo_strength=0.35, halo_colour=(170, 136, 90)
        ),
    ),
    "wild": Settings(variety="wild", undertext=Undertext(script=ANY_SCRIPT), overtext=Overtext(script=ANY_SCRIPT)),
}


def resolved(settings: Settings | str) -> Settings:
    """The settings themselves, or the preset of that name."""
    return lookup(PRESETS, settings, "preset") if isinstance(settings, str) else settings
