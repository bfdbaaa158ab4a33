"""A plain DenseNet, with its arithmetic in a cheaper order.

As published, each layer joins all earlier maps and then normalises the copy. Here the layers of a block write into
one tensor, which a single pass reads and normalises. Maps are kept less their usual value, and the biases make up for
it, so that bf16 spends its few digits on what differs between images.
"""

from threading import get_ident
from typing import Any

import numpy as np
import torch
from numba import njit
from torch import Tensor
from torch.nn import functional

from bench_encoders.networks.backbone import Features
from bench_encoders.networks.cpu.layers import Convolution, Stem, affine, folded


class DenseNet:
    """Its input is a multiple of `parts` images, and always the same number."""

    parts = 4  # early maps are large and stay in the caches for few images, but late layers are short and need many

    def __init__(self, network: Features, dtype: torch.dtype) -> None:
        self.network, body = network, network.model.features
        blocks = [child for name, child in body.named_children() if name.startswith("denseblock")]
        transitions = [child for name, child in body.named_children() if name.startswith("transition")]
        # The norm after a block knows the usual value of each of its maps.
        usual = [norm.running_mean for norm in (*(each.norm for each in transitions), body.norm5)]
        self.stem, self.stem_usual = Stem(network, body.conv0, body.norm0), usual[0][: body.conv0.out_channels]
        self.blocks = [_Block(block, values, dtype) for block, values in zip(blocks, usual, strict=True)]
        self.transitions = [_Transition(each, usual[at], usual[at + 1], dtype) for at, each in enumerate(transitions)]
        self.last = _Norm(body.norm5, usual[-1])

    def __call__(self, pixels: Tensor) -> Tensor:
        maps = torch.cat([self._start(part) for part in pixels.chunk(self.parts)])
        maps = self.blocks[3](self.transitions[2](self.blocks[2](maps)))
        return self.network.pooled(self.last(maps) + self.last.usual.view(-1, 1, 1))

    def _start(self, pixels: Tensor) -> Tensor:
        maps = self.stem(pixels).sub_(self.stem_usual.view(-1, 1, 1))
        return self.transitions[1](self.blocks[1](self.transitions[0](self.blocks[0](maps))))


class _Block:
    def __init__(self, block: Any, usual: Tensor, dtype: torch.dtype) -> None:
        self.width, self.dtype, self.layers = len(usual), dtype, []
        self.rooms: dict[int, tuple[Tensor, np.ndarray, list]] = {}  # one for each thread
        for layer in block.values():
            norm, first, second = _Norm(layer.norm1, usual), layer.conv1, layer.conv2
            weight, bias = folded(first, layer.norm2)
            narrow = Convolution(first, weight, bias + weight.flatten(1) @ norm.usual, dtype, relu=True)
            place = slice(first.in_channels, first.in_channels + second.out_channels)
            self.layers.append((norm, narrow, Convolution(second, second.weight, -usual[place], dtype), place))

    def __call__(self, start: Tensor) -> Tensor:
        """The result holds until this thread's next call."""
        if get_ident() not in self.rooms:
            self.rooms[get_ident()] = self._room(start)
        maps, rows, views = self.rooms[get_ident()]
        maps[:, : start.shape[1]] = start
        for (norm, narrow, grow, _), (normed, normed_rows, new) in zip(self.layers, views, strict=True):
            _normalise(rows, normed_rows, *norm.terms)
            new.copy_(grow(narrow(normed)))
        return maps

    def _room(self, start: Tensor) -> tuple[Tensor, np.ndarray, list]:
        """Memory and views that are made once: each call of torch, however short, queues for the GIL again."""
        count, _, height, width = start.shape
        maps = _new_maps(start, self.width, self.dtype)
        spare, views = torch.empty(maps.numel(), dtype=self.dtype), []
        for *_, place in self.layers:
            normed = spare[: maps[:, : place.start].numel()].view(count, height, width, -1).permute(0, 3, 1, 2)
            views.append((normed, _rows(normed), maps[:, place]))
        return maps, _rows(maps), views


class _Transition:
    def __init__(self, transition: Any, before: Tensor, after: Tensor, dtype: torch.dtype) -> None:
        self.norm, weight = _Norm(transition.norm, before), transition.conv.weight
        bias = weight.flatten(1) @ self.norm.usual - after[: len(weight)]
        self.narrow = Convolution(transition.conv, weight, bias, dtype)

    def __call__(self, maps: Tensor) -> Tensor:
        # Pooling commutes with a 1 × 1 convolution, and leaves it a quarter of the work.
        return self.narrow(functional.avg_pool2d(self.norm(maps), 2))


class _Norm:
    """Batch norm and ReLU of a block's first maps. It takes them less `before`, and gives them less `self.usual`."""

    def __init__(self, norm: Any, before: Tensor) -> None:
        scale, shift = affine(norm)
        self.usual = norm.bias.clamp(min=0)
        self.terms = [term.numpy() for term in (scale, shift + scale * before[: len(scale)] - self.usual, -self.usual)]

    def __call__(self, maps: Tensor) -> Tensor:
        out = _new_maps(maps, len(self.usual), maps.dtype)
        _normalise(_rows(maps), _rows(out), *self.terms)
        return out


def _new_maps(like: Tensor, width: int, dtype: torch.dtype) -> Tensor:
    return torch.empty(len(like), width, *like.shape[2:], dtype=dtype, memory_format=torch.channels_last)


def _rows(maps: Tensor) -> np.ndarray:
    """A view with a row for each position. NumPy has no bf16, so those travel as their bits."""
    rows = maps.permute(0, 2, 3, 1).view(-1, maps.shape[1])
    return (rows.view(torch.uint16) if rows.dtype == torch.bfloat16 else rows).numpy()


@njit(cache=True, nogil=True, fastmath=True)
def _normalise(maps: np.ndarray, out: np.ndarray, scale: np.ndarray, shift: np.ndarray, floor: np.ndarray) -> None:
    for row in range(len(out)):
        source, target = maps[row], out[row]
        for at in range(len(target)):
            stored = source[at]
            if isinstance(stored, np.float32):
                target[at] = max(stored * scale[at] + shift[at], floor[at])
            else:  # a bf16 is the upper half of an fp32
                value = max(np.uint32(stored << 16).view(np.float32) * scale[at] + shift[at], floor[at])
                target[at] = np.uint32(np.float32(value).view(np.uint32) + 0x8000) >> 16
