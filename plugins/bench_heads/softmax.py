from typing import Any

from bench_heads.neural import Neural


class Softmax(Neural):
    """mvmff2024's classifier: one dense layer with a two-way softmax for each label."""

    name = "softmax"

    def build(self, features: int, labels: int) -> Any:
        from torch import nn

        # A softmax over two units is the sigmoid of their difference, so one unit a label is the same model.
        return nn.Linear(features, labels)
