"""Roughly how much the cache will grow, and whether there is room for that."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rich.filesize import decimal

from benchmark.errors import InputError
from benchmark.images.pixels import Image
from benchmark.runner.encoder_steps import Encode, EncoderStep
from benchmark.runner.steps import Step
from benchmark.setups.audit import Audit

_BLOCK = 4096  # of a usual file system
# Widths and models are not known before they are built.
_BACKBONE_ROW, _OTHER_ROW, _FITTED = 2048 * 4, 256 * 4, 20 * 10**6


def disk_needed(todo: Sequence[Step], audit: Audit) -> int:
    total, forms = 0, set()
    for step in todo:
        pixels = isinstance(step, EncoderStep) and "pixels" in (*step.encoder.reads, *step.encoder.fit_reads)
        if isinstance(step, EncoderStep) and pixels:
            forms.add((step.view, step.encoder.input().form, step.crop))
        if isinstance(step, Encode):
            total += len(step.rows) * (_BACKBONE_ROW if pixels and step.encoder.output == "features" else _OTHER_ROW)
        else:
            total += _FITTED
    for view, form, crop in forms:
        table, contents = audit.cohort.images[view], audit.contents[view]
        tried = np.linspace(0, len(table) - 1, 50).astype(int)
        images = (
            Image(table["path"][row], table["frame"][row], content="" if crop else contents[row]) for row in tried
        )
        share = np.mean([audit.pixels.would_keep(image, form) for image in images])
        total += int(share * len(table) * (form.size**2 // _BLOCK + 1) * _BLOCK)
    return total


def refuse_without_room(sizes: Sequence[int], folders: Sequence[Path]) -> None:
    for folder in set(folders):
        needed = sum(size for size, other in zip(sizes, folders, strict=True) if other == folder)
        if needed > (free := shutil.disk_usage(folder).free):
            raise InputError(
                f"The cache in {folder.parent} would grow by about {decimal(needed)}, and {decimal(free)} is free. "
                "Make room with `bench cache prune`, or move it to a larger disk."
            )
