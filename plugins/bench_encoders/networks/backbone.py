"""A timm model as a function from grey images to pooled features."""

from functools import partial
from typing import Any

import timm
import torch
from torch import Tensor, nn

from bench_encoders.networks.checkpoints import load_strictly
from benchmark import InputError


class Features(nn.Module):
    mean: Tensor
    std: Tensor

    def __init__(self, options: Any) -> None:
        super().__init__()
        self.pool = options.pool
        arguments: dict[str, Any] = {"num_classes": 0}
        if getattr(timm.models.get_pretrained_cfg(options.model, allow_unregistered=True), "fixed_input_size", False):
            arguments["img_size"] = options.size
        if options.init == "imagenet":
            overlay = {"file": str(options.runtime.files[0]), "custom_load": False}
            arguments |= {"pretrained": True, "pretrained_cfg_overlay": overlay}
        self.model = timm.create_model(options.model, **arguments)
        config = self.model.pretrained_cfg
        if options.init not in ("imagenet", "scratch"):
            classifier = config.get("classifier") or ()
            spare = [classifier] if isinstance(classifier, str) else list(classifier)
            load_strictly(self.model, options.runtime.files[0], options.key, options.strip_prefix, spare)
        for name in ("mean", "std"):
            values = config[name] if getattr(options, name) is None else getattr(options, name)
            self.register_buffer(name, torch.tensor(values, dtype=torch.float32).view(1, -1, 1, 1))
        self.channels = config["input_size"][0]
        _keep_start_exact(self.model)
        if self.pool == "model":
            self.width = getattr(self.model, "head_hidden_size", self.model.num_features)
        else:
            self.width = self.model.num_features
            self.model.pre_logits = nn.Identity()  # VGG's dense layers are nine tenths of its weights

    def forward(self, pixels: Tensor) -> Tensor:
        pixels = ((pixels - self.mean) / self.std).expand(-1, self.channels, -1, -1)
        pixels = pixels.contiguous(memory_format=torch.channels_last)
        return self.model(pixels) if self.pool == "model" else self.pooled(self.model.forward_features(pixels).float())

    def pooled(self, found: Tensor) -> Tensor:
        """Features from the last maps or tokens."""
        if self.pool == "model":
            return self.model.forward_head(found)
        prefix = getattr(self.model, "num_prefix_tokens", 0)
        if self.pool == "token":
            if not prefix:
                raise InputError("pool=token needs a transformer with a class token.")
            return found[:, 0]
        if found.ndim == 4:
            found = found.flatten(1, 2) if getattr(self.model, "output_fmt", "") == "NHWC" else found.flatten(2).mT
        return found[:, prefix:].mean(1) if self.pool == "avg" else found[:, prefix:].amax(1)


def _keep_start_exact(model: nn.Module) -> None:
    """Early filters take small differences of large, smooth values, so bf16 loses most of its accuracy there.

    The first convolution runs in fp32, and so do those of the next four that cost little: the 1 × 1s.
    """
    for place, layer in enumerate([layer for layer in model.modules() if isinstance(layer, nn.Conv2d)][:5]):
        if not place or layer.kernel_size == (1, 1):
            layer.forward = partial(_in_fp32, layer, place > 0)  # type: ignore[method-assign]


def _in_fp32(layer: nn.Module, round_after: bool, maps: Tensor) -> Tensor:
    with torch.autocast(maps.device.type, enabled=False):
        maps = type(layer).forward(layer, maps.float())
    # Or fp32 would run on along the residual path, at nearly half the speed.
    return maps.bfloat16() if round_after and torch.is_autocast_enabled(maps.device.type) else maps
