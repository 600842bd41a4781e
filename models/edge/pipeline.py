"""The two generators in a row: edges first, then colours. Images are RGB in 0-1, and `mask` is 1 in the holes."""

from dataclasses import dataclass

import torch
from skimage.feature import canny
from torch import Tensor, nn

from ...core.settings import check_ranges, ranged
from . import lab
from .networks import Generator

COLOUR_SPACES = {"edgeconnect": "srgb", "colour-gan": "lab"}
Planes = dict[str, Tensor]


@dataclass(frozen=True)
class Design:
    """What a weight file must state for its networks to be built and fed. The defaults are EdgeConnect's."""

    patch: int = ranged(256, 32, 4096)
    width: float = ranged(1.0, 1 / 16, 2)
    blocks: int = ranged(8, 1, 32)
    canny_sigma: float = ranged(2.0, 0.1, 20)
    # Not in either paper: the colour generator corrects a biharmonic fill, rather than painting on white.
    correct_fill: bool = False

    def __post_init__(self) -> None:
        check_ranges(self)


class Guides:
    """What is worked out on the CPU for one C x H x W patch."""

    def __init__(self, design: Design, colour_space: str) -> None:
        self.design, self.colour_space = design, colour_space

    def edges(self, image: Tensor, mask: Tensor | None = None) -> Tensor:
        """With a mask, only known pixels count, so the hole's outline is no edge."""
        grey = lightness(image[None], self.colour_space)[0, 0].numpy()
        found = canny(grey, self.design.canny_sigma, mask=None if mask is None else mask[0].numpy() == 0)
        return torch.from_numpy(found)[None].float()

    def __call__(self, image: Tensor, mask: Tensor, edges: Tensor | None = None) -> Planes:
        """The pipeline's input, but for a corrector's "fill". `edges` replace those found in the known pixels."""
        known = image * (1 - mask)
        return {"image": known, "mask": mask, "known_edges": self.edges(known, mask) if edges is None else edges}


def lightness(rgb: Tensor, colour_space: str) -> Tensor:
    if colour_space == "lab":
        return lab.from_srgb(rgb)[:, :1]
    return 0.2125 * rgb[:, :1] + 0.7154 * rgb[:, 1:2] + 0.0721 * rgb[:, 2:]


class Pipeline(nn.Module):
    def __init__(self, design: Design, colour_space: str, raw_edges: bool = False) -> None:
        """Training merges the predicted edges with the known ones. `raw_edges` does not, as upstream's inference."""
        super().__init__()
        self.design, self.colour_space, self.raw_edges = design, colour_space, raw_edges
        self.guides = Guides(design, colour_space)
        self.edge = Generator(3, 1, True, design.width, design.blocks)
        self.inpaint = Generator(4 + design.correct_fill, 3, False, design.width, design.blocks)
        if design.correct_fill:
            self.inpaint.decoder[-1].get_parameter("weight").detach().zero_()

    def encode(self, rgb: Tensor) -> Tensor:
        return lab.from_srgb(rgb) if self.colour_space == "lab" else rgb

    def decode(self, colours: Tensor) -> Tensor:
        return lab.to_srgb(colours) if self.colour_space == "lab" else colours.clamp(0, 1)

    def edge_logits(self, planes: Planes) -> Tensor:
        mask = planes["mask"]
        grey = lightness(planes["image"], self.colour_space)
        return self.edge(torch.cat([grey * (1 - mask) + mask, planes["known_edges"] * (1 - mask), mask], 1))

    def paint(self, planes: Planes, edges: Tensor) -> Tensor:
        """The whole patch in the model's colour space, not merged with the known pixels."""
        mask = planes["mask"]
        if not self.design.correct_fill:
            logits = self.inpaint(torch.cat([self.encode(planes["image"]) * (1 - mask) + mask, edges], 1))
            return (logits.tanh() + 1) / 2
        # The instance norms forget a patch's colour and contrast, so those go round the network.
        fill = self.encode(planes["fill"])
        detail = fill - fill.mean((2, 3), keepdim=True)
        contrast = detail.square().mean((1, 2, 3), keepdim=True).sqrt() + 0.01
        return fill + mask * contrast * self.inpaint(torch.cat([detail / contrast, edges, mask], 1))

    def forward(self, planes: Planes) -> tuple[Tensor, Tensor]:
        """RGB and the edge map."""
        edges = self.edge_logits(planes).sigmoid()
        if not self.raw_edges:
            edges = planes["known_edges"].lerp(edges, planes["mask"])
        return self.decode(self.paint(planes, edges)), edges
