"""What encoders with published weights share."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from bench_encoders.weights import model_files
from benchmark import Encoder, Input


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


class HubModel(Pretrained):
    """`model` is a hub repository or a folder. The first of its files says how to prepare pixels."""

    files: ClassVar[list[tuple[str, ...]]]  # for each file, the names that it may have

    revision: str | None = None

    def prepare(self, download: bool) -> list[Path] | None:
        return model_files(self.model, self.revision, self.files, download)

    def published_input(self, config: dict[str, Any]) -> Input:
        raise NotImplementedError

    def input(self) -> Input:
        # A dry run may come before the download.
        return self.published_input(json.loads(self.runtime.files[0].read_bytes())) if self.runtime.files else Input()
