"""What the rival scripts share: a DataLoader over a table of images, and a frozen fp32 timm model."""

import os

import numpy as np
import timm
import torch
from PIL import Image
from torch.utils.data import DataLoader, Dataset

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class Images(Dataset):
    def __init__(self, paths, size=224):
        self.paths, self.size = list(paths), size

    def __len__(self):
        return len(self.paths)

    def __getitem__(self, index):
        image = Image.open(self.paths[index]).convert("L").resize((self.size, self.size), Image.Resampling.BILINEAR)
        return torch.from_numpy(np.array(image))[None] / 255, index


def loader(paths, batch_size=32, size=224, **options):
    workers = len(os.sched_getaffinity(0))
    return DataLoader(Images(paths, size), batch_size, num_workers=workers, pin_memory=DEVICE == "cuda", **options)


def normalised(pixels):
    mean, std = (pixels.new_tensor(v).view(3, 1, 1) for v in ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)))
    return (pixels - mean) / std


def backbone(name, classes=0):
    return timm.create_model(name, pretrained=True, num_classes=classes).eval().to(DEVICE)


@torch.no_grad()
def embed(models, paths):
    """Each image is decoded once, for all the models."""
    batches = [[model(normalised(pixels.to(DEVICE))).cpu() for model in models] for pixels, _ in loader(paths)]
    return [torch.cat(features).numpy() for features in zip(*batches, strict=True)]
