"""Lay colour on a picture, and photograph the result. Pictures here are float32 RGB in 0-255."""

import cv2
import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..settings import Camera
from .planes import Plane


def dye(picture: Plane, amount: Plane, colour: ArrayLike, ground: ArrayLike) -> None:
    """Stain in place, so that an amount of 1 turns `ground` to `colour` and the texture shows through."""
    _blend(picture, np.ascontiguousarray(amount), (np.divide(colour, ground) - 1).astype(np.float32), np.zeros(3, "f4"))


def paint(picture: Plane, opacity: Plane, colour: ArrayLike) -> None:
    """Cover in place."""
    _blend(picture, np.ascontiguousarray(opacity), np.full(3, -1, np.float32), np.array(colour, np.float32))


def shade(picture: Plane, change: Plane) -> None:
    """Brighten in place by the share `change`, or darken where it is negative."""
    dye(picture, change, (2, 2, 2), (1, 1, 1))


def photograph(picture: Plane, camera: Camera, seed: int) -> NDArray[np.uint8]:
    """Add the sensor's noise, round to 8 bits and compress. One seed gives one pattern of noise."""
    photo = np.empty(picture.shape, np.uint8)
    _expose(picture.reshape(-1), photo.reshape(-1), np.float32(camera.noise), np.float32(camera.colour_noise), seed)
    if not camera.jpeg:
        return photo
    _, content = cv2.imencode(".jpg", cv2.cvtColor(photo, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, camera.jpeg])
    return np.asarray(cv2.imdecode(content, cv2.IMREAD_COLOR_RGB), np.uint8)


@numba.njit(cache=True, nogil=True)
def _blend(picture: Plane, amount: Plane, gain: Plane, offset: Plane) -> None:
    red_gain, green_gain, blue_gain = gain[0], gain[1], gain[2]
    red, green, blue = offset[0], offset[1], offset[2]
    for y in range(amount.shape[0]):
        row, shares = picture[y].ravel(), amount[y]
        for x in range(len(shares)):
            share = shares[x]
            row[3 * x] += share * (row[3 * x] * red_gain + red)
            row[3 * x + 1] += share * (row[3 * x + 1] * green_gain + green)
            row[3 * x + 2] += share * (row[3 * x + 2] * blue_gain + blue)


@numba.njit(cache=True, nogil=True)
def _expose(values: Plane, photo: NDArray[np.uint8], noise: np.float32, colour_noise: np.float32, seed: int) -> None:
    grey_gain, colour_gain = noise / np.float32(128), colour_noise / np.float32(104.5)
    low, high, half = np.float32(0), np.float32(255), np.float32(0.5)
    for pixel in range(len(values) // 3):
        # SplitMix64 of the pixel's number; sums of its bytes are nearly normal.
        bits = np.uint64(seed + pixel) * np.uint64(0x9E3779B97F4A7C15)
        bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        word = np.int64(bits >> np.uint64(8))
        grey = np.float32((word & 255) + (word >> 8 & 255) + (word >> 16 & 255) - 382) * grey_gain + half
        warm = np.float32((word >> 24 & 255) - (word >> 32 & 255)) * colour_gain
        blue = np.float32((word >> 40 & 255) - (word >> 48 & 255)) * colour_gain * np.float32(0.25)
        photo[3 * pixel] = min(max(values[3 * pixel] + grey + warm, low), high)
        photo[3 * pixel + 1] = min(max(values[3 * pixel + 1] + grey - half * warm, low), high)
        photo[3 * pixel + 2] = min(max(values[3 * pixel + 2] + grey - half * warm + blue, low), high)
