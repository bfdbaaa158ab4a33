"""Labels as a fit sees them, and the options with which an entry shapes its training labels."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from benchmark.contracts.plugin import Plugin


@dataclass(frozen=True)
class Labels:
    """Arrays with a row a sample and a column a label."""

    names: tuple[str, ...]
    hard: np.ndarray  # 0 or 1
    soft: np.ndarray  # in [0, 1]; differs from `hard` where labels are smoothed
    known: np.ndarray  # false where a cell must stay out of losses and metrics

    @classmethod
    def from_truth(cls, names: tuple[str, ...], truth: np.ndarray) -> "Labels":
        """From values in [0, 1], with NaN for an ignored cell."""
        soft = np.nan_to_num(truth).astype(np.float32)
        return cls(names, (soft > 0.5).astype(np.int8), soft, ~np.isnan(truth))

    def __getitem__(self, rows: np.ndarray) -> "Labels":
        return Labels(self.names, self.hard[rows], self.soft[rows], self.known[rows])

    def column(self, index: int) -> "Labels":
        keep = [index]
        return Labels((self.names[index],), self.hard[:, keep], self.soft[:, keep], self.known[:, keep])


class LabelOptions(Plugin):
    """How a plugin treats its training labels. The scored truth is the setup's, whatever these say."""

    uncertain: Literal["setup", "positive", "negative", "ignore", "smooth"] = "setup"
    hierarchy: bool = False
