"""`bench embed`: features for loose image files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmark.api.project import Extras, Named, Project, as_list
from benchmark.contracts.encoder import Encoder
from benchmark.contracts.plugin import Runtime
from benchmark.errors import InputError
from benchmark.files import atomic
from benchmark.runner.device import check_options, resolve_hardware
from benchmark.runner.loose import Loose, loose_images
from benchmark.runner.sources import Identities
from benchmark.runner.steps import configure_torch, started


def embed(
    encoder: Named,
    images: str | Path | Sequence[str | Path],
    *,
    out: str | Path | None = None,
    device: str = "auto",
    precision: str = "auto",
    plugins: Extras = (),
) -> pd.DataFrame:
    """The columns `path` and `embedding`, in the order given. A folder stands for all the images under it."""
    project = Project.open(None, plugins)
    top: Encoder = project.catalog.build("encoder", project.spec(encoder))
    if out and Path(out).suffix.lower() != ".parquet":
        raise InputError(f"--out must name a .parquet file, not {out}.")
    identities = Identities(project.places, download=True)

    def weights(plugin: Encoder) -> tuple[Path, ...]:
        if plugin.needs_fit():
            raise InputError(f"{plugin.name} must first be fitted on a setup, and `embed` runs only frozen encoders.")
        return identities.of(plugin)[1]

    def features(plugin: Encoder, loose: Loose) -> np.ndarray:
        runtime = Runtime(hardware.device, hardware.precision, hardware.device_threads, files=weights(plugin))
        crop = plugin.input().crop
        cropper = project.catalog.build("encoder", crop) if isinstance(crop, str) else crop
        inputs = [features(inner, loose) for inner in plugin.inputs().values()]
        boxes = features(cropper, loose) if cropper else None
        configure_torch(runtime)
        return loose.encode(started(plugin, runtime), inputs, boxes)

    weights(top)  # refuse before any image is read
    check_options(device, precision)
    with loose_images(as_list(images), [top.input().form], project.places, identities.libraries([top])) as loose:
        hardware = resolve_hardware(device, precision)  # only now, since it may load torch
        result = pd.DataFrame({"path": loose.table["path"], "embedding": list(features(top, loose))})
    if out:
        with atomic(Path(out)) as temporary:
            result.to_parquet(temporary, index=False, use_dictionary=False)
    return result
