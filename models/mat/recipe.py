"""How MAT learns: from scratch as its authors did, or fine-tuned as in the palimpsest paper."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ...core.console import note
from ...core.errors import LacunarError
from ...core.settings import one_of, ranged
from ..training.engine import SCHEDULES, Engine, follow, rate_factor, set_rate
from ..training.perceptual import BACKBONES, Vgg, imagenet_normalised
from ..training.recipe import FLIPS, Batch, Recipe, TrainingSettings
from ..weight_files import load_tensors
from .checkpoints import read_checkpoint
from .discriminator import Discriminator
from .generator import Chance, Generator, draw_gates
from .layers import Noise
from .shape import Shape

PERCEPTUAL_LAYERS = {"conv4_4": 1 / 4, "conv5_4": 1 / 2}


@dataclass(frozen=True)
class MatSettings(TrainingSettings):
    patch: int = 512
    width: float = 1.0
    batch: int = ranged(4, 1, 4096)
    steps: int = ranged(1_562_500, 0, 10**9)  # 50 million patches on eight cards
    flips: str = one_of("horizontal", FLIPS)
    validate_every: int = ranged(2000, 1, 10**9)
    rate: float = ranged(1e-3, 0, 1)
    momentum: float = ranged(0.0, 0, 0.999)
    schedule: str = one_of("constant", SCHEDULES)
    warm_up: float = ranged(0.0, 0, 1)  # the share of the run that has the L1 term alone
    l1: float = ranged(0.0, 0)
    adversarial: float = ranged(1.0, 0)
    perceptual: float = ranged(0.1, 0)
    backbone: str = one_of("vgg19", BACKBONES)
    r1: float = ranged(10.0, 0)
    r1_every: int = ranged(16, 1)
    deviation_group: int = ranged(8, 1)
    truncation: float = ranged(0.5, 0, 1)
    style_mixing: float = ranged(0.5, 0, 1)
    average_half_life: int = ranged(10_000, 1)  # in patches

    def __post_init__(self) -> None:
        super().__post_init__()
        Shape(self.patch, self.width)
        if not self.l1 and (self.warm_up or not (self.adversarial or self.perceptual)):
            raise LacunarError("With these settings only the L1 term trains MAT at first; set `l1` above 0.")


class MatRecipe(Recipe[MatSettings]):
    def __init__(self, settings: MatSettings, engine: Engine) -> None:
        super().__init__(settings, engine)
        self.shape = Shape(settings.patch, settings.width)
        self.generator = Generator(self.shape)
        self.average = deepcopy(self.generator).requires_grad_(False)
        self.discriminator = Discriminator(self.shape, settings.deviation_group)
        self.modules.update({"live": self.generator, "generator": self.average, "discriminator": self.discriminator})
        self.modules.to(engine.device)
        self.vgg = Vgg(settings.backbone).to(engine.device) if settings.perceptual and settings.warm_up < 1 else None
        # StyleGAN2 damps Adam to make up for the steps that its regularisers take.
        self.damping = {"live": 4 / 5, "discriminator": settings.r1_every / (settings.r1_every + 1)}
        for name, damping in self.damping.items():
            betas = settings.momentum**damping, 0.99**damping
            self.optimisers[name] = torch.optim.Adam(self.modules[name].parameters(), betas=betas, fused=True)

    @classmethod
    def default_settings(cls, start: Path | None) -> MatSettings:
        if start is None:
            return MatSettings()
        shape = read_checkpoint(start).shape
        return replace(MatSettings(shape.patch, width=shape.width), rate=1e-4, steps=0, epochs=10, keep_epochs=True)

    def start_from(self, path: Path) -> None:
        checkpoint = read_checkpoint(path)
        checkpoint.fill(self.generator, checkpoint.live)
        checkpoint.fill(self.average, checkpoint.average)
        for module in (*self.generator.modules(), *self.average.modules()):
            if isinstance(plane := getattr(module, "noise_const", None), Tensor) and not plane.any():
                self.engine.reseed("noise", len(plane))
                plane.normal_(generator=self.engine.random)
        if checkpoint.discriminator:
            load_tensors(self.discriminator, checkpoint.discriminator, path)
        else:
            note(f"{path} has no discriminator, so a new one starts from nothing. The authors' .pkl files have one.")

    def generate(self, known: Tensor, keep: Tensor) -> tuple[Tensor, Tensor]:
        """A training pass: truncated and mixed styles, fresh gates and noise."""
        settings, random, mapping = self.settings, self.engine.random, self.generator.mapping
        rows, device = self.shape.style_rows, known.device
        first, second = mapping(torch.randn(2, len(known), 1, self.shape.latent, generator=random, device=device))
        mapping.w_avg.lerp_(self.engine.mean(first.detach().mean((0, 1))), 0.005)
        cutoff = torch.randint(1, rows, (), generator=random, device=device)
        mixing = torch.rand((), generator=random, device=device) < settings.style_mixing
        mixed = mixing & (torch.arange(rows, device=device) >= cutoff)
        styles = mapping.truncate(torch.where(mixed[:, None], second, first), settings.truncation)
        return self.generator(known, keep, Chance(styles, draw_gates(self.shape, known, random), Noise(random)))

    def step(self, batch: Batch, progress: float) -> Mapping[str, Tensor]:
        settings = self.settings
        for name, optimiser in self.optimisers.items():
            set_rate(optimiser, settings.rate * self.damping[name] * rate_factor(settings.schedule, progress))
        truth, keep = 2 * batch["truth"] - 1, 1 - batch["mask"]
        warm = progress >= settings.warm_up
        losses = self.step_generator(truth, keep, warm)
        if warm and settings.adversarial:
            losses |= self.step_discriminator(truth, keep)
        patches = len(truth) * self.engine.processes
        follow(self.average, self.generator, 0.5 ** (patches / settings.average_half_life))
        return losses

    def step_generator(self, truth: Tensor, keep: Tensor, warm: bool) -> dict[str, Tensor]:
        settings, losses = self.settings, {}
        with self.engine.autocast():
            final, coarse = self.generate(truth * keep, keep)
            if settings.l1:
                losses["l1"] = (F.l1_loss(final, truth) + F.l1_loss(coarse, truth)) / (1 - keep).mean().clamp_min(1e-6)
            if warm and settings.adversarial:
                losses["adversarial"] = F.softplus(-self.discriminator(final, coarse, keep)).mean(0).sum()
            if warm and self.vgg is not None:
                output, wanted = (imagenet_normalised((image + 1) / 2) for image in (final, truth))
                losses["perceptual"] = self.vgg.content_loss(output, wanted, PERCEPTUAL_LAYERS)
        self.engine.update(self.weighted(losses), self.optimisers["live"], tame=True)
        return losses

    def step_discriminator(self, truth: Tensor, keep: Tensor) -> dict[str, Tensor]:
        settings, optimiser = self.settings, self.optimisers["discriminator"]
        with self.engine.autocast():
            with torch.no_grad():
                fakes = self.generate(truth * keep, keep)
            fake, real = self.discriminator(*fakes, keep), self.discriminator(truth, truth, keep)
        losses = {"discriminator": (F.softplus(fake) + F.softplus(-real)).mean(0).sum()}
        self.engine.update(losses["discriminator"], optimiser, tame=True)
        if settings.r1 and self.engine.step % settings.r1_every == 0:
            losses["r1"] = r1_penalty(self.discriminator, truth, keep)
            self.engine.update(losses["r1"] * (settings.r1 * settings.r1_every), optimiser, tame=True)
        return losses

    def predict(self, batch: Batch) -> Tensor:
        image = 2 * batch["image"] - 1
        final, _ = self.average(image, 1 - batch["mask"], self.average.draw(image, self.engine.random))
        return ((final + 1) / 2).clamp(0, 1)

    def export(self) -> Mapping[str, Tensor]:
        return {name: tensor for name, tensor in self.modules.state_dict().items() if not name.startswith("live.")}


def r1_penalty(discriminator: nn.Module, truth: Tensor, keep: Tensor) -> Tensor:
    """Half the squared gradient of both towers at a real image. It stays in float32, where it cannot underflow."""
    images = [truth.detach().requires_grad_() for _ in range(2)]
    gradients = torch.autograd.grad(discriminator(*images, keep).sum(), images, create_graph=True)
    return torch.cat(gradients, 1).square().sum((1, 2, 3)).mean() / 2
