"""Finds installed plugins. A broken package is reported and the others go on working."""

from dataclasses import dataclass, field
from importlib.metadata import entry_points
from pathlib import Path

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
    broken: list[str] = field(default_factory=list)

    def add(self, plugin: type[Plugin], package: str) -> None:
        if self.classes[plugin.kind].setdefault(plugin.name, plugin) is not plugin:
            other = self.packages[plugin.kind, plugin.name]
            raise InputError(f"The {plugin.kind} {plugin.name!r} comes from both {other} and {package}. Rename one.")
        self.packages[plugin.kind, plugin.name] = package


def discover() -> Plugins:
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
    return found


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
