"""The parts of the variational autoencoders."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional


class Standardise(nn.Module):
    mean: Tensor
    std: Tensor

    def __init__(self, features: Tensor) -> None:
        super().__init__()
        std = features.std(0)
        self.register_buffer("mean", features.mean(0))
        # Some of a backbone's features barely move on X-rays, and would be blown up into noise.
        std = std.clamp(min=max(1e-6, 0.01 * std.mean().item()))
        # Adam moves each weight by the same step, so thousands of correlated features would fling the latent far out.
        self.register_buffer("std", std * math.sqrt(max(1, len(std) / 64)))

    def forward(self, features: Tensor) -> Tensor:
        return (features - self.mean) / self.std


def pixel_encoder(size: int) -> tuple[nn.Module, int]:
    """mvmff2024's: three strided convolutions, then seven dense layers. Returns its width too."""
    layers: list[nn.Module] = []
    for before, after in ((1, 32), (32, 32), (32, 64)):
        layers += [nn.Conv2d(before, after, 3, stride=2, padding=1), nn.BatchNorm2d(after), nn.LeakyReLU(0.3)]
    widths = [64 * math.ceil(size / 8) ** 2, 128, 128, 128, 64, 64, 32, 32]
    layers.append(nn.Flatten())
    for before, after in zip(widths, widths[1:], strict=False):
        layers += [_kept_in_scale(nn.Linear(before, after)), nn.LeakyReLU(0.3)]
    return nn.Sequential(*layers), widths[-1]


class Decoder(nn.Module):
    """Dense 512, as 2 × 2 × 128, then blocks that double the side and halve the filters: seven reach 256 px."""

    def __init__(self, latent: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.dense = nn.Linear(latent, 512)
        layers: list[nn.Module] = []
        channels = 128
        for block in range(max(1, math.ceil(math.log2(size)) - 1)):
            filters = max(256 >> block, 4)
            layers += [nn.Conv2d(channels, filters, 3, padding=1), nn.LeakyReLU(0.2), nn.Upsample(scale_factor=2)]
            channels = filters
        self.blocks = nn.Sequential(*layers, nn.Conv2d(channels, 1, 3, padding=1))

    def forward(self, latent: Tensor) -> Tensor:
        start = functional.leaky_relu(self.dense(latent), 0.2).view(-1, 2, 2, 128).permute(0, 3, 1, 2)
        images = self.blocks(start).float().sigmoid()
        return images if images.shape[-1] == self.size else functional.interpolate(images, self.size, mode="bilinear")


class Variational(nn.Module):
    def __init__(self, encoder: nn.Module, width: int, latent: int, size: int, quiet: bool = False) -> None:
        """`quiet` starts with little noise. That suits only a β near 0: the variance is slow to climb back."""
        super().__init__()
        self.encoder, self.moments, self.decoder = encoder, nn.Linear(width, 2 * latent), Decoder(latent, size)
        if quiet:
            nn.init.constant_(self.moments.bias[latent:], -4)

    def posterior(self, source: Tensor) -> tuple[Tensor, Tensor]:
        """Mean and log variance, in fp32: bf16 would round the features to three digits."""
        hidden = self.encoder(source).float()
        with torch.autocast(hidden.device.type, enabled=False):
            mean, log_variance = self.moments(hidden).chunk(2, dim=1)
        return mean, log_variance.clamp(-12, 6)


def sample(mean: Tensor, log_variance: Tensor, noise: Tensor) -> Tensor:
    return mean + noise * (log_variance / 2).exp()


def divergence(mean: Tensor, log_variance: Tensor) -> Tensor:
    """KL from the standard normal, for each image."""
    return (mean.square() + log_variance.exp() - 1 - log_variance).sum(1) / 2


def reconstruction_error(rebuilt: Tensor, images: Tensor, kind: str) -> Tensor:
    """Summed over each image's pixels. A mean would let the KL term collapse the latent."""
    difference = (rebuilt - images).flatten(1)
    return (difference.abs() if kind == "l1" else difference.square()).sum(1)


def _kept_in_scale(layer: nn.Linear) -> nn.Linear:
    """With torch's default start, the signal fades to nothing over seven layers."""
    nn.init.kaiming_normal_(layer.weight, a=0.3)
    return layer
