"""The adversarial losses, on a discriminator's logits."""

from torch import Tensor
from torch.nn import functional as F


def discriminator_loss(kind: str, real: Tensor, fake: Tensor) -> Tensor:
    if kind == "hinge":
        return (F.relu(1 - real).mean() + F.relu(1 + fake).mean()) / 2
    return (generator_loss(kind, real) + generator_loss(kind, -fake)) / 2


def generator_loss(kind: str, fake: Tensor) -> Tensor:
    """How far the logits are from saying "real"."""
    if kind == "hinge":
        return -fake.mean()
    if kind == "least-squares":
        return (1 - fake.sigmoid()).square().mean()
    return F.softplus(-fake).mean()
