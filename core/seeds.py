"""Random generators that depend only on what they are for."""

import hashlib

import numpy as np


def generator(seed: int, *keys: int | str) -> np.random.Generator:
    """An independent stream for each seed and keys, such as `generator(seed, "page", split, index)`."""
    parts = [key if isinstance(key, str) else int(key) for key in (seed, *keys)]
    digest = hashlib.blake2b(repr(parts).encode(), digest_size=16).digest()
    return np.random.Generator(np.random.PCG64(int.from_bytes(digest, "little")))
