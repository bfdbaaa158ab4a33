"""wang2018's convolutional autoencoder (its Table 2), and its loss."""

import torch
from torch import Tensor, nn


def build_autoencoder() -> nn.Module:
    layers: list[nn.Module] = []
    for before, after in ((1, 16), (16, 8), (8, 8)):
        layers += [nn.Conv2d(before, after, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)]
    for before, after in ((8, 8), (8, 8), (8, 16)):
        layers += [nn.Conv2d(before, after, 3, padding=1), nn.ReLU(), nn.Upsample(scale_factor=2)]
    network = nn.Sequential(*layers, nn.Conv2d(16, 1, 3, padding=1), nn.Sigmoid())
    for layer in network:
        if isinstance(layer, nn.Conv2d):  # as Keras starts them; torch's smaller weights stall so thin a network
            nn.init.xavier_uniform_(layer.weight)
            nn.init.zeros_(layer.bias)  # type: ignore[arg-type]
    return network


def noisy(images: Tensor, deviation: float) -> Tensor:
    return (images + deviation * torch.randn_like(images)).clamp(0, 1) if deviation else images


def sparse_loss(network: nn.Module, rebuilt: Tensor, images: Tensor, l1: float) -> Tensor:
    penalty = sum(weights.abs().sum() for weights in network.parameters() if weights.ndim > 1)
    return (rebuilt.float() - images).square().mean() + l1 * penalty


def random_patches(images: Tensor, side: int) -> Tensor:
    corners = torch.randint(images.shape[-1] - side + 1, (len(images), 2)).tolist()
    return torch.stack([image[:, y : y + side, x : x + side] for image, (y, x) in zip(images, corners, strict=True)])
