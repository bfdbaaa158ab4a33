"""`bench list` and `bench show`."""

from typing import Annotated

from typer import Argument

from benchmark.cli.common import DataOption, Format, FormatOption, PluginOption, print_columns, print_json


def list_names(
    what: Annotated[str | None, Argument(help="datasets, encoders, heads, ensemblers, setups or suites.")] = None,
    data: DataOption = None,
    format: FormatOption = Format.text,
    plugin: PluginOption = None,
) -> None:
    """List what can be run.

    Example: bench list encoders
    """
    from benchmark.api.browsing import list_names

    sections = list_names(what, data=data, plugins=plugin or ())
    if format == Format.json:
        print_json(sections)
        return
    for section, items in sections.items():
        print(section)
        print_columns([[item["name"], item["description"]] for item in items], indent="  ")


def show(
    name: Annotated[str, Argument(help="A plugin, preset, setup or suite.")],
    format: FormatOption = Format.text,
    plugin: PluginOption = None,
) -> None:
    """Describe one thing, with its parameters.

    Example: bench show betavae-xception
    """
    import yaml

    from benchmark.api.browsing import show

    found = show(name, plugins=plugin or ())
    if format == Format.json:
        print_json(found)
    else:
        print(yaml.safe_dump(found, sort_keys=False, allow_unicode=True, width=110), end="")
