"""Draw the README's picture: `python docs/make_before_after.py`."""

from pathlib import Path

from lacunar import models, synth
from lacunar.core.images import write_image
from lacunar.synth.contact_sheet import contact_sheet

if __name__ == "__main__":
    page = synth.palimpsest(seed=7, settings="sinai")
    restored = models.load("undertext")(page.image, models.find_overtext(page.image))
    details = [picture[735:1075, 520:960] for picture in (page.image, restored, page.truth)]
    sheet = contact_sheet([details], columns=("A synthetic palimpsest", "inpaint --mask auto", "Its truth"), cell=None)
    write_image(Path(__file__).with_name("before-after.jpg"), sheet)
