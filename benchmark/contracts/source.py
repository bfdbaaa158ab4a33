"""Names a plugin's code, so that a cached result never outlives the code that made it."""

import ast
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

from benchmark.contracts.live import is_live, live_digest
from benchmark.files import digest, stamp

# Spares the slow search through every installed package.
_DISTRIBUTIONS = {
    "sklearn": "scikit-learn",
    "imblearn": "imbalanced-learn",
    "cv2": "opencv-python-headless",
    "PIL": "pillow",
    "open_clip": "open-clip-torch",
}


@cache
def library_version(module: str) -> str:
    try:
        return metadata.version(_DISTRIBUTIONS.get(module, module))
    except metadata.PackageNotFoundError:
        return ",".join(metadata.version(name) for name in metadata.packages_distributions().get(module, []))


def code_of(plugin: type) -> tuple[str, dict[str, str]]:
    """A digest of the syntax trees behind a class, and the versions of the libraries that they import.

    It covers the modules of the class and its bases, and whatever those import from their own
    package or folder, inside functions too. Comments and layout do not count.
    """
    trees: dict[Path, str] = {}
    libraries: set[str] = set()
    live: list[str] = []
    for base in plugin.__mro__:
        package = base.__module__.partition(".")[0]
        if is_live(base):
            live.append(live_digest(base, libraries))
        elif package in _DISTRIBUTIONS:  # a library too large to read, whose version says all
            libraries.add(package)
        elif package not in ("benchmark", *sys.stdlib_module_names):
            file = Path(sys.modules[base.__module__].__file__ or "")
            root = file.parents[base.__module__.count(".") + (file.name == "__init__.py")]
            _collect(file, root, trees, libraries)
    versions = {name: library_version(name) for name in sorted(libraries - {"benchmark", *sys.stdlib_module_names})}
    return digest(sorted(trees.values()), live, versions), versions


def _collect(file: Path, root: Path, trees: dict[Path, str], libraries: set[str]) -> None:
    if file in trees:
        return
    trees[file], imports = _parsed(file, stamp(file))
    package = file.relative_to(root).parts[:-1]
    for level, name in imports:
        parts = (*package[: len(package) - level + 1], *name) if level else name
        if not parts or parts[0] in ("benchmark", *sys.stdlib_module_names):
            continue
        if (parts[:1] != package[:1]) if package else not _module_file(root, parts[:1]):
            libraries.add(parts[0])
        elif found := _module_file(root, parts) or _module_file(root, parts[:-1]):
            _collect(found, root, trees, libraries)


def _module_file(root: Path, parts: tuple[str, ...]) -> Path | None:
    path = root.joinpath(*parts)
    return next((file for file in (path / "__init__.py", path.with_suffix(".py")) if file.is_file()), None)


@cache
def _parsed(file: Path, version: str | None) -> tuple[str, list[tuple[int, tuple[str, ...]]]]:
    tree = ast.parse(file.read_bytes())
    return digest(ast.dump(tree)), list(_imports(tree))


def _imports(tree: ast.AST) -> Iterator[tuple[int, tuple[str, ...]]]:
    """(dots, name) for each imported name. Its last part may be a module or something in one."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((0, tuple(alias.name.split("."))) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = node.module.split(".") if node.module else []
            yield from ((node.level, (*module, alias.name)) for alias in node.names)
