from typing import Annotated, Any

import numpy as np
from pydantic import Field

from benchmark import Batch, Context, Count, Encoder, Input, Positive, Rows, train_network


class UNet(Encoder):
    """wang2018's crop: the box around the lungs, found by a U-Net trained on the training rows' masks."""

    name = "lung-unet"
    fit_reads = ("masks",)
    output = "box"

    size: Annotated[int, Field(ge=32)] = 128  # the network's; masks are drawn and scored at twice this
    epochs: Count = 20
    batch_size: Count = 8
    lr: Positive = 3e-3

    def input(self) -> Input:
        return Input(2 * self.size, equalize=True)

    def declines(self, context: Context) -> str | None:
        return None if context.has_masks else "lung-unet needs lung masks, and no training image has one"

    def pretrained_on(self) -> tuple[str, ...]:
        return ()

    def fit(self, train: Rows, val: Rows) -> None:
        from bench_encoders.networks.unet import Segmenter, segmentation_loss

        self.network = Segmenter()
        train_network(
            self.network,
            lambda batch, epoch: segmentation_loss(self.network(batch.pixels), batch.masks),
            train,
            val,
            self.runtime,
            epochs=self.epochs,
            batch_size=self.batch_size,
            lr=self.lr,
            anneal=True,
            each_epoch=lambda epoch: train.augmented(epoch, rotate=7, shift=0.06),
        )

    def lungs(self, batch: Batch) -> np.ndarray:
        """The two largest regions found: a stray spot would stretch the box."""
        import cv2

        masks = (self.network(batch.pixels)[:, 0] > 0).byte().cpu().numpy()
        for mask in masks:
            _, regions, sizes, _ = cv2.connectedComponentsWithStats(mask)
            mask[:] = np.isin(regions, 1 + np.argsort(-sizes[1:, cv2.CC_STAT_AREA], kind="stable")[:2])
        return masks

    def encode(self, batch: Batch) -> np.ndarray:
        """Where it finds no lung, the box is the whole image."""
        import cv2

        side = 2 * self.size
        boxes = np.array([cv2.boundingRect(mask) if mask.any() else (0, 0, side, side) for mask in self.lungs(batch)])
        return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]) / side

    def diagnose(self, splits: dict[str, Rows]) -> dict[str, Any]:
        import torch

        from bench_encoders.networks.unet import dice

        if not len(splits["test"]):
            return {}
        batches = splits["test"].batches(8)
        scores = torch.cat([dice(torch.from_numpy(self.lungs(batch)), batch.masks.cpu() > 0.5) for batch in batches])
        shown = next(splits["test"].spread(8).batches(8))
        found = torch.from_numpy(self.lungs(shown)).float()
        outline = torch.nn.functional.max_pool2d(found, 3, stride=1, padding=1) - found
        sheet = torch.stack([torch.maximum(shown.pixels[:, 0].cpu() * 0.8, outline), shown.masks[:, 0].cpu()])
        return {"dice": scores.mean().item(), "iou": (scores / (2 - scores)).mean().item(), "outlines": sheet}
