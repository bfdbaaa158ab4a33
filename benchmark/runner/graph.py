"""Builds the graph of steps. A step's key covers what it reads, so equal work is one step."""

from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from benchmark.contracts.encoder import Encoder
from benchmark.contracts.ensembler import Ensembler
from benchmark.contracts.head import Head
from benchmark.contracts.plugin import Context, Plugin
from benchmark.contracts.source import library_version
from benchmark.errors import Incompatible, InputError
from benchmark.files import digest
from benchmark.images.augment import Augmentation
from benchmark.runner.device import Hardware
from benchmark.runner.encoder_steps import Diagnose, Encode, EncoderStep, FitEncoder
from benchmark.runner.score_steps import Combine, FitHead
from benchmark.runner.sources import CohortFiles, Identities, array_digest
from benchmark.runner.steps import Step
from benchmark.setups.catalog import Catalog, Layer
from benchmark.setups.selection import FRONTAL

S = TypeVar("S", bound=Step)

_FIELDS = {"pixels", "inputs", "metadata", "ids", "seeds"}
_LARGE = 20_000  # training rows from which a head gains by having every core


@dataclass(frozen=True)
class Use:
    """How an encoder is used. Its inputs and its cropper inherit this."""

    seed: int
    layers: tuple[Layer, ...]
    view: str = "image"
    fraction: float = 1.0  # of the training patients, for every step that sees labels
    fit_on: str = "train"


