"""`bench init`: a commented setup for a user's table or folder."""

import json
import os
import re
import textwrap
from pathlib import Path
from typing import Any

import yaml

from benchmark.api.project import Project
from benchmark.contracts.dataset import Dataset, Guess
from benchmark.errors import InputError
from benchmark.files import atomic
from benchmark.setups.registry import FILE_NAME, read_registry


def init(path: str | Path, *, name: str | None = None) -> tuple[str, str]:
    """Add a setup to ./registry.yaml, keeping all else in the file. Returns its name and text."""
    project = Project.open()
    path = Path(path)
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    if path.absolute().is_relative_to(project.places.work):
        path = Path(os.path.relpath(path))
    name = name or re.sub(r"[^\w-]+", "-", path.resolve().name.partition(".")[0]).strip("-").lower() or "my-study"
    if name in project.catalog.registry.setups:
        raise InputError(f"There is already a setup {name!r}. Choose another name with --name.")
    for plugin in project.catalog.plugins.classes["dataset"].values():
        assert issubclass(plugin, Dataset)
        if guess := plugin.guess(path, project.places.cache("datasets", private=True) / plugin.name):
            text = _setup_text(name, plugin.name, guess)
            _add(project.places.work / FILE_NAME, name, text)
            return name, text
    raise InputError(f"No dataset plugin reads {path}.")


def _setup_text(name: str, plugin: str, guess: Guess) -> str:
    lines = [f"{_scalar(name)}:", *(f"  # {' '.join(remark.split())}" for remark in guess.remarks)]
    lines += ["  dataset:", f"    plugin: {plugin}"]
    for indent, settings in (("    ", guess.dataset), ("  ", guess.setup)):
        lines += [
            f"{indent}{key}: {_scalar(value)}" + f"  # {why}" * bool(why) for key, (value, why) in settings.items()
        ]
    return "\n".join(lines) + "\n"


def _scalar(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_scalar, value))}]"
    plain = re.fullmatch(r"\w[\w./ -]*", value) and yaml.safe_load(value) == value
    return value if plain else json.dumps(value, ensure_ascii=False)


def _add(path: Path, name: str, text: str) -> None:
    """By editing the text, since loading and dumping would lose the user's comments."""
    before = path.read_text(encoding="utf-8-sig") if path.exists() else ""
    before += "\n" * (before[-1:] not in ("", "\n"))
    if section := re.search(r"^setups:[ \t]*(?:#.*)?\n(?=(?:[ \t]*(?:#.*)?\n)*( *))", before, re.MULTILINE):
        after = before[: section.end()] + textwrap.indent(text, section[1] or "  ") + before[section.end() :]
    else:
        after = f"{before}setups:\n{textwrap.indent(text, '  ')}"
    with atomic(path) as temporary:
        temporary.write_text(after, encoding="utf-8")
        try:
            read_registry(temporary)
        except InputError as error:
            cause = str(error).replace(str(temporary), path.name)
            raise InputError(f"{path} is left as it was, since {name!r} would not load ({cause}):\n{text}") from None
