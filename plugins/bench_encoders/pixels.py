import numpy as np

from benchmark import Batch, Count, Encoder, Input, Rows

_MOST_ROWS = 20_000


class Pixels(Encoder):
    """The first principal components of small images: the floor that any network should clear."""

    name = "pixels"

    size: Count = 32
    components: Count = 64

    def input(self) -> Input:
        return Input(self.size)

    def needs_seed(self) -> bool:
        return False

    def pretrained_on(self) -> tuple[str, ...]:
        return ()

    def fit(self, train: Rows, val: Rows) -> None:
        from sklearn.decomposition import PCA

        rows = np.concatenate([_flat(batch) for batch in train.spread(_MOST_ROWS).batches(512)])
        self.pca = PCA(min(self.components, *rows.shape), random_state=0).fit(rows)

    def encode(self, batch: Batch) -> np.ndarray:
        return self.pca.transform(_flat(batch))


def _flat(batch: Batch) -> np.ndarray:
    return batch.pixels.flatten(1).cpu().numpy().astype(np.float64)
