import numpy as np

from benchmark import Batch, Count, Encoder, Fraction, Input, Rows


class Template(Encoder):
    """crespi2021's crop: the window that best matches the centre of the mean training image."""

    name = "template"
    output = "box"

    size: Count = 256
    keep: Fraction = 224 / 256  # the window's share of the side

    def input(self) -> Input:
        return Input(self.size)

    def needs_seed(self) -> bool:
        return False

    def pretrained_on(self) -> tuple[str, ...]:
        return ()

    def fit(self, train: Rows, val: Rows) -> None:
        total = sum(batch.pixels.sum((0, 1)).double().cpu().numpy() for batch in train.batches())
        side = max(1, round(self.size * self.keep))
        centre = slice((self.size - side) // 2, (self.size - side) // 2 + side)
        self.template = (np.asarray(total) / len(train))[centre, centre].astype(np.float32)

    def encode(self, batch: Batch) -> np.ndarray:
        import cv2

        images = batch.pixels[:, 0].cpu().numpy()
        matches = (cv2.matchTemplate(image, self.template, cv2.TM_CCOEFF_NORMED) for image in images)
        corners = np.array([cv2.minMaxLoc(match)[3] for match in matches])
        return np.hstack([corners, corners + len(self.template)]) / self.size
