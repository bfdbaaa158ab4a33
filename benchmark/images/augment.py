"""Random rotations and shifts. Each follows from a seed and the image alone, never from its label or batch."""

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

    def apply(self, pixels: Tensor, contents: Sequence[str]) -> Tensor:
        import torch
        from torch.nn.functional import affine_grid, grid_sample

        draws = np.array(
            [np.random.default_rng(seed_from(self.seed, c, self.copy)).uniform(-1, 1, 3) for c in contents]
        )
        angle = np.radians(draws[:, 0] * self.rotate)
        across, down = draws[:, 1:].T * 2 * self.shift  # the grid runs from -1 to 1
        matrices = np.array([[np.cos(angle), -np.sin(angle), across], [np.sin(angle), np.cos(angle), down]])
        with torch.autocast(pixels.device.type, enabled=False):
            theta = torch.tensor(matrices.transpose(2, 0, 1), dtype=torch.float32, device=pixels.device)
            grid = affine_grid(theta, list(pixels.shape), align_corners=False)
            return grid_sample(pixels, grid, padding_mode="border", align_corners=False)
