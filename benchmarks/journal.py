"""Results written down as they arrive, so that a killed run goes on where it stopped."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from ..core.console import note
from ..core.weights import cache_folder
from .measuring import Result


class Journal:
    """One line of JSON for each result. Each holds the key of its inputs, so a stale line is never taken for true."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.results: dict[str, Result] = {}
        self._writable = True
        with suppress(OSError), path.open("rb") as lines:
            for line in lines:
                with suppress(ValueError, KeyError, TypeError):  # a kill may cut a line short
                    result = json.loads(line)
                    self.results[result["name"]] = result

    @classmethod
    def in_cache(cls, run: str) -> "Journal":
        return cls(cache_folder() / "scoring" / f"{hashlib.sha256(ascii(run).encode()).hexdigest()[:32]}.jsonl")

    def key(self, name: str) -> str | None:
        return self.results[name].get("key") if name in self.results else None

    def add(self, result: Result) -> None:
        self.results[result["name"]] = result
        if not self._writable:
            return
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a") as file:
                file.write(f"\n{json.dumps(result)}")
        except OSError as error:
            self._writable = False
            note(f"{self.path} cannot be written ({error.strerror}), so this run cannot be resumed if it is stopped.")

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink()
