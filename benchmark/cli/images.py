"""`bench embed` and `bench predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from benchmark.cli.common import DataOption, DeviceOption, PluginOption, PrecisionOption, SetupOption
from benchmark.errors import counted

Images = Annotated[list[Path], Argument(metavar="IMAGE...", help="Image files, or folders of them.")]


def embed(
    images: Images,
    encoder: Annotated[str, Option(metavar="NAME[:K=V,…]", help="An encoder that needs no fitting.")],
    out: Annotated[Path, Option(metavar="FILE.parquet", help="Gets the columns path and embedding.")],
    device: DeviceOption = "auto",
    precision: PrecisionOption = "auto",
    plugin: PluginOption = None,
) -> None:
    """Write an encoder's features for some images.

    Example: bench embed --encoder resnet18 --out features.parquet scans/
    """
    from benchmark.api import embedding
    from benchmark.parallel import keep_freed_memory

    keep_freed_memory()
    table = embedding.embed(encoder, images, out=out, device=device, precision=precision, plugins=plugin or ())
    print(f"Wrote {out}: {counted(len(table), 'image')}, {counted(len(table['embedding'][0]), 'feature')} each")


def predict(
    entry: Annotated[str, Argument(help="An entry, as the board names it.")],
    images: Images,
    setup: SetupOption = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="A .csv or .parquet file. Default: print CSV.")] = None,
    seed: Annotated[int | None, Option(help="Which of the entry's seeds. Default: the lowest.")] = None,
    device: DeviceOption = "auto",
    data: DataOption = None,
    plugin: PluginOption = None,
) -> None:
    """Score new images with a stored entry. For research, not for diagnosis.

    Example: bench predict --setup nlm-tb densenet121+logreg scans/ --out scores.csv
    """
    from benchmark.api import prediction
    from benchmark.parallel import keep_freed_memory

    keep_freed_memory()
    table = prediction.predict(
        entry, images, setup=setup, out=out, seed=seed, device=device, data=data, plugins=plugin or ()
    )
    print(f"Wrote {out}: {counted(len(table), 'row')}\n" if out else prediction.as_csv(table), end="")
