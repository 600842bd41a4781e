"""How EdgeConnect and the colour-balanced GAN learn: edges, then colours, then one after the other."""

from collections.abc import Mapping
from dataclasses import asdict
from itertools import accumulate
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.utils.data import Dataset

from ...core.console import note
from ...core.errors import LacunarError
from ..training.engine import Engine, rate_factor, set_rate
from ..training.feed import spread
from ..training.perceptual import Vgg
from ..training.recipe import Batch, Recipe
from ..training.sources import Source
from ..weight_files import load_tensors
from . import lab
from .adversarial import discriminator_loss, generator_loss
from .balance import ColourBalance
from .checkpoints import read_checkpoint
from .networks import Discriminator
from .patches import GuidedPatches
from .pipeline import COLOUR_SPACES, Pipeline, lightness
from .settings import ColourGanSettings, EdgeConnectSettings

EDGES, COLOURS, JOINT = range(3)
PERCEPTUAL_LAYERS = {f"relu{block}_1": 1.0 for block in range(1, 6)}
STYLE_LAYERS = ("relu2_2", "relu3_4", "relu4_4", "relu5_2")

Settings = TypeVar("Settings", bound=EdgeConnectSettings)
Losses = dict[str, Tensor]


class StagedRecipe(Recipe[Settings]):
    model: ClassVar[str]
    settings_class: ClassVar[type[Any]]

    def __init__(self, settings: Settings, engine: Engine) -> None:
        super().__init__(settings, engine)
        self.pipeline = Pipeline(settings, self.colour_space)
        networks: dict[str, nn.Module] = {
            "edge": self.pipeline.edge,
            "inpaint": self.pipeline.inpaint,
            "edge_discriminator": Discriminator(2, settings.width),
            "inpaint_discriminator": Discriminator(3, settings.width),
        }
        for name, network in networks.items():
            self.modules[name] = network.to(engine.device)
            self.optimisers[name] = torch.optim.Adam(network.parameters(), betas=settings.betas, fused=True)
        self.stages = [stage for stage, share in enumerate(settings.stages) if share]
        self.stage = self.stages[0]
        self.loaded: set[str] = set()
        needs_vgg = (settings.perceptual or settings.style) and settings.warm_up < 1 and self.stages != [EDGES]
        self.vgg = Vgg(settings.backbone).to(engine.device) if needs_vgg else None

    @classmethod
    def default_settings(cls, start: Path | None) -> Settings:
        if start is None:
            return cls.settings_class()
        checkpoint = read_checkpoint(start, *COLOUR_SPACES)
        design = asdict(checkpoint.design)
        if checkpoint.model != cls.model:
            del design["canny_sigma"]
        return cls.settings_class(**design)

    def start_from(self, path: Path) -> None:
        checkpoint = read_checkpoint(path, *COLOUR_SPACES)
        self.loaded = set(checkpoint.networks)
        if checkpoint.model != self.model:
            note(f"{path} is for {checkpoint.model}, in another colour space, so only its edge networks are used.")
            self.loaded -= {"inpaint", "inpaint_discriminator"}
        for name in self.loaded:
            load_tensors(self.modules[name], checkpoint.networks[name], path)

    def data(self, source: Source, split: str) -> Dataset[Any] | None:
        patches = super().data(source, split)
        mask_canny = self.settings.mask_canny or split == "val"
        return None if patches is None else GuidedPatches(patches, self.pipeline.guides, mask_canny)

    def prepare(self, patches: Dataset[Any]) -> None:
        if EDGES not in self.stages and "edge" not in self.loaded:
            raise LacunarError("Nothing would train the edge generator; give the first of `stages` a share, or --from.")

    def stage_ends(self) -> tuple[float, ...]:
        ends = list(accumulate(share for share in self.settings.stages if share))
        return tuple(end / ends[-1] for end in ends)

    def step(self, batch: Batch, progress: float) -> Mapping[str, Tensor]:
        settings, bounds = self.settings, (0.0, *self.stage_ends())
        index = sum(progress >= end for end in bounds[1:-1])
        self.stage, within = self.stages[index], (progress - bounds[index]) / (bounds[index + 1] - bounds[index])
        rate = settings.rates[self.stage] * rate_factor(settings.schedule, within)
        for name, optimiser in self.optimisers.items():
            set_rate(optimiser, rate * (settings.discriminator_rate if name.endswith("discriminator") else 1))
        warm = within >= settings.warm_up
        trains_edges = self.stage == EDGES or (self.stage == JOINT and settings.joint_trains_edges)
        self.pipeline.edge.train(trains_edges)

        losses, critics, edges, trained = {}, {}, batch["edges"], []
        if self.stage != COLOURS:
            with self.engine.autocast(), torch.set_grad_enabled(trains_edges):
                logits = self.pipeline.edge_logits(batch)
            edges = batch["known_edges"].lerp(logits.sigmoid(), batch["mask"])
            if trains_edges:
                losses |= self.edge_losses(batch, logits, warm, critics)
                trained.append("edge")
        if self.stage != EDGES:
            with self.engine.autocast():
                output = self.pipeline.paint(batch, edges)
            losses |= self.colour_losses(output, self.pipeline.encode(batch["truth"]), batch["mask"], warm, critics)
            trained.append("inpaint")
        self.engine.update(self.weighted(losses), *(self.optimisers[name] for name in trained))
        return losses | critics

    def criticise(self, name: str, real: Tensor, fake: Tensor, critics: Losses) -> list[Tensor]:
        """Step a discriminator on detached fakes, then return its maps of the fakes for the generator's loss."""
        critic = self.modules[name]
        with self.engine.autocast():
            logits = critic(torch.cat([real, fake.detach()]))[-1]
        critics[name] = discriminator_loss(self.settings.gan_loss, *logits.chunk(2))
        self.engine.update(critics[name], self.optimisers[name])
        with self.engine.autocast():
            return critic(fake)

    def edge_losses(self, batch: Batch, logits: Tensor, warm: bool, critics: Losses) -> Losses:
        settings, losses = self.settings, {}
        if settings.edge_cross_entropy or not warm:
            losses["edge_cross_entropy"] = F.binary_cross_entropy_with_logits(logits, batch["edges"])
        if warm:
            grey = lightness(batch["truth"], self.colour_space)
            real, fake = (torch.cat([grey, edges], 1) for edges in (batch["edges"], logits.sigmoid()))
            found = self.criticise("edge_discriminator", real, fake, critics)
            with self.engine.autocast(), torch.no_grad():
                wanted = self.modules["edge_discriminator"](real)
            losses["edge_adversarial"] = generator_loss(settings.gan_loss, found[-1])
            distances = [F.l1_loss(ours.float(), true.float()) for ours, true in zip(found, wanted, strict=True)]
            losses["feature_matching"] = torch.stack(distances).sum()
        return losses

    def colour_losses(self, output: Tensor, truth: Tensor, mask: Tensor, warm: bool, critics: Losses) -> Losses:
        settings = self.settings
        share = mask.mean()
        losses = {"l1": F.l1_loss(output, truth) / torch.where(share > 0, share, 1)}
        if warm and settings.adversarial:
            found = self.criticise("inpaint_discriminator", truth, output, critics)
            losses["adversarial"] = generator_loss(settings.gan_loss, found[-1])
        if warm and self.vgg is not None:
            output, truth = self.for_vgg(output), self.for_vgg(truth)
            with self.engine.autocast():
                if settings.perceptual:
                    losses["perceptual"] = self.vgg.content_loss(output, truth, PERCEPTUAL_LAYERS)
                if settings.style:
                    losses["style"] = self.vgg.style_loss(output * mask, truth * mask, STYLE_LAYERS)
        return losses

    def for_vgg(self, colours: Tensor) -> Tensor:
        return colours

    def predict(self, batch: Batch) -> Tensor:
        """RGB, with the edge map as a fourth plane."""
        return torch.cat(self.pipeline(batch), 1)

    def score(self, batch: Batch, prediction: Tensor) -> tuple[str, Tensor]:
        if self.stage != EDGES:
            return super().score(batch, prediction[:, :3])
        # From probabilities, as a threshold would score 0 for long, and 0 looks like a plateau.
        found, true = prediction[:, 3:] * batch["mask"], batch["edges"] * batch["mask"]
        overlap, found, true = (plane.sum((1, 2, 3)) for plane in (found * true, found, true))
        return "edge F1", torch.where(true > 0, 2 * overlap / (found + true), torch.nan)

    def pictures(self, batch: Batch, prediction: Tensor) -> list[Tensor]:
        if self.stage == EDGES:
            return [batch["image"], prediction[:, 3:], batch["edges"]]
        image, *rest = super().pictures(batch, prediction[:, :3])
        return [image, prediction[:, 3:], *rest]

    def export(self) -> Mapping[str, Tensor]:
        """A colour generator that has learnt nothing is left out, so that it cannot pass for trained."""
        blank = self.stage == EDGES and "inpaint" not in self.loaded
        tensors = self.modules.state_dict().items()
        return {name: tensor for name, tensor in tensors if not (blank and name.startswith("inpaint"))}


