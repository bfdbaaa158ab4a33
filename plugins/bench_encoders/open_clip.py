import json
from typing import Any

from bench_encoders.pretrained import HubModel
from benchmark import Batch, Input

# OpenAI's, which open_clip takes where a model names none.
_MEAN, _STD = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)


class OpenClip(HubModel):
    """The image tower of an open_clip model, from the hub or a folder, with its published preprocessing."""

    name = "open-clip"
    requires = {"open_clip": "open-clip-torch"}
    files = [("open_clip_config.json",), ("open_clip_model.safetensors", "open_clip_pytorch_model.bin")]

    def published_input(self, config: dict[str, Any]) -> Input:
        size, steps = config["model_cfg"]["vision_cfg"].get("image_size", 224), config.get("preprocess_cfg", {})
        return Input(
            size,
            mean=tuple(steps.get("mean", _MEAN)),
            std=tuple(steps.get("std", _STD)),
            short_side=None if steps.get("resize_mode") == "squash" else size,
            filter=steps.get("interpolation", "bicubic"),
        )

    def build(self) -> Any:
        import open_clip

        from bench_encoders.networks.checkpoints import load_strictly

        config = json.loads(self.runtime.files[0].read_bytes())["model_cfg"]
        vision = config["vision_cfg"] | {"timm_model_pretrained": False}
        no_text = {"layers": 1, "width": 8, "heads": 1, "vocab_size": 8}  # the real text tower would be downloaded
        tower = open_clip.CLIP(config["embed_dim"], vision, no_text, quick_gelu=config.get("quick_gelu", False)).visual
        load_strictly(tower, self.runtime.files[1], prefix="visual")
        return tower

    def encode(self, batch: Batch) -> Any:
        return self.network(batch.pixels)
