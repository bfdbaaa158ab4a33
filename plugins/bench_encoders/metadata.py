import numpy as np

from benchmark import Batch, Encoder, Rows


class Metadata(Encoder):
    """Source, view, sex and age, and no pixel: what a model must beat to show that it reads the image."""

    name = "metadata"
    reads = ("metadata",)

    def needs_seed(self) -> bool:
        return False

    def pretrained_on(self) -> tuple[str, ...]:
        return ()

    def fit(self, train: Rows, val: Rows) -> None:
        table = train.take(np.arange(len(train))).metadata
        self.levels = [(name, level) for name in ("source", "view", "sex") for level in sorted(table[name].unique())]
        self.typical_age = table["age"].median() if table["age"].notna().any() else 0.0

    def encode(self, batch: Batch) -> np.ndarray:
        table = batch.metadata
        age = table["age"].fillna(self.typical_age) - self.typical_age
        flags = [table[name] == level for name, level in self.levels]
        return np.column_stack([*flags, table["age"].isna(), age, age**2]).astype(np.float32)
