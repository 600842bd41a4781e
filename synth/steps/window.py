"""The part of a leaf that is being drawn. A page is a window on the whole leaf; a training patch is a small one."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.complexfloating]
"""Places as x + iy, y downwards, so that turning is a product."""


@dataclass(frozen=True)
class Window:
    """`shape` pixels (rows, columns), each `step` wide, from `corner` on a leaf of `leaf` = width + i height."""

    leaf: complex
    corner: complex
    shape: tuple[int, int]
    step: int = 1

    @property
    def extent(self) -> complex:
        return complex(self.shape[1], self.shape[0]) * self.step

    @property
    def corners(self) -> Points:
        return self.corner + np.array([0, self.extent.real, 1j * self.extent.imag, self.extent])

    def halved(self) -> "Window":
        """The same view at half the resolution, for things too smooth to need more."""
        return replace(self, shape=((self.shape[0] + 1) // 2, (self.shape[1] + 1) // 2), step=self.step * 2)

    def from_behind(self) -> "Window":
        return replace(self, corner=complex(self.leaf.real - self.corner.real - self.extent.real, self.corner.imag))

    def to_pixels(self, points: Points) -> Points:
        return (points - self.corner) / self.step

    def sees(self, points: Points, reach: float) -> NDArray[np.bool_]:
        return within(points - self.corner, self.extent, -reach)

    def scatter(self, per_megapixel: float, reach: float, rng: np.random.Generator) -> Points:
        """Random places on the leaf, in the window or within `reach` of it."""
        span = self.extent + 2 * reach * (1 + 1j)
        x, y = rng.random((2, rng.poisson(per_megapixel * span.real * span.imag / 1e6)))
        return self.corner - reach * (1 + 1j) + x * span.real + 1j * y * span.imag


def within(points: Points, size: complex, inset: float) -> NDArray[np.bool_]:
    """Which points lie at least `inset` inside the rectangle from 0 to `size`."""
    centred = points - size / 2
    return (np.abs(centred.real) <= size.real / 2 - inset) & (np.abs(centred.imag) <= size.imag / 2 - inset)


def turn(degrees: float) -> complex:
    """The factor that turns points anticlockwise on the page."""
    return complex(np.exp(-1j * np.radians(degrees)))


def random_offsets(count: int, rng: np.random.Generator) -> Points:
    """Points whose x and y are standard normal."""
    return rng.standard_normal(2 * count).view(np.complex128)
