"""Remake the bundled fonts from Debian's fonts-noto-core, fonts-ancient-scripts and fonts-gotico-antiqua.

Run it as `python synth/fonts/subset.py`.
"""

from pathlib import Path

from fontTools import subset

NOTO = "/usr/share/fonts/truetype/noto"
PUNCTUATION = "20-22,27-29,2C-2E,3A,3B,3F,B7,200C,200D"
SOURCES = {
    "albanian.ttf": (f"{NOTO}/NotoSansCaucasianAlbanian-Regular.ttf", "304,331,10530-1056F"),
    "arabic.ttf": (f"{NOTO}/NotoNaskhArabic-Regular.ttf", "60C,61B,61F,621-655,660-671,67E,686,698,6A9,6AF,6CC"),
    "armenian.ttf": (f"{NOTO}/NotoSerifArmenian-Regular.ttf", "531-58A"),
    "georgian.ttf": (f"{NOTO}/NotoSerifGeorgian-Regular.ttf", "10A0-10FF,2D00-2D2F"),
    "greek-coptic.ttf": ("/usr/share/fonts/truetype/ancient-scripts/Analecta_hint.ttf", "300-3FF,2C80-2CB1"),
    "hebrew.ttf": (f"{NOTO}/NotoSerifHebrew-Regular.ttf", "5B0-5F4"),
    "latin.otf": (
        "/usr/share/fonts/opentype/gotico-antiqua/Sweynheim&Pannartz-Subiaco-ProtoRoman120R.otf",
        "26,41-5A,61-7A,111-17F",
    ),
    "syriac.ttf": (f"{NOTO}/NotoSansSyriac-Regular.ttf", "307,308,323,640,700-74F"),
}

if __name__ == "__main__":
    for name, (source, code_points) in SOURCES.items():
        target = Path(__file__).with_name(name)
        options = ["--no-hinting", "--glyph-names", "--name-IDs=0,1,2,5,13,14"]
        subset.main([source, f"--unicodes={PUNCTUATION},{code_points}", f"--output-file={target}", *options])
