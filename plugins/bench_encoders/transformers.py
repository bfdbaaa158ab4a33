from typing import Any

from bench_encoders.pretrained import HubModel
from benchmark import Batch, Input, InputError, listing


class Transformers(HubModel):
    """An image model for the transformers library, from the hub or a folder, with its published preprocessing."""

    name = "transformers"
    requires = {"transformers": "transformers"}
    files = [("preprocessor_config.json",), ("config.json",), ("model.safetensors",)]

    def published_input(self, config: dict[str, Any]) -> Input:
        size, short_side = _side(config["size"]), None
        if config.get("do_center_crop") or "shortest_edge" in str(config["size"]):
            size, short_side = _side(config["crop_size"]) if config.get("do_center_crop") else size, size
        if config.get("crop_pct"):  # ConvNeXt's processor, which ResNets use too
            short_side = int(size / config["crop_pct"]) if size < 384 else None
        normalised = config.get("do_normalize", True)
        mean, std = (config["image_mean"], config["image_std"]) if normalised else ([0] * 3, [1] * 3)
        bicubic = config.get("resample", 2) == 3
        return Input(
            size, mean=tuple(mean), std=tuple(std), short_side=short_side, filter="bicubic" if bicubic else "bilinear"
        )

    def build(self) -> Any:
        import transformers

        transformers.logging.disable_progress_bar()
        network, loading = transformers.AutoModel.from_pretrained(
            self.runtime.files[0].parent, use_safetensors=True, trust_remote_code=False, output_loading_info=True
        )
        # A classifier's checkpoint has no pooler. Its class token serves then, and nothing random is used.
        self.pooled = not loading["missing_keys"]
        if missing := [name for name in loading["missing_keys"] if not name.startswith("pooler.")]:
            raise InputError(f"{self.model} lacks the weights {listing(missing, 3)}.")
        if hasattr(network, "text_model"):
            del network.text_model
        return network.float()

    def encode(self, batch: Batch) -> Any:
        import torch

        output = getattr(self.network, "get_image_features", self.network)(pixel_values=batch.pixels)
        if torch.is_tensor(output):
            return output
        pooled = output.get("pooler_output") if self.pooled else None
        return output.last_hidden_state[:, 0] if pooled is None else pooled.flatten(1)


def _side(size: int | dict[str, int]) -> int:
    return size if isinstance(size, int) else size.get("shortest_edge") or size["height"]
