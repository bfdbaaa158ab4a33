"""`bench cache …`."""

from typing import Annotated

from typer import Option, Typer

from benchmark.cli.common import Format, FormatOption, print_columns, print_json

app = Typer(help="See and free the cache. Results are never touched.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def info(format: FormatOption = Format.text) -> None:
    """Show where the cache is and what it holds.

    Example: bench cache info
    """
    from rich.filesize import decimal

    from benchmark.api.cache import cache_info

    parts = cache_info()
    if format == Format.json:
        print_json(parts.to_dict("records"))
    else:
        rows = [[part.folder, f"{part.files:,} files", decimal(part.bytes)] for part in parts.itertuples()]
        print_columns([*rows, ["total", "", decimal(int(parts["bytes"].sum()))]])


@app.command()
def prune(
    days: Annotated[float, Option(min=0, help="Delete what is older than this.")] = 30,
    everything: Annotated[bool, Option("--all", help="Empty the cache. Do not use it during a run.")] = False,
) -> None:
    """Delete superseded and old steps, but not those behind this folder's latest runs.

    Example: bench cache prune --days 7
    """
    from rich.filesize import decimal

    from benchmark.api.cache import prune_cache

    print(f"Freed {decimal(prune_cache(days=days, everything=everything))}")
