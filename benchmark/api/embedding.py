"""`bench embed`: features for loose image files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmark.api.project import Project, as_list
from benchmark.contracts.encoder import Encoder
from benchmark.contracts.plugin import Runtime
from benchmark.errors import InputError, listing
from benchmark.files import atomic
from benchmark.images.memo import cores
from benchmark.images.pixels import Image, PixelCache, shape
from benchmark.images.reader import find_images
from benchmark.progress import bars
from benchmark.runner.device import resolve_hardware
from benchmark.runner.encoder_steps import encode_rows
from benchmark.runner.rows import METADATA, Rows
from benchmark.runner.sources import Identities
from benchmark.runner.steps import configure_torch, started


class _Uncached(PixelCache):
    """Loose files may be patients', so no copy is kept. Faults are gathered, to be reported together."""

    def __init__(self) -> None:
        self.faults: set[str] = set()

    def get(self, image: Image, size: int, equalize: bool = False, box: tuple[float, ...] | None = None) -> np.ndarray:
        try:
            return shape(image.decode(), size, equalize, box)
        except InputError as error:
            self.faults.add(str(error))
            return np.zeros((size, size), np.uint8)  # never returned: `embed` raises


def embed(
    encoder: str,
    images: str | Path | Sequence[str | Path],
    *,
    out: str | Path | None = None,
    device: str = "auto",
    precision: str = "auto",
) -> pd.DataFrame:
    """The columns `path` and `embedding`, in the order given. A folder stands for all the images under it."""
    project = Project.open()
    plugin = project.catalog.build("encoder", encoder)
    paths = [str(p) for given in as_list(images) for p in (find_images(given) if Path(given).is_dir() else [given])]
    if missing := [path for path in paths if not Path(path).is_file()]:
        raise InputError(f"No such file: {listing(missing)}.")
    if not paths:
        raise InputError("No images were found there.")
    if out and (Path(out).suffix.lower() != ".parquet" or Path(out).is_dir()):
        raise InputError(f"--out must name a .parquet file, not {out}.")
    hardware = resolve_hardware(device, precision)
    identities, pixels = Identities(project.places, download=True), _Uncached()
    table = pd.DataFrame({"id": paths, "path": paths, "content": paths, "frame": -1, "dataset": 0})
    table = table.assign(**dict.fromkeys(METADATA, "")).assign(age=np.nan)

    def features(plugin: Encoder) -> np.ndarray:
        if plugin.needs_fit():
            raise InputError(f"{plugin.name} must first be fitted on a setup, and `embed` runs only frozen encoders.")
        crop = plugin.input().crop
        boxes = features(project.catalog.build("encoder", crop) if isinstance(crop, str) else crop) if crop else None
        inputs = [features(inner) for inner in plugin.inputs().values()]
        runtime = Runtime(hardware.device, hardware.precision, cores(), files=identities.of(plugin)[1])
        configure_torch(runtime)
        rows = Rows(table, frozenset(plugin.reads), plugin.input(), runtime, [None], pixels, inputs, boxes, None)  # type: ignore[list-item]
        with bars() as progress:
            bar = progress.add_task(plugin.title(), total=len(rows))
            reporting = replace(runtime, progress=lambda done: progress.update(bar, completed=done))
            values = encode_rows(started(plugin, runtime), rows, reporting)
        if pixels.faults:
            raise InputError(listing(sorted(pixels.faults), 50, "\n"))
        return values

    result = pd.DataFrame({"path": paths, "embedding": list(features(plugin))})
    if out:
        with atomic(Path(out)) as temporary:
            result.to_parquet(temporary, index=False)
    return result
