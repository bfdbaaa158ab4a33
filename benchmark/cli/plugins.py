"""`bench new` and `bench check`."""

from typing import Annotated

from typer import Argument, Exit

from benchmark.cli.common import DataOption, Format, FormatOption, PluginOption, print_columns, print_json


def new(
    kind: Annotated[str, Argument(metavar="TYPE", help="dataset, encoder, head or ensembler.")],
    name: Annotated[str, Argument(help="The plugin's name, and its folder's.")],
) -> None:
    """Write an installable package with a working plugin.

    Example: bench new encoder my-net
    """
    from benchmark.api import scaffold

    scaffold.new(kind, name)
    print(f"Wrote ./{name}. Next:\n  pip install -e ./{name}\n  bench check {name}")


def check(
    name: Annotated[str, Argument(metavar="NAME[:K=V,…]", help="A plugin or preset.")],
    data: DataOption = None,
    plugin: PluginOption = None,
    format: FormatOption = Format.text,
) -> None:
    """Test that a plugin keeps its contract, and say what to fix.

    Example: bench check my-net
    """
    from benchmark.api import checking

    found = checking.check(name, data=data, plugins=plugin or ())
    if format == Format.json:
        print_json(found.to_dict("records"))
    else:
        print_columns([["ok" if row.passed else "FAILED", row.check, row.fix] for row in found.itertuples()])
    if not found["passed"].all():
        raise Exit(1)
