"""The encoder contract: images, or other encoders' outputs, become a row of features each."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

from benchmark.contracts.labels import LabelOptions
from benchmark.contracts.plugin import Plugin, parameters

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from torch import Tensor

    from benchmark.runner.rows import Rows


class Form(NamedTuple):
    """The part of an `Input` that the pixel cache keeps."""

    size: int
    equalize: bool = False
    short_side: int | None = None
    filter: str = "area"


@dataclass(frozen=True)
class Input:
    """The pixels that an encoder wants: equalised, cropped, resized to a square, then normalised."""

    size: int = 224
    equalize: bool = False
    crop: Encoder | str | None = None  # an encoder that gives (left, top, right, bottom) as shares of the image
    mean: tuple[float, ...] = (0.0,)  # one value for each channel
    std: tuple[float, ...] = (1.0,)
    short_side: int | None = None  # keep the aspect: scale the shorter side to this, then cut out the centre
    filter: Literal["area", "bilinear", "bicubic"] = "area"  # the last two are Pillow's

    @property
    def form(self) -> Form:
        return Form(self.size, self.equalize, self.short_side, self.filter)


class Batch:
    """Some images. Only the fields that the encoder declares are there; tensors are on its device."""

    pixels: Tensor  # (n, channels, size, size)
    inputs: list[Tensor]  # (n, width) for each input encoder
    metadata: pd.DataFrame  # source, view, age, sex
    ids: list[str]
    seeds: list[int]  # from the run's seed and each image's content, for draws that ignore the batch
    labels: Tensor  # (n, labels), soft; in `fit` only
    known: Tensor  # (n, labels); comes with `labels`
    masks: Tensor  # (n, 1, size, size); in `fit` only

    def __init__(self, **fields: Any) -> None:
        vars(self).update(fields)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"This batch has no {name!r}: an encoder gets what it lists in `reads` and `fit_reads`")


class Encoder(Plugin):
    """Define `encode`, and `fit` if there is something to learn.

    A parameter of type `Encoder` is an input, which the core computes once and caches. The
    exception is one named `crop`: that is for `Input(crop=…)`.
    """

    kind = "encoder"
    reads: ClassVar[tuple[str, ...]] = ("pixels",)  # of: pixels, inputs, metadata, ids, seeds
    fit_reads: ClassVar[tuple[str, ...]] = ()  # beyond those, of: pixels, labels, masks
    output: ClassVar[Literal["features", "score", "box"]] = "features"  # a score is a single column
    draws: ClassVar[bool] = False  # whether `encode`, or the network it builds, depends on the seed
    after_fit: ClassVar[tuple[str, ...]] = ()  # parameters that `fit` never reads: their variants share one fit

    views: Literal["all", "both", "frontal", "lateral"] = "all"
    fit_on: str = "train"

    def input(self) -> Input:
        return Input()

    def inputs(self) -> dict[str, Encoder]:
        return {name: v for name, v in parameters(self).items() if isinstance(v, Encoder) and name != "crop"}

    def needs_fit(self) -> bool:
        return type(self).fit is not Encoder.fit

    def needs_seed(self) -> bool:
        return self.draws or self.needs_fit()

    def splits_batches(self) -> bool:
        """Whether `encode` deals a batch out to the CPU's cores itself. It is then given larger ones."""
        return False

    def pretrained_on(self) -> tuple[str, ...] | None:
        """The datasets behind its starting weights; None if it does not say."""
        return None

    def fit(self, train: Rows, val: Rows) -> None:
        """Learn from `train`. `val` is for choices, such as when to stop."""

    def encode(self, batch: Batch) -> Tensor | np.ndarray:
        """A row for each image. Runs without gradients, at the run's precision."""
        raise NotImplementedError

    def diagnose(self, splits: dict[str, Rows]) -> dict[str, Any]:
        """Numbers, and pictures as (rows, columns, height, width) arrays in [0, 1], to keep with the run."""
        return {}


class SupervisedEncoder(Encoder, LabelOptions):
    """An encoder whose `fit` sees labels: the setup's, or with `labels=all` every label of the dataset."""

    fit_reads = ("labels",)

    labels: Literal["scored", "all"] = "scored"
