"""The ensembler contract: several entries' scores become one."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from benchmark.contracts.head import ScoreKind
from benchmark.contracts.labels import Labels
from benchmark.contracts.plugin import Plugin


@dataclass(frozen=True)
class Members:
    scores: np.ndarray  # (members, samples, labels)
    thresholds: np.ndarray  # (members, labels), chosen on val; a score at or above one is a positive vote


class Ensembler(Plugin):
    """Define `predict`, and `fit` and `decide` if need be."""

    kind = "ensembler"
    accepts: ClassVar[tuple[ScoreKind, ...]] = ("probability",)
    scores: ClassVar[ScoreKind] = "probability"

    def fit(self, members: Members, labels: Labels) -> None:
        """Learn from the members' scores on `val`."""

    def predict(self, members: Members) -> np.ndarray:
        """A row a sample and a column a label."""
        raise NotImplementedError

    def decide(self, members: Members) -> np.ndarray | None:
        """A decision for each score: 1 abnormal, 0 normal, -1 uncertain."""
        return None

    def remarks(self) -> list[str]:
        """What a reader of the board should know about the fit."""
        return []
