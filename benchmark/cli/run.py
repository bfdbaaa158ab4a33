"""`bench run` and `bench embed`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from benchmark.cli.common import DataOption, DeviceOption, PrecisionOption


def run(
    encoder: Annotated[list[str] | None, Option(metavar="NAME[:K=V,…]", help="Repeat it for several.")] = None,
    head: Annotated[list[str] | None, Option(metavar="NAME[:K=V,…]", help="Without it, every head that fits.")] = None,
    ensembler: Annotated[list[str] | None, Option(metavar="NAME", help="Combines the encoders, for each head.")] = None,
    setup: Annotated[list[str] | None, Option(metavar="NAME", help="Without it, your only setup or phantom.")] = None,
    seed: Annotated[list[int] | None, Option(metavar="N", help="Several seeds make one row.")] = None,
    suite: Annotated[str | None, Option(metavar="NAME", help="A named set of entries, such as a paper's.")] = None,
    everything: Annotated[bool, Option("--all", help="Every compatible combination.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the plan and stop.")] = False,
    budget: Annotated[str | None, Option(metavar="cpu", help="Smaller sizes and fewer epochs.")] = None,
    device: DeviceOption = "auto",
    precision: PrecisionOption = "auto",
    jobs: Annotated[int | None, Option(min=1, metavar="N", help="Steps at once. Default: the cores.")] = None,
    data: DataOption = None,
) -> None:
    """Train and score entries, and write the leaderboard.

    Example: bench run --encoder densenet121 --head logreg --setup nlm-tb
    """
    from benchmark.api import running

    outcome = running.run(
        encoder or (),
        head or (),
        ensembler or (),
        setup=setup or (),
        seed=seed or 0,
        suite=suite,
        everything=everything,
        budget=budget,
        device=device,
        precision=precision,
        jobs=jobs,
        data=data,
        dry_run=dry_run,
    )
    for text in outcome.plan if dry_run else outcome.summaries:
        print(text)
    for page in outcome.pages:
        print(f"Wrote {page.relative_to(Path.cwd())}")
    for name, cause in outcome.failed.items():
        print(f"Failed: {name}: {cause}", file=sys.stderr)
    if outcome.failed:
        raise Exit(1)


def embed(
    images: Annotated[list[Path], Argument(metavar="IMAGE...", help="Image files, or folders of them.")],
    encoder: Annotated[str, Option(metavar="NAME[:K=V,…]", help="An encoder that needs no fitting.")],
    out: Annotated[Path, Option(metavar="FILE.parquet", help="Gets the columns path and embedding.")],
    device: DeviceOption = "auto",
    precision: PrecisionOption = "auto",
) -> None:
    """Write an encoder's features for some images.

    Example: bench embed --encoder resnet18 --out features.parquet scans/
    """
    from benchmark.api import embedding

    table = embedding.embed(encoder, images, out=out, device=device, precision=precision)
    print(f"Wrote {out}: {len(table):,} images, {len(table['embedding'][0]):,} features each")
