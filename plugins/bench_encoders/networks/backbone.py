"""A timm model as a function from grey images to pooled features."""

from pathlib import Path
from typing import Any

import timm
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from benchmark import InputError, listing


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
            _load_strictly(self.model, options.runtime.files[0], config.get("classifier") or ())
        for name, neutral in (("mean", 0.0), ("std", 1.0)):
            values = config[name] if options.normalize else (neutral,) * len(config[name])
            self.register_buffer(name, torch.tensor(values).view(1, -1, 1, 1))
        if self.pool == "mean":
            self.width = self.model.num_features
            # VGG's dense layers are nine tenths of its weights.
            self.model.pre_logits = nn.Identity()
        else:
            self.width = getattr(self.model, "head_hidden_size", self.model.num_features)

    def forward(self, pixels: Tensor) -> Tensor:
        pixels = ((pixels - self.mean) / self.std).contiguous(memory_format=torch.channels_last)
        if self.pool == "model":
            return self.model(pixels)
        maps = self.model.forward_features(pixels).float()
        if maps.ndim == 3:  # a transformer's tokens
            return maps[:, getattr(self.model, "num_prefix_tokens", 0) :].mean(1)
        return maps.mean((1, 2) if getattr(self.model, "output_fmt", "") == "NHWC" else (2, 3))


def _load_strictly(model: nn.Module, path: Path, classifier: str | tuple[str, ...]) -> None:
    """Every weight must be in the file, and nothing else but the classifier's. No pickled code is run."""
    try:
        state = load_file(path) if path.suffix == ".safetensors" else torch.load(path, "cpu", weights_only=True)
        state = dict(state.get("state_dict", state))
    except Exception as error:
        raise InputError(f"{path} is not a file of plain weights ({type(error).__name__}).") from None
    heads = tuple(f"{name}." for name in ([classifier] if isinstance(classifier, str) else classifier))
    try:
        missing, extra = model.load_state_dict(
            {k: v for k, v in state.items() if not k.startswith(heads)}, strict=False
        )
    except RuntimeError as error:
        raise InputError(f"{path} does not fit the model: {str(error).splitlines()[1].strip()}") from None
    if missing or extra:
        raise InputError(f"{path} does not fit the model. Missing: {listing(missing, 3)}. Extra: {listing(extra, 3)}.")
