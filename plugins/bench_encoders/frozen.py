from functools import cached_property
from typing import Any

from bench_encoders.backbone import Backbone
from benchmark import Batch


class Frozen(Backbone):
    """The pooled features of any timm model, with its weights left as they are."""

    name = "timm"

    @cached_property
    def network(self) -> Any:
        return self.build()

    def encode(self, batch: Batch) -> Any:
        return self.network(batch.pixels)
