"""`bench run`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from benchmark.cli.common import DataOption, DeviceOption, PluginOption, PrecisionOption, completing


def run(
    encoder: Annotated[
        list[str] | None,
        Option(autocompletion=completing("encoder"), metavar="NAME[:K=V,…]", help="Repeat it for several."),
    ] = None,
    head: Annotated[
        list[str] | None,
        Option(autocompletion=completing("head"), metavar="NAME[:K=V,…]", help="Without it, every head that fits."),
    ] = None,
    ensembler: Annotated[
        list[str] | None,
        Option(autocompletion=completing("ensembler"), metavar="NAME", help="Combines the encoders, for each head."),
    ] = None,
    setup: Annotated[
        list[str] | None,
        Option(autocompletion=completing("setup"), metavar="NAME", help="Without it, your only setup or phantom."),
    ] = None,
    seed: Annotated[list[int] | None, Option(metavar="N", help="Several seeds make one row.")] = None,
    label_fraction: Annotated[
        list[float] | None, Option(metavar="F", help="Also train on this share of the labels.")
    ] = None,
    suite: Annotated[
        str | None,
        Option(autocompletion=completing("suite"), metavar="NAME", help="A named set of entries, such as a paper's."),
    ] = None,
    everything: Annotated[bool, Option("--all", help="Every compatible combination.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the plan and stop.")] = False,
    budget: Annotated[str | None, Option(metavar="cpu", help="Smaller sizes and fewer epochs.")] = None,
    device: DeviceOption = "auto",
    precision: PrecisionOption = "auto",
    jobs: Annotated[int | None, Option(min=1, metavar="N", help="Steps at once. Default: the cores.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run the steps on a Dask cluster.")] = None,
    data: DataOption = None,
    plugin: PluginOption = None,
) -> None:
    """Train and score entries, and write the leaderboard.

    Example: bench run --encoder densenet121 --head logreg --setup nlm-tb
    """
    from benchmark.api import running

    try:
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
            scheduler=scheduler,
            data=data,
            label_fraction=label_fraction or (),
            plugins=plugin or (),
            dry_run=dry_run,
        )
    except KeyboardInterrupt:
        print("Interrupted. The same command goes on from here.", file=sys.stderr)
        raise Exit(130) from None
    for text in outcome.plan if dry_run else outcome.summaries:
        print(text)
    for page in outcome.pages:
        print(f"Wrote {page.relative_to(Path.cwd())}")
    for name, cause in outcome.failed.items():
        print(f"Failed: {name}: {cause}", file=sys.stderr)
    if outcome.failed:
        raise Exit(1)
