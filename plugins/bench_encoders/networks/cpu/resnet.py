"""A ResNet of basic blocks, whose sums of fp32 and bf16 maps oneDNN cannot fuse in a traced graph."""

from typing import Any

import torch
from torch import Tensor

from bench_encoders.networks.backbone import Features
from bench_encoders.networks.cpu.layers import Convolution, Stem, folded


class ResNet:
    def __init__(self, network: Features, dtype: torch.dtype) -> None:
        self.network, self.dtype, model = network, dtype, network.model
        self.stem = Stem(network, model.conv1, model.bn1)
        stages = (model.layer1, model.layer2, model.layer3, model.layer4)
        self.blocks = [_Block(block, dtype) for stage in stages for block in stage]

    def __call__(self, pixels: Tensor) -> Tensor:
        maps = self.stem(pixels).to(self.dtype)
        for block in self.blocks:
            maps = block(maps)
        return self.network.pooled(maps.float())


class _Block:
    def __init__(self, block: Any, dtype: torch.dtype) -> None:
        self.first = Convolution(block.conv1, *folded(block.conv1, block.bn1), dtype, relu=True)
        weight, bias = folded(block.conv2, block.bn2)
        self.second = Convolution(block.conv2, weight, bias.to(dtype), dtype, relu=True)
        self.shortcut = block.downsample and Convolution(block.downsample[0], *folded(*block.downsample), dtype)

    def __call__(self, maps: Tensor) -> Tensor:
        return self.second(self.first(maps), onto=self.shortcut(maps) if self.shortcut else maps)
