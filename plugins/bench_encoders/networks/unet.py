"""A small U-Net, and its loss."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def _block(before: int, after: int) -> nn.Module:
    return nn.Sequential(
        *(nn.Conv2d(before, after, 3, padding=1, bias=False), nn.BatchNorm2d(after), nn.ReLU(inplace=True)),
        *(nn.Conv2d(after, after, 3, padding=1, bias=False), nn.BatchNorm2d(after), nn.ReLU(inplace=True)),
    )


class Segmenter(nn.Module):
    """Works at half the image's side, and enlarges its logits for a smooth outline."""

    def __init__(self, widths: tuple[int, ...] = (8, 16, 32, 64, 128)) -> None:
        super().__init__()
        self.down = nn.ModuleList(map(_block, (1, *widths), widths))
        self.up = nn.ModuleList(_block(a + b, b) for a, b in zip(widths[::-1], widths[-2::-1], strict=False))
        self.last = nn.Conv2d(widths[0], 1, 1)

    def forward(self, pixels: Tensor) -> Tensor:
        maps, skips = functional.avg_pool2d(pixels, 2), []
        for depth, block in enumerate(self.down):
            maps = block(functional.max_pool2d(maps, 2) if depth else maps)
            skips.append(maps)
        for block, skip in zip(self.up, skips[-2::-1], strict=True):
            maps = block(torch.cat([functional.interpolate(maps, skip.shape[-2:]).to(skip.dtype), skip], dim=1))
        return functional.interpolate(self.last(maps).float(), pixels.shape[-2:], mode="bilinear")


def dice(found: Tensor, masks: Tensor) -> Tensor:
    """For each image. Two empty masks agree."""
    found, masks = found.flatten(1).float(), masks.flatten(1).float()
    return (2 * (found * masks).sum(1) + 1e-6) / (found.sum(1) + masks.sum(1) + 1e-6)


def segmentation_loss(logits: Tensor, masks: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, masks) + 1 - dice(logits.sigmoid(), masks).mean()
