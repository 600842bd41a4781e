"""Print the model cards' figures: `python -m lacunar.benchmarks.quality DATA [TOPIC...]`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ... import models, synth
from ...core.settings import lookup
from . import figures

TUNING_SEED, FINAL_SEED = 100, 2027


def main(
    data: Annotated[Path, typer.Argument(help="Holds handwriting/ and dunhuang/{truth,mask,third-party}.")],
    topics: Annotated[list[str] | None, typer.Argument(help="sgp, handwriting, finding, matched, murals")] = None,
    final: Annotated[bool, typer.Option(help="Use the part set aside. Choose designs without it.")] = False,
    weights: Annotated[Path | None, typer.Option(help="The restorer's, in place of the bundled ones.")] = None,
    finder_weights: Path | None = None,
    pages: int = 10,
) -> None:
    finder = partial(models.find_overtext, weights=finder_weights)
    restorer = partial(models.load, weights=weights)
    made = (synth.palimpsest(seed=FINAL_SEED if final else TUNING_SEED, index=index) for index in range(pages))
    measures = {
        "sgp": lambda: figures.on_synthetic_pages(restorer("undertext"), finder, made),
        "handwriting": lambda: figures.on_handwriting(restorer("undertext"), data / "handwriting", final),
        "finding": lambda: figures.finding_real_ink(finder, data / "handwriting", final, matched=False),
        "matched": lambda: figures.finding_real_ink(finder, data / "handwriting", final, matched=True),
        "murals": lambda: figures.on_murals(restorer("mural"), data / "dunhuang", final),
    }
    for topic in topics or measures:
        for name, value in lookup(measures, topic, "topic")().items():
            print(f"{topic:12} {name:45} {value:.4f}", flush=True)


if __name__ == "__main__":
    typer.run(main)
