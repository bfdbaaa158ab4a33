"""The `name:key=value,key=value` notation for a plugin with parameters."""

from typing import Any

import yaml

from benchmark.errors import InputError
from benchmark.setups.schema import Spec


def parse_spec(spec: Spec) -> tuple[str, dict[str, Any]]:
    if isinstance(spec, dict):
        if not isinstance(spec.get("plugin"), str):
            raise InputError(f"{spec} needs a `plugin` key that names the plugin.")
        name, given = parse_spec(spec["plugin"])
        return name, given | {str(key): value for key, value in spec.items() if key != "plugin"}
    if not isinstance(spec, str):
        raise InputError(f"{spec!r} does not name a plugin.")
    name, _, rest = spec.partition(":")
    given = {}
    for item in _split(rest):
        key, equals, text = (part.strip() for part in item.partition("="))
        if not equals or not key:
            raise InputError(f"{item.strip()!r} in {spec!r} is not of the form parameter=value.")
        if key in given:
            raise InputError(f"{key!r} is given twice in {spec!r}.")
        try:
            given[key] = yaml.safe_load(text)
        except (yaml.YAMLError, ValueError):
            raise InputError(f"The value {text!r} in {spec!r} is not valid YAML.") from None
    return name.strip(), given


def format_spec(name: str, given: dict[str, Any]) -> str:
    items = ",".join(f"{key}={_format(value)}" for key, value in given.items())
    return f"{name}:{items}" if items else name


def _format(value: Any) -> str:
    if isinstance(value, str) and set(value) & set(",[]{}'\""):
        return "'" + value.replace("'", "''") + "'"
    try:
        return _dumped(value)
    except yaml.YAMLError:
        raise InputError(f"A parameter must be a number, text or a list of those, not {value!r}.") from None


def _dumped(value: Any) -> str:
    return yaml.safe_dump(value, default_flow_style=True, width=10**6, allow_unicode=True).removesuffix("...\n").strip()


def _split(text: str) -> list[str]:
    """At commas outside brackets and quotation marks."""
    items, depth, quote = [""], 0, ""
    for mark in text:
        if quote:
            quote = "" if mark == quote else quote
        elif mark in "'\"" and items[-1].rstrip()[-1:] in "=[{,:'":
            quote = mark
        elif mark == "," and not depth:
            items.append("")
            continue
        else:
            depth += (mark in "[{") - (mark in "]}")
        items[-1] += mark
    return [item for item in items if item.strip()]
