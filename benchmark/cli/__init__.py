"""The `bench` command. Commands import what they need when they run, so that `--help` is quick."""

import sys

import typer

from benchmark import __version__
from benchmark.cli import browse, cache, data, images, plugins, results, run
from benchmark.errors import InputError

app = typer.Typer(
    help="Benchmark chest X-ray classifiers. Start with: bench run --encoder betavae-xception --head xrt",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(run.run)
app.command("list")(browse.list_names)
app.command()(browse.show)
app.command()(results.leaderboard)
app.command()(results.compare)
app.command()(results.sql)
app.command("import")(results.import_predictions)
app.command()(results.publish)
app.command()(images.embed)
app.command()(images.predict)
app.command()(plugins.new)
app.command()(plugins.check)
app.command()(data.init)
app.add_typer(data.app, name="data")
app.add_typer(cache.app, name="cache")


@app.callback(invoke_without_command=True)
def _options(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    if version:
        print(f"cxr-bench {__version__}")
        raise typer.Exit
    from benchmark.parallel import collect_seldom

    collect_seldom()


def main(arguments: list[str] | None = None) -> None:
    """Exits with 0 when done, 1 if some entry failed and 2 on bad input."""
    try:
        app(arguments, prog_name="bench")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
