"""What encoders with published weights share."""

from functools import cached_property
from typing import Any

from benchmark import Encoder


class Pretrained(Encoder):
    model: str
    pretraining: list[str] | None = None  # the datasets behind its weights; "?" stands for others, unknown
    license: str | None = None

    def title(self) -> str:
        return f"{self.name} {self.model}"

    def pretrained_on(self) -> tuple[str, ...] | None:
        return None if self.pretraining is None else tuple(self.pretraining)

    def build(self) -> Any:
        raise NotImplementedError

    @cached_property
    def network(self) -> Any:
        return self.runtime.place(self.build()).eval()