@dataclass
class Graph:
    files: CohortFiles
    identities: Identities
    catalog: Catalog
    hardware: Hardware
    steps: dict[str, Step] = field(default_factory=dict)
    diagnoses: dict[str, Step] = field(default_factory=dict)  # by the key of the step that they look at

    def __post_init__(self) -> None:
        self.cohort = self.files.cohort
        self.folder = self.identities.places.cache("steps", self.cohort.private)
        self.signing_key = self.identities.places.signing_key()

    def head(self, encoder: Encoder, head: Head, use: Use, title: str) -> Step:
        if encoder.output == "box":
            raise Incompatible(f"{encoder.name} gives a box to crop by, not features")
        views = self._views(encoder)
        self._refuse_if_declined(head, views)
        if reason := head.declines_encoder(encoder, len(views)):
            raise Incompatible(reason)
        files, seed = self.files, use.seed
        train, labels = files.fraction(files.part(head.fit_on), use.fraction, seed), files.labels(head)

        def encoded(rows: np.ndarray, copy: int) -> list[Step]:
            augmentation = Augmentation(seed, copy, head.rotate, head.shift) if copy else None
            return [self.encode(encoder, replace(use, view=view), rows, augmentation) for view in views]

        plain = encoded(files.all, 0)
        train_copies = [encoded(files.train, k + 1) for k in range(head.copies if head.augment != "none" else 0)]
        test_copies = [encoded(np.union1d(files.val, files.test), k + 1) for k in range(head.tta)]
        needs = [step for steps in (plain, *train_copies, *test_copies) for step in steps]
        seed = seed if head.draws or head.resample != "none" else 0
        sampler = library_version("imblearn") if head.resample != "none" else ""
        identity, weights = self.identities.of(head)
        return self._add(
            FitHead,
            [identity, labels.path.name, sampler, *map(array_digest, (train, files.val, files.test))],
            title=title,
            needs=needs,
            seed=seed,
            files=weights,
            threads=self.hardware.cores if head.parallel and len(train) >= _LARGE else 1,
            head=head,
            features=[step.folder for step in plain],
            train_copies=[[step.folder for step in steps] for steps in train_copies],
            test_copies=[[step.folder for step in steps] for steps in test_copies],
            labels=labels,
            train=train,
            val=files.val,
            test=files.test,
        )

    def ensemble(self, ensembler: Ensembler, members: list[Step], seed: int, title: str) -> Step:
        self._refuse_if_declined(ensembler, list(self.cohort.images))
        if not len(self.files.val) and type(ensembler).fit is not Ensembler.fit:
            raise Incompatible(f"{ensembler.name} is fitted on val, which is empty")
        for member in members:
            if score_kind(member) not in ensembler.accepts:
                raise Incompatible(f"{ensembler.name} does not take the {score_kind(member)} scores of {member.title}")
        labels = self.files.labels(ensembler)
        identity, weights = self.identities.of(ensembler)
        return self._add(
            Combine,
            [identity, labels.path.name],
            title=title,
            needs=members,
            seed=seed,
            files=weights,
            ensembler=ensembler,
            members=[member.folder for member in members],
            labels=labels,
            val=self.files.val,
        )

    def encode(self, encoder: Encoder, use: Use, rows: np.ndarray, augmentation: Augmentation | None = None) -> Step:
        """The step that encodes these rows, or an augmented copy of them."""
        self._refuse_if_declined(encoder, [use.view])
        if wrong := (set(encoder.reads) - _FIELDS) or (set(encoder.fit_reads) - _FIELDS - {"labels", "masks"}):
            raise InputError(f"Encoder {encoder.name} cannot read {wrong.pop()!r} there.")
        if any(inner.views not in ("all", encoder.views) for inner in encoder.inputs().values()):
            raise InputError(f"`views` holds for a whole entry. Set it on {encoder.name}, not on its input.")
        if encoder.fit_on != "train":
            use = replace(use, fit_on=encoder.fit_on)
        fitted = self._fit(encoder, use) if encoder.needs_fit() else None
        inputs = [self.encode(inner, use, rows, augmentation) for inner in encoder.inputs().values()]
        fields = set(encoder.reads)
        augmentation = augmentation if fields & {"pixels", "seeds"} else None
        reads = [self.files.read(use.view, fields, rows), augmentation]
        step = self._encoder_step(
            Encode, encoder, use, fields, reads, inputs, fitted, rows=rows, augmentation=augmentation
        )
        if type(encoder).diagnose is not Encoder.diagnose and rows is self.files.all:
            self.diagnoses[step.key] = self._diagnose(encoder, use, inputs, fitted)
        return step

    def _fit(self, encoder: Encoder, use: Use) -> Step:
        encoder = replace(encoder, **{name: getattr(type(encoder), name) for name in encoder.after_fit})  # type: ignore[type-var]
        fields = {*encoder.reads, *encoder.fit_reads}
        train, val, _ = self._splits(fields, use).values()
        if not len(train):
            raise Incompatible(f"{encoder.name} needs lung masks, and none of its training images has one")
        inputs = [self.encode(inner, use, self.files.all) for inner in encoder.inputs().values()]
        reads = [self.files.read(use.view, fields, rows) for rows in (train, val)]
        return self._encoder_step(FitEncoder, encoder, use, fields, reads, inputs, None, train=train, val=val)

    def _diagnose(self, encoder: Encoder, use: Use, inputs: list[Step], fitted: Step | None) -> Step:
        fields = {*encoder.reads, *encoder.fit_reads}
        splits = self._splits(fields, use)
        reads = [self.files.read(use.view, fields, rows) for rows in splits.values()]
        return self._encoder_step(Diagnose, encoder, use, fields, reads, inputs, fitted, splits=splits)

    def _splits(self, fields: set[str], use: Use) -> dict[str, np.ndarray]:
        train = self.files.fraction(self.files.part(use.fit_on), use.fraction if "labels" in fields else 1, use.seed)
        splits = {"train": train, "val": self.files.val, "test": self.files.test}
        return {name: self.files.masked(use.view, rows) if "masks" in fields else rows for name, rows in splits.items()}

    def _encoder_step(
        self,
        kind: type[EncoderStep],
        encoder: Encoder,
        use: Use,
        fields: set[str],
        reads: list[Any],
        inputs: list[Step],
        fitted: Step | None,
        **own: Any,
    ) -> Step:
        identity, weights = self.identities.of(encoder)
        wanted = encoder.input()
        crop = self._crop(wanted.crop, use) if wanted.crop and fields & {"pixels", "masks"} else None
        labels = self.files.labels(encoder) if "labels" in fields else None
        form = [wanted.form, wanted.mean, wanted.std, self.files.audit.pixels.folder.name]
        arithmetic = [self.hardware.family, self.hardware.precision, library_version("torch")]
        verb = {FitEncoder: "fit", Encode: "encode", Diagnose: "diagnose"}[kind]
        details = [encoder.title()] + [use.view] * (use.view != "image")
        details += [f"copy {own['augmentation'].copy}"] if own.get("augmentation") else []
        return self._add(
            kind,
            [identity, reads, form, arithmetic, labels and labels.path.name],
            title=f"{verb} {', '.join(details)}",
            needs=[step for step in (*inputs, crop, fitted) if step],
            hardware=self.hardware,
            threads=self.hardware.device_threads,
            seed=use.seed if encoder.needs_seed() or "seeds" in fields else 0,
            files=weights,
            encoder=encoder,
            view=use.view,
            table=self.files.table(use.view),
            datasets=self.cohort.datasets,
            pixels=self.files.audit.pixels,
            inputs=[step.folder for step in inputs],
            crop=crop and crop.folder,
            fitted=fitted and fitted.folder,
            labels=labels,
            **own,
        )

    def _crop(self, crop: Encoder | str, use: Use) -> Step:
        cropper = self.catalog.build("encoder", crop, use.layers) if isinstance(crop, str) else crop
        if cropper.output != "box":
            raise InputError(f"{cropper.name} gives no box, so it cannot be a `crop`.")
        return self.encode(cropper, use, self.files.all)

    def _views(self, encoder: Encoder) -> list[str]:
        views = list(self.cohort.images)
        if encoder.views == "all" or (encoder.views == "both" and len(views) == 2):
            return views
        if encoder.views in views:
            return [encoder.views]
        others = {"frontal": ["lateral"], "lateral": [*FRONTAL, ""]}.get(encoder.views)
        if others is None or self.cohort.samples["view"].isin(others).any():
            needs = "frontal–lateral pairs" if others is None else f"pairs, or only {encoder.views} images"
            raise Incompatible(f"views={encoder.views} needs {needs}")
        return views

    def _refuse_if_declined(self, plugin: Plugin, views: list[str]) -> None:
        masks = all(len(self.files.masked(view, self.files.train)) for view in views)
        if reason := plugin.declines(Context(tuple(self.cohort.setup.labels), tuple(views), masks)):
            raise Incompatible(reason)

    def _add(self, kind: type[S], reads: list[Any], **fields: Any) -> Step:
        key = digest(kind.__name__, reads, [step.key for step in fields["needs"]], fields["seed"])
        if key not in self.steps:
            plugin = fields.get("encoder") or fields.get("head") or fields["ensembler"]
            code = type(plugin), self.identities.code(plugin)[0]
            self.steps[key] = kind(folder=self.folder / key, code=code, signing_key=self.signing_key, **fields)
        return self.steps[key]


def score_kind(step: Step) -> str:
    assert isinstance(step, FitHead | Combine)
    return (step.head if isinstance(step, FitHead) else step.ensembler).scores
