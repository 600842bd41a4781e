"""A bounded store of what was decoded last."""

from collections.abc import Callable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Recent(Generic[Value]):
    """Unlike `functools.lru_cache` it pickles, as a loader's workers need, and makes room before it loads."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._values: dict[int, Value] = {}

    def get(self, key: int, load: Callable[[int], Value]) -> Value:
        if key not in self._values and len(self._values) >= self._most:
            del self._values[next(iter(self._values))]
        self._values[key] = self._values.pop(key) if key in self._values else load(key)
        return self._values[key]
