"""`bench new`: an installable package with a working plugin."""

import importlib.util
import keyword
import re
from pathlib import Path
from string import Template

from benchmark.api.project import Project
from benchmark.contracts.discovery import KINDS
from benchmark.errors import InputError, unknown
from benchmark.files import write_text

_TEMPLATES = Path(__file__).with_name("templates")
_TRIALS = {
    "dataset": "--setup {} --encoder pixels --head logreg",
    "encoder": "--encoder {} --head logreg",
    "head": "--encoder pixels --head {}",
    "ensembler": "--encoder pixels --encoder pixels:size=8 --head logreg --ensembler {}",
}


def new(kind: str, name: str) -> Path:
    """Write the package into ./NAME."""
    if kind not in KINDS:
        raise unknown("plugin type", kind, KINDS)
    if not re.fullmatch(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", name):
        raise InputError(f"{name!r} will not do as a name. Use small letters, digits and dashes, as in my-net.")
    project, module = Project.open(), name.replace("-", "_")
    folder = project.places.work / name
    if folder.exists():
        raise InputError(f"{folder} is already there.")
    if name in (*project.catalog.names(kind), *project.catalog.registry.setups):
        raise InputError(f"The name {name!r} is taken. Choose another.")
    if keyword.iskeyword(module) or importlib.util.find_spec(module):  # it must not stand in for another module
        module = f"{module}_plugin"
    values = {"name": name, "module": module, "kind": kind, "trial": _TRIALS[kind].format(name)}
    values["Class"] = "".join(map(str.title, re.split("[-_]", name))) + kind.title()
    files = {"pyproject": "pyproject.toml", "readme": "README.md", "test": f"tests/test_{module}.py"}
    files[kind] = f"src/{module}/__init__.py"
    if kind == "dataset":
        files["registry"] = f"src/{module}/registry.yaml"
    for template, target in files.items():
        write_text(folder / target, Template((_TEMPLATES / f"{template}.txt").read_text("utf-8")).substitute(values))
    return folder
