"""Keeps a training's state, so that a killed run goes on from its last epoch."""

import io
import time
from pathlib import Path
from typing import Any

from benchmark.sealed import read_sealed, write_sealed

_TIME_SHARE = 0.05  # of the training, at most, goes on saving


class Checkpoint:
    def __init__(self, path: Path | None, **parts: Any) -> None:
        """Each part has a `state_dict`. Without a path nothing is kept."""
        self.path, self.parts, self.due = path, parts, 0.0

    def restore(self, device: str) -> dict[str, Any] | None:
        """Load the parts, and return the rest of the state."""
        import torch

        if not (data := self.path and read_sealed(self.path)):
            return None
        saved = torch.load(io.BytesIO(data), map_location=device, weights_only=True)
        for name, part in self.parts.items():
            part.load_state_dict(saved.pop(name))
        return saved

    def save(self, state: dict[str, Any]) -> None:
        import torch

        if not self.path or (began := time.monotonic()) < self.due:
            return
        torch.save(state | {name: part.state_dict() for name, part in self.parts.items()}, buffer := io.BytesIO())
        write_sealed(self.path, buffer.getbuffer())
        self.due = began + (time.monotonic() - began) / _TIME_SHARE
