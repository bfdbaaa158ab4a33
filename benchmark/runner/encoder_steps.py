"""The steps that fit an encoder, run it and diagnose it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmark.contracts.dataset import Dataset
from benchmark.contracts.encoder import Encoder, Form
from benchmark.contracts.plugin import Runtime
from benchmark.errors import InputError
from benchmark.images.augment import Augmentation
from benchmark.images.pixels import PixelCache
from benchmark.runner.pictures import save_loss_curve, save_sheet
from benchmark.runner.rows import Rows, load_features
from benchmark.runner.steps import LabelFile, Step, checked, load_fitted, save_array, save_fitted, started
from benchmark.sealed import read_sealed, write_sealed

BLOCK = 1024  # rows between two checkpoints
_WIDTHS = {"features": None, "score": 1, "box": 4}


@dataclass(kw_only=True, eq=False)
class EncoderStep(Step):
    on_device = True

    encoder: Encoder
    view: str
    table: Path  # that view of the cohort
    datasets: list[Dataset]
    pixels: PixelCache
    inputs: list[Path]
    crop: Path | None
    fitted: Path | None = None
    labels: LabelFile | None = None

    def open(self, index: np.ndarray, fields: set[str], runtime: Runtime) -> Rows:
        return Rows(
            pd.read_parquet(self.table).iloc[index],
            frozenset(fields),
            self.encoder.input(),
            runtime,
            self.datasets,
            self.pixels,
            [load_features(folder, index) for folder in self.inputs],
            load_features(self.crop, index) if self.crop else None,
            self.labels.load(index) if self.labels and "labels" in fields else None,
        )

    def load(self, runtime: Runtime) -> Encoder:
        encoder = load_fitted(self.fitted, runtime)[0] if self.fitted else started(self.encoder, runtime)
        for name in encoder.after_fit:
            setattr(encoder, name, getattr(self.encoder, name))
        for network in networks_of(encoder):
            runtime.place(network).eval()
        return encoder


@dataclass(kw_only=True, eq=False)
class FitEncoder(EncoderStep):
    train: np.ndarray
    val: np.ndarray

    def trained(self, runtime: Runtime) -> Encoder:
        import torch

        encoder = self.load(runtime)
        fields = {*encoder.reads, *encoder.fit_reads}
        try:
            encoder.fit(self.open(self.train, fields, runtime), self.open(self.val, fields, runtime))
        except torch.cuda.OutOfMemoryError:
            raise InputError("The GPU ran out of memory in training. Lower `batch_size` or `size`.") from None
        return encoder

    def work(self, out: Path, runtime: Runtime) -> dict[str, Any]:
        encoder = self.trained(runtime)
        for network in networks_of(encoder):
            network.cpu()
        save_fitted([encoder], out)
        if runtime.history:
            save_loss_curve(runtime.history, out / "loss.png")
        return {"history": runtime.history}


@dataclass(kw_only=True, eq=False)
class Encode(EncoderStep):
    rows: np.ndarray
    augmentation: Augmentation | None

    def work(self, out: Path, runtime: Runtime) -> dict[str, Any]:
        encoder = self.load(runtime)
        rows = replace(self.open(self.rows, set(encoder.reads), runtime), _augmentation=self.augmentation)
        for start in range(0, len(rows), BLOCK):
            path = self.scratch / f"block-{start}"
            block = rows.where(np.arange(start, min(start + BLOCK, len(rows))))
            if not (features := read_sealed(path)):
                part = replace(runtime, progress=lambda done, start=start: runtime.progress((start + done) / len(rows)))  # type: ignore[misc]
                write_sealed(path, features := encode_rows(encoder, block, part).tobytes())
            values = np.frombuffer(features, np.float32).reshape(len(block), -1)
            if not start:
                whole = np.empty((len(rows), values.shape[1]), np.float32)
            whole[start : start + BLOCK] = values
        save_array(out / "features.npy", whole)
        save_array(out / "rows.npy", self.rows)
        return {"parameters": sum(p.numel() for network in networks_of(encoder) for p in network.parameters())}


@dataclass(kw_only=True, eq=False)
class Diagnose(EncoderStep):
    """Apart from the fit, so that it may look at test images while no fit does."""

    splits: dict[str, np.ndarray]

    def work(self, out: Path, runtime: Runtime) -> dict[str, Any]:
        import torch

        encoder = self.load(runtime)
        fields = {*encoder.reads, *encoder.fit_reads}
        splits = {
            name: self.open(index, fields - {"labels"} if name == "test" else fields, runtime)
            for name, index in self.splits.items()
        }
        with torch.no_grad(), runtime.autocast():
            found = encoder.diagnose(splits)
        numbers = {}
        for name, value in found.items():
            if np.ndim(value):
                save_sheet(torch.as_tensor(value).float().cpu().numpy(), out / f"{name}.png")
            else:
                numbers[name] = float(value)
        return {"numbers": numbers}


def pixel_forms(steps: Iterable[Step]) -> set[Form]:
    """The uncropped forms that these steps will read."""
    encoders = [step.encoder for step in steps if isinstance(step, EncoderStep)]
    inputs = [encoder.input() for encoder in encoders if "pixels" in (*encoder.reads, *encoder.fit_reads)]
    return {wanted.form for wanted in inputs if not wanted.crop}


def encode_rows(encoder: Encoder, rows: Rows, runtime: Runtime) -> np.ndarray:
    """Run an encoder over some rows. Progress is reported in rows."""
    import torch

    # On a CPU, a batch whose activations stay in the caches is the quickest, unless the encoder splits it up itself.
    on_cpu = min(BLOCK, (128 if encoder.splits_batches() else 8) * max(2, runtime.threads))
    budget = (on_cpu if runtime.device == "cpu" else 256) * 224**2
    size = int(np.clip(budget // encoder.input().size ** 2, 1, BLOCK)) if "pixels" in encoder.reads else BLOCK
    size = 1 << size.bit_length() - 1  # divides a block, so that kernels are prepared for one shape
    while True:
        try:
            outputs = []
            with torch.no_grad(), runtime.autocast():
                for number, batch in enumerate(rows.batches(size)):
                    output = encoder.encode(batch)
                    outputs.append(output.float() if torch.is_tensor(output) else torch.tensor(output).float())
                    runtime.progress(number * size)
            return checked(torch.cat(outputs).cpu(), len(rows), _WIDTHS[encoder.output], f"Encoder {encoder.name}")
        except torch.cuda.OutOfMemoryError:
            if size == 1:
                raise InputError("The GPU ran out of memory on a single image. Lower `size`.") from None
            size //= 2


def networks_of(encoder: Encoder) -> list[Any]:
    import torch

    return [value for value in vars(encoder).values() if isinstance(value, torch.nn.Module)]
