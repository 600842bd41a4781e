"""What the scorer knows of any metric."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np

from ..core.errors import LacunarError
from ..core.settings import lookup
from .pair import Pair


@dataclass(frozen=True)
class Score:
    """One pair's value in each region where it is defined, and facts to print beside it."""

    values: dict[str, float]
    facts: dict[str, float] = field(default_factory=dict)

    def over(self, *, hole: bool) -> float:
        """The hole's value or the whole image's."""
        if hole and "hole" not in self.values:
            raise LacunarError("The mask has no hole that can be scored. Leave it out to score the whole image.")
        return self.values["hole" if hole else "image"]


@dataclass(frozen=True)
class Metric:
    """A metric with its settings. Subclasses add one field for each entry of `choices`."""

    name: str

    higher_is_better: ClassVar[bool] = False
    decimals: ClassVar[int] = 3
    regions: ClassVar[tuple[str, ...]] = ("image",)
    needs: ClassVar[tuple[str, ...]] = ()
    uses_network: ClassVar[bool] = False
    # For each field, the words that may follow a colon to set it.
    choices: ClassVar[Mapping[str, Collection[str]]] = {}

    @classmethod
    def parse(cls, name: str, words: Sequence[str]) -> Self:
        """The metric typed as `name`, given the words after its colons, in any order."""
        field_of = {word: key for key, allowed in cls.choices.items() for word in allowed}
        if words and not field_of:
            raise LacunarError(f"The metric '{name}' takes no settings. Write '{name.partition(':')[0]}'.")
        chosen: dict[str, str] = {}
        for word in words:
            key = lookup(field_of, word, f"setting of {name.partition(':')[0]}")
            if key in chosen:
                raise LacunarError(f"The metric '{name}' sets its {key} twice. List it once for each {key}.")
            chosen[key] = word
        return cls(name, **chosen)

    @property
    def settings(self) -> str:
        """Everything that decides the value, as `key=value;key=value`."""
        return ";".join(f"{key}={getattr(self, key)}" for key in self.choices)

    @property
    def per_set(self) -> bool:
        """Whether it is scored by `features` and `compare`, and not by `score`."""
        return False

    @property
    def min_side(self) -> int:
        """The least height and width that it can score."""
        return 1

    def check_size(self, pair: Pair) -> None:
        height, width = pair.output.shape[:2]
        if min(height, width) < self.min_side:
            raise LacunarError(
                f"{self.name} needs at least {self.min_side} pixels a side, and the image is {width} x {height}. "
                "Score larger images or choose another metric."
            )

    def prepare(self) -> None:
        """Fetch any weights, so that a failure comes before the long work."""

    def score(self, pair: Pair) -> Score:
        raise NotImplementedError

    def features(self, pair: Pair) -> tuple[np.ndarray, np.ndarray]:
        """The truth's and the output's row for `compare`."""
        raise NotImplementedError

    def compare(self, truth_rows: np.ndarray, output_rows: np.ndarray) -> float:
        """The score of a whole set, from its stacked features."""
        raise NotImplementedError
