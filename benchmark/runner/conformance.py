"""The contract that every plugin must keep, tried on a small cohort. Each check yields (name, fault or None)."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from benchmark.contracts.dataset import Dataset
from benchmark.contracts.encoder import Encoder, Form
from benchmark.contracts.ensembler import Ensembler, Members
from benchmark.contracts.head import Head, Samples
from benchmark.contracts.labels import Labels
from benchmark.contracts.plugin import Context
from benchmark.files import find_files, stamp
from benchmark.images.pixels import Image, shape
from benchmark.runner.encoder_steps import Encode, FitEncoder, encode_rows, networks_of
from benchmark.runner.graph import Graph, Use
from benchmark.runner.score_steps import combine
from benchmark.runner.steps import Step, checked, perform, started
from benchmark.setups.manifests import load_manifest
from benchmark.setups.places import Places

Finding = tuple[str, str | None]
RUNS = "runs, with the right shape and finite values"
_SEED = "Two fits with one seed differ. Draw from self.runtime.seed, not from the clock or an unseeded generator."
_BATCH = "A row's output depends on the rest of its batch. Use no batch statistics or dropout outside `fit`."
_ORDER = "A row's output depends on the order of the rows. Keep no state between calls, and draw nothing."
_SAVED = "Its output changes once it is saved and loaded. Keep all that it learns in attributes of `self`."


def _invariance(output: Callable[[np.ndarray], np.ndarray], count: int) -> Iterator[Finding]:
    rows = np.arange(count)
    whole = output(rows)
    yield "no dependence on order", _unless_close(output(rows[::-1])[::-1], whole, _ORDER)
    apart = np.concatenate([output(part) for part in (rows[:1], rows[1:4], rows[4:])])
    yield "no dependence on the batch", _unless_close(apart, whole, _BATCH)


def _unless_close(found: np.ndarray, expected: np.ndarray, fault: str) -> str | None:
    return None if np.allclose(found, expected, rtol=1e-3, atol=1e-4 * np.abs(expected).max()) else fault


def check_encoder(encoder: Encoder, graph: Graph, use: Use) -> Iterator[Finding]:
    step = graph.encode(encoder, use, graph.files.all)
    assert isinstance(step, Encode)
    graph.files.write()
    for each in (*step.lineage(), *graph.diagnoses.values()):
        perform(each)
    features = np.load(step.folder / "features.npy")
    yield RUNS, None

    def output(plugin: Encoder, rows: np.ndarray = step.rows) -> np.ndarray:
        return encode_rows(plugin, step.open(rows, set(plugin.reads), plugin.runtime), plugin.runtime)

    def never_saved() -> np.ndarray:
        fit = next((need for need in step.needs if need.folder == step.fitted), None)
        if not isinstance(fit, FitEncoder):
            return output(step.load(step.begin()))
        plugin = fit.trained(fit.begin())
        vars(plugin).update({name: getattr(encoder, name) for name in encoder.after_fit})
        for network in networks_of(plugin):
            network.eval()
        return output(plugin)

    again = never_saved()
    repeats = np.array_equal(again, features) or np.array_equal(again, never_saved())
    yield "same seed, same result", None if repeats else _SEED
    if repeats:
        yield "save and load", _unless_close(again, features, _SAVED)
    loaded = step.load(step.begin())
    yield from _invariance(lambda rows: output(loaded, rows), 12)
    if encoder.output != "box":
        flat = features.std(axis=0).max() <= 1e-6 * np.abs(features).max()
        yield "features not constant", "Every image gets the same features. Is it reading the batch?" if flat else None


def check_scorer(plugin: Head | Ensembler, graph: Graph) -> Iterator[Finding]:
    """A head gets thumbnails as features, and an ensembler three noisy copies of the truth as members."""
    cohort, files = graph.cohort, graph.files
    truth = cohort.truth.copy()
    truth[::7, 0] = np.nan  # ignored cells
    labels = Labels.from_truth(tuple(cohort.setup.labels), truth)
    if plugin.declines(Context(labels.names, ("image",), True)):
        labels = labels.column(0)
    if isinstance(plugin, Head):
        images = map(Image, cohort.images["image"]["path"])
        features = np.array([shape(image.decode(), Form(6)).ravel() for image in images], np.float32) / 255
    else:
        noise = np.random.default_rng(0).random((3, *labels.soft.shape))
        members = Members(0.3 * labels.soft + 0.7 * noise, np.full((3, len(labels.names)), 0.5))
    weights = graph.identities.of(plugin)[1]

    def fitted() -> Any:
        model = started(plugin, Step(folder=Path(), title="", files=weights).begin())
        if isinstance(model, Head):
            model.fit(*(Samples(features[rows], labels[rows]) for rows in (files.train, files.val)))
        else:
            model.fit(replace(members, scores=members.scores[:, files.val]), labels[files.val])
        return model

    def output(model: Any, rows: np.ndarray = files.all) -> np.ndarray:
        if isinstance(model, Ensembler):
            return combine(model, replace(members, scores=members.scores[:, rows]))[0]
        scores = model.predict(features[rows])
        return checked(scores, len(rows), len(labels.names), f"Head {model.name}", model.scores == "probability")

    model = fitted()
    scores = output(model)
    yield RUNS, None
    yield "same seed, same result", None if np.array_equal(output(fitted()), scores) else _SEED
    yield "save and load", _unless_close(output(cloudpickle.loads(cloudpickle.dumps(model))), scores, _SAVED)
    yield from _invariance(lambda rows: output(model, rows), len(scores))


def check_dataset(dataset: Dataset, places: Places) -> Iterator[Finding]:
    def state() -> dict[Path, str | None]:
        return {path: stamp(path) for path in find_files(places.data / dataset.name)}

    before = state()
    first, second = (load_manifest(dataset, [], places.work, places) for _ in range(2))
    yield RUNS, None
    same = first.images.equals(second.images) and first.labels.equals(second.labels)
    yield "same manifest twice", None if same else "Two readings differ. Sort the files, and seed any draw."
    yield "ids are unique", None if first.images["id"].is_unique else "Two images share an id."
    sample = first.images[:: max(1, len(first.images) // 20)]
    images = [Image(path, frame, dataset).decode() for path, frame in zip(sample["path"], sample["frame"], strict=True)]
    grey = all(image.ndim == 2 and image.dtype == np.uint8 for image in images)
    yield "images can be read", None if grey else "`read` must return a two-dimensional uint8 array."
    yield "leaves its folder alone", None if state() == before else "It wrote into its folder. Use `scratch`."