class EdgeConnectRecipe(StagedRecipe[EdgeConnectSettings]):
    model, settings_class = "edgeconnect", EdgeConnectSettings


class ColourGanRecipe(StagedRecipe[ColourGanSettings]):
    model, settings_class = "colour-gan", ColourGanSettings
    colour_space = COLOUR_SPACES[model]

    def __init__(self, settings: ColourGanSettings, engine: Engine) -> None:
        super().__init__(settings, engine)
        self.balance = ColourBalance(
            settings.prior_uniform, settings.prior_smoothing, settings.bin_softness, settings.prior_as_printed
        )
        self.modules["balance"] = self.balance.to(engine.device)

    def prepare(self, patches: Dataset[Any]) -> None:
        super().prepare(patches)
        assert isinstance(patches, GuidedPatches)
        truths = (patches.patches[index]["truth"] for index in spread(patches, self.settings.prior_patches))
        self.balance.count(lab.chroma(lab.from_srgb(truth[None])) for truth in truths)

    def colour_losses(self, output: Tensor, truth: Tensor, mask: Tensor, warm: bool, critics: Losses) -> Losses:
        losses = super().colour_losses(output, truth, mask, warm, critics)
        if self.settings.l_ab:
            losses["l_ab"] = self.balance(lab.chroma(output), lab.chroma(truth))
        return losses

    def for_vgg(self, colours: Tensor) -> Tensor:
        return lab.to_srgb(colours) if self.settings.vgg_in_rgb else colours
