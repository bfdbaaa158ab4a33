"""Finds installed plugins. A broken package is reported and the others go on working."""

import importlib.util
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType

import pluggy

from benchmark.contracts import hooks
from benchmark.contracts.plugin import Plugin
from benchmark.errors import InputError

KINDS = ("dataset", "encoder", "head", "ensembler")


@dataclass
class Plugins:
    classes: dict[str, dict[str, type[Plugin]]] = field(default_factory=lambda: {kind: {} for kind in KINDS})
    packages: dict[tuple[str, str], str] = field(default_factory=dict)
    registries: list[Path] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # given with --plugin
    broken: list[str] = field(default_factory=list)

    def add(self, plugin: type[Plugin], package: str) -> None:
        if not (issubclass(plugin, Plugin) and hasattr(plugin, "kind") and hasattr(plugin, "name")):
            raise InputError(f"{plugin.__name__} must subclass Dataset, Encoder, Head or Ensembler, and have a `name`.")
        if self.classes[plugin.kind].setdefault(plugin.name, plugin) is not plugin:
            other = self.packages[plugin.kind, plugin.name]
            raise InputError(f"The {plugin.kind} {plugin.name!r} comes from both {other} and {package}. Rename one.")
        self.packages.setdefault((plugin.kind, plugin.name), package)


def discover(extras: Sequence[str | Path | type[Plugin]] = ()) -> Plugins:
    """What is installed, and these files and classes."""
    found = Plugins()
    for point in sorted(entry_points(group=hooks.GROUP), key=lambda point: point.value):
        package = point.dist.name if point.dist else point.module
        try:
            classes, registries = _offered(point.load())
        except Exception as error:
            found.broken.append(f"Plugins of {package} ({point.value}) did not load: {type(error).__name__}: {error}")
            continue
        found.registries += registries
        for plugin in classes:
            found.add(plugin, package)
    for extra in extras:
        if isinstance(extra, type):
            found.add(extra, extra.__module__)
            continue
        try:
            module = _import_file(Path(extra))
            classes, registries = _offered(module)
        except Exception as error:
            raise InputError(f"The plugin file {extra} did not load: {type(error).__name__}: {error}") from None
        own = [item for item in vars(module).values() if isinstance(item, type) and item.__module__ == module.__name__]
        classes = classes or [item for item in own if issubclass(item, Plugin) and "name" in vars(item)]
        if not classes and not registries:
            raise InputError(f"{extra} defines no plugin: a subclass of Encoder, Head or the like, with a `name`.")
        found.files.append(str(extra))
        found.registries += registries
        for plugin in classes:
            found.add(plugin, str(extra))
    return found


def _import_file(path: Path) -> ModuleType:
    """By its own name from its own folder, so that worker processes can import it too."""
    path = path.resolve(strict=True)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    importlib.invalidate_caches()
    spec = importlib.util.find_spec(path.stem)
    if not spec or Path(spec.origin or "").resolve() != path:
        raise ImportError(f"it must be a .py file whose name, {path.stem!r}, no other module has")
    sys.modules.pop(path.stem, None)  # it may have been edited since a notebook last loaded it
    return importlib.import_module(path.stem)


def _offered(module: object) -> tuple[list[type[Plugin]], list[Path]]:
    manager = pluggy.PluginManager(hooks.GROUP)
    manager.add_hookspecs(hooks)
    manager.register(module)
    manager.check_pending()
    classes = []
    for kind in KINDS:
        for offered in getattr(manager.hook, f"bench_{kind}s")():
            for plugin in offered:
                if not (isinstance(plugin, type) and issubclass(plugin, Plugin) and plugin.kind == kind):
                    raise TypeError(f"bench_{kind}s returned {plugin!r}, which is not a subclass of {kind.title()}")
                if not hasattr(plugin, "name"):
                    raise TypeError(f"{plugin.__name__} has no `name`")
                classes.append(plugin)
    return classes, [Path(path) for path in manager.hook.bench_registry()]
