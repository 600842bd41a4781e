"""How a budget trains a network, and how that departs from the paper."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...core.csv_files import read_csv
from ...core.settings import as_dict, updated

# They decide when a run is looked at or how it is counted, and the note gives the steps that were really taken.
_BOOKKEEPING = ("steps", "epochs", "stream_epoch", "keep_epochs", "validate_every", "validation_patches")


@dataclass(frozen=True)
class Training:
    """The model's defaults, then `config` as for `lacunar train`, then `changes`."""

    config: str = ""
    changes: dict = field(default_factory=dict)

    def settings(self, model: str, start: Path | None = None) -> Any:
        from ...models.training.trainer import training_settings

        return training_settings(model, start, self.config or None, self.changes)


def backbone_of(settings: Any) -> str | None:
    """The pretrained network that these settings' losses need."""
    uses_vgg = (settings.perceptual or getattr(settings, "style", 0)) and settings.warm_up < 1
    return settings.backbone if uses_vgg else None


def departures(model: str, folder: Path, paper: Mapping[str, Any] | None = None) -> str:
    """The steps taken in `folder`, and each setting that is not the model's default as changed by `paper`."""
    from ...models.weight_files import read_weights

    used = read_weights(folder / "weights.safetensors", model).settings
    wanted = as_dict(updated(Training().settings(model), paper or {}))
    changed = [
        f"{name} {_text(used[name])} ({_text(value)})"
        for name, value in wanted.items()
        if name not in _BOOKKEEPING and used.get(name, value) != value
    ]
    steps = f"{read_csv(folder / 'history.csv')[-1]['step']} steps"
    if not changed:
        return f"{steps} with the paper's settings, as far as it gives them."
    sentences = [f"{steps}."]
    if used["warm_up"]:
        sentences.append(f"{100 * used['warm_up']:g} % of them have losses on pixels alone: no discriminator, no VGG.")
    if used.get("correct_fill"):
        sentences.append("The colour generator corrects a biharmonic fill, which the paper's does not.")
    return " ".join([*sentences, f"Changed settings (the paper budget's in brackets): {', '.join(changed)}."])


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "/".join(map(_text, value))
    return f"{value:g}" if isinstance(value, float) else str(value).lower()
