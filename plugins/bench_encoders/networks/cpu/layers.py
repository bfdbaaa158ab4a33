"""Layers for networks that are rebuilt for inference: each norm folded into the convolution before it."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from bench_encoders.networks.backbone import Features


class Convolution:
    """oneDNN's, as `torch.compile` calls it: the weights packed once, and a sum and a ReLU in the same pass."""

    def __init__(self, layer: Any, weight: Tensor, bias: Tensor, dtype: torch.dtype, relu: bool = False) -> None:
        self.weight, self.bias = weight.to(dtype), bias
        self.then: tuple = ("relu" if relu else "none", [], "")
        self.geometry = (layer.padding, layer.stride, layer.dilation, layer.groups)

    def __call__(self, maps: Tensor, onto: Tensor | None = None) -> Tensor:
        """Overwrites `onto` with the sum, for which oneDNN wants a bias of the maps' type."""
        kernels = torch.ops.mkldnn
        if not self.weight.is_mkldnn:  # the best packing depends on the input's shape
            self.weight = kernels._reorder_convolution_weight(self.weight, *self.geometry, maps.shape)
        arguments = (maps, self.weight, self.bias, *self.geometry)
        if onto is None:
            return kernels._convolution_pointwise.default(*arguments, *self.then)
        return kernels._convolution_pointwise_.binary(onto, *arguments, "add", None, *self.then)


class Stem:
    """From grey pixels through the first convolution, norm, ReLU and pooling, in fp32.

    Two channels do the work of three: the image, and ones, which carry each colour's mean as far as the padding.
    """

    def __init__(self, network: Features, layer: Any, norm: Any) -> None:
        weight, bias = folded(layer, norm)
        weight = weight / network.std
        weight = torch.stack([weight.sum(1), (weight * (0.5 - network.mean)).sum(1)], 1)
        self.convolution = Convolution(layer, weight, bias, torch.float32, relu=True)

    def __call__(self, pixels: Tensor) -> Tensor:
        planes = torch.ones(len(pixels), *pixels.shape[2:], 2).permute(0, 3, 1, 2)
        planes[:, :1] = pixels - 0.5
        return functional.max_pool2d(self.convolution(planes), 3, 2, 1)


def affine(norm: Any) -> tuple[Tensor, Tensor]:
    """A batch norm as a scale and a shift."""
    scale = norm.weight * (norm.running_var + norm.eps).rsqrt()
    return scale, norm.bias - scale * norm.running_mean


def folded(layer: Any, norm: Any) -> tuple[Tensor, Tensor]:
    """The weight and bias of a convolution without a bias, together with the norm after it."""
    scale, shift = affine(norm)
    return layer.weight * scale.view(-1, 1, 1, 1), shift
