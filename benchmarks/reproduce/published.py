"""The papers' own figures."""

import tomllib
from pathlib import Path

from ...core.files import read_text

PUBLISHED = tomllib.loads(read_text(Path(__file__).with_name("published.toml")))


def source_note(paper: str) -> str:
    return f"Published figures: {PUBLISHED[paper]['citation']}."
