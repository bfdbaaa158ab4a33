"""Loads and joins registry files: the built-in one, those of plugin packages and the user's."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, get_args, get_origin

import yaml
from pydantic import ValidationError

from benchmark.errors import InputError, unknown
from benchmark.setups.schema import Registry

FILE_NAME = "registry.yaml"


def shipped(name: str) -> Path:
    """A file of the project: inside the package in a wheel, beside it in an editable install."""
    package = Path(__file__).parents[1]
    return package / name if (package / name).exists() else package.parent / name


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        # PyYAML would keep the last of two equal keys in silence.
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def read_registry(path: Path) -> Registry:
    try:
        registry = Registry.model_validate(yaml.load(path.read_bytes(), _Loader) or {})
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}, line {line}: {error.problem}.") from None
    except (yaml.YAMLError, OSError) as error:
        raise InputError(f"{path} cannot be read as UTF-8 YAML: {' '.join(str(error).split())}") from None
    except ValidationError as error:
        # A misspelt key also shows as a missing one, and the misspelling says more.
        fault = min(error.errors(), key=lambda item: item["type"] != "extra_forbidden")
        place = [str(part) for part in fault["loc"]]
        if fault["type"] == "extra_forbidden":
            raise unknown("key", place[-1], _keys_at(place[:-1]), f" at {'.'.join(place)} in {path}") from None
        raise InputError(f"{path}: {'.'.join(place) or 'top level'}: {fault['msg']}.") from None
    for setup in registry.setups.values():
        setup._folder = path.parent.absolute()
    return registry


def _keys_at(place: list[str]) -> list[str]:
    """The keys that the schema allows there."""
    kind: Any = Registry
    for part in place:
        kind = kind.model_fields[part].annotation if get_origin(kind) is None else get_args(kind)[-1]
    return list(kind.model_fields)


def load_registries(packages: Iterable[Path], folder: Path) -> tuple[Registry, list[str]]:
    """Everything in one registry, and the names of the user's own setups."""
    built_in, own = shipped(FILE_NAME), folder / FILE_NAME
    joined = read_registry(built_in)
    paths = list(packages)
    # In a clone of this project, ./registry.yaml is the built-in one.
    if own.is_file() and own.read_bytes() != built_in.read_bytes():
        paths.append(own)
    own_setups = []
    for path in paths:
        registry = read_registry(path)
        for section, items in registry:
            if not isinstance(items, dict):
                continue
            for name in items.keys() & getattr(joined, section).keys():
                raise InputError(f"{path}: the name {name!r} is already taken among the {section}. Choose another.")
            getattr(joined, section).update(items)
        if path == own:
            own_setups = list(registry.setups)
    return joined, own_setups
