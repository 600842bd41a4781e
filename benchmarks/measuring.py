"""The work on one case, which any process or machine can do."""

import hashlib
from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from ..core.dataset import read_letters
from ..core.errors import LacunarError
from ..core.files import files_hash
from ..core.images import read_image
from ..core.mask_files import read_mask
from ..metrics.metric import Metric
from ..metrics.pair import Pair, Truth
from .cases import Case
from .differences import differences

_VERSION = version("lacunar")


class MethodResult(TypedDict):
    """`values`, `facts` and `features` are by metric."""

    values: dict[str, dict[str, float]]
    facts: dict[str, dict[str, float]]
    features: dict[str, str]
    changed_outside: int
    error_inside: float
    error_outside: float


class Result(TypedDict):
    """Plain JSON values, for the journal. `key` stands for the files' contents and the settings."""

    name: str
    key: str
    pixels: int
    hole_pixels: int
    features: dict[str, str]
    methods: dict[str, MethodResult]


@dataclass(frozen=True)
class Measure:
    """Called with a case and the key of its earlier result. Gives None if that result still holds."""

    metrics: Sequence[Metric]
    device: str

    @property
    def settings(self) -> str:
        return repr((_VERSION, self.device, [(metric.name, metric.settings) for metric in self.metrics]))

    def __call__(self, item: tuple[Case, str | None]) -> Result | None:
        case, earlier_key = item
        key = hashlib.sha256(f"{self.settings}{case}{files_hash(case.files)}".encode()).hexdigest()
        if key == earlier_key:
            return None
        truth = self._truth(case)
        height, width = truth.image.shape[:2]
        hole_pixels = 0 if truth.mask is None else int(np.count_nonzero(truth.mask))
        result = Result(
            name=case.name, key=key, pixels=height * width, hole_pixels=hole_pixels, features={}, methods={}
        )
        for method in case.outputs:
            output = case.read_output(method, truth.image, truth.mask)
            try:
                result["methods"][method] = self._method(Pair(truth, output), result["features"])
            except LacunarError as error:
                raise LacunarError(f"{case.truth}, scoring {method}: {error}") from error
            del output  # before the next is read
        return result

    def _truth(self, case: Case) -> Truth:
        needs = {need for metric in self.metrics for need in metric.needs}
        ink = read_mask(case.ink) if case.ink and needs else None
        letters = read_letters(case.letters) if case.letters and "letters" in needs else None
        return Truth(read_image(case.truth), case.read_mask(), ink, letters, case.read_profile(), self.device)

    def _method(self, pair: Pair, truth_features: dict[str, str]) -> MethodResult:
        mask = pair.truth.mask
        changed, inside, outside = (0, 0.0, 0.0) if mask is None else differences(pair.truth.image, pair.output, mask)
        result = MethodResult(
            values={}, facts={}, features={}, changed_outside=changed, error_inside=inside, error_outside=outside
        )
        for metric in self.metrics:
            if metric.per_set:
                truth_features[metric.name], result["features"][metric.name] = map(_packed, metric.features(pair))
                continue
            score = metric.score(pair)
            result["values"][metric.name] = {region: float(value) for region, value in score.values.items()}
            if score.facts:
                result["facts"][metric.name] = {label: float(value) for label, value in score.facts.items()}
        return result


def _packed(row: NDArray[np.floating]) -> str:
    return b64encode(row.astype("<f4").tobytes()).decode()


def feature_rows(packed: Sequence[str]) -> NDArray[np.float32]:
    return np.stack([np.frombuffer(b64decode(row), "<f4") for row in packed])
