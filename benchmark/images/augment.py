"""Random changes to an image. Each follows from a seed and the image alone, never from its label or batch."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from benchmark.files import seed_from

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True)
class Augmentation:
    seed: int
    copy: int
    rotate: float  # at most this many degrees either way
    shift: float  # at most this share of the side
    zoom: float = 0  # each axis is stretched by a factor from 1 / (1 + zoom) to 1 + zoom
    contrast: float = 0  # likewise for the gain and the gamma

    def apply(self, pixels: Tensor, contents: Sequence[str], masks: bool = False) -> Tensor:
        """Masks move with their images, and keep their values."""
        import torch
        from torch.nn.functional import affine_grid, grid_sample

        def tensor(values: np.ndarray) -> Tensor:
            return torch.tensor(values, dtype=torch.float32).to(pixels.device, non_blocking=True)

        seeds = (seed_from(self.seed, content, self.copy) for content in contents)
        draws = np.array([np.random.default_rng(seed).uniform(-1, 1, 7) for seed in seeds]).T
        angle = np.radians(draws[0] * self.rotate)
        across, down = draws[1:3] * 2 * self.shift  # the grid runs from -1 to 1
        wide, tall = (1 + self.zoom) ** draws[3:5]
        cos, sin = np.cos(angle), np.sin(angle)
        matrices = np.array([[wide * cos, -wide * sin, across], [tall * sin, tall * cos, down]])
        with torch.autocast(pixels.device.type, enabled=False):
            grid = affine_grid(tensor(matrices.transpose(2, 0, 1)), list(pixels.shape), align_corners=False)
            moved = grid_sample(pixels, grid, padding_mode="border", align_corners=False)
        if masks or not self.contrast:
            return moved
        gain, gamma = tensor((1 + self.contrast) ** draws[5:]).view(2, -1, 1, 1, 1)
        return ((moved**gamma - 0.5) * gain + 0.5).clamp(0, 1)
