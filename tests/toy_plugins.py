"""Plugins that run in no time, some of them faulty on purpose."""

import os
import time
from pathlib import Path

import numpy as np

from benchmark import Encoder, Head, Input, hookimpl, train_network


class Thumbnail(Encoder):
    name = "thumbnail"
    size: int = 4

    def input(self):
        return Input(self.size)

    def encode(self, batch):
        return batch.pixels.flatten(1)


class Centred(Thumbnail):
    """Learns from labels, and remembers whom it met."""

    name = "centred"
    fit_reads = ("labels", "ids")

    def fit(self, train, val):
        self.met = {name: rows.take(np.arange(len(rows))).ids for name, rows in (("train", train), ("val", val))}
        self.shift = float(train.labels.soft.mean())

    def encode(self, batch):
        return batch.pixels.flatten(1) - self.shift

    def diagnose(self, splits):
        met = {*self.met["train"], *self.met["val"]}
        tested = splits["test"].take(np.arange(len(splits["test"]))).ids
        return {"trained_on": len(self.met["train"]), "test_rows_met": len(met & set(tested))}


class Learner(Thumbnail):
    """Trains a small network, and says on stderr what it is working on."""

    name = "learner"
    reads = ("pixels", "ids")
    fit_reads = ("labels",)

    def fit(self, train, val):
        from torch import nn

        self.network = nn.Sequential(nn.Flatten(), nn.BatchNorm1d(16), nn.Dropout(), nn.Linear(16, 1))

        def loss(batch, epoch):
            os.write(2, f"working on epoch {epoch}\n".encode())
            return (self.network(batch.pixels) - batch.labels).square().mean()

        train_network(self.network, loss, train, val, self.runtime, epochs=6, batch_size=8, lr=0.01, patience=9)

    def encode(self, batch):
        os.write(2, f"working on {batch.ids[0]}\n".encode())
        return self.network(batch.pixels)


class Peeker(Thumbnail):
    name = "peeker"

    def encode(self, batch):
        return batch.labels


class Slow(Thumbnail):
    """Waits the first time, in a file that says which process started it."""

    name = "slow"
    marker: str

    def encode(self, batch):
        if not os.path.exists(self.marker):
            Path(self.marker).write_text(str(os.getppid()))
            time.sleep(60)
        return super().encode(batch)


class Faulty(Head):
    name = "faulty"
    fault: str = "raise"

    def fit(self, train, val):
        if self.fault == "raise":
            raise RuntimeError("no luck")
        if self.fault == "crash":
            os._exit(3)

    def predict(self, features):
        return {"nan": np.full((len(features), 1), np.nan), "shape": np.zeros((3, 1))}.get(
            self.fault, features[:, :1] + 2
        )


@hookimpl
def bench_encoders():
    return [Thumbnail, Centred, Learner, Peeker, Slow]


@hookimpl
def bench_heads():
    return [Faulty]
