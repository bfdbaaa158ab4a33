"""Pictures that are kept with a run. They show patients' images, so they stay under results/."""

from pathlib import Path

import numpy as np


def save_loss_curve(history: list[dict[str, float]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5, 3), layout="constrained")
    axes = figure.subplots()
    for split in ("train", "val"):
        axes.plot([row["epoch"] for row in history], [row[split] for row in history], marker=".", label=split)
    axes.set(xlabel="epoch", ylabel="loss")
    axes.legend()
    figure.savefig(path, dpi=120)


def save_sheet(tiles: np.ndarray, path: Path) -> None:
    """`tiles` is (rows, columns, height, width), in [0, 1]."""
    from PIL import Image

    sheet = np.block([list(row) for row in tiles.clip(0, 1)])
    Image.fromarray(np.rint(sheet * 255).astype(np.uint8)).save(path)
