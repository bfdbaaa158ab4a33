"""What all four plugin types share."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeVar, dataclass_transform, get_type_hints

from pydantic import Field

if TYPE_CHECKING:
    import torch

Network = TypeVar("Network", bound="torch.nn.Module")

Count = Annotated[int, Field(ge=1)]
Whole = Annotated[int, Field(ge=0)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
NonNegative = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Fraction = Annotated[float, Field(ge=0, le=1)]


@dataclass
class Runtime:
    """Where and how a step runs. A plugin finds it as `self.runtime`."""

    device: str = "cpu"
    precision: str = "fp32"
    threads: int = 1
    seed: int = 0
    files: tuple[Path, ...] = ()  # what the plugin's `prepare` returned
    scratch: Path | None = None  # outlives a killed run, for checkpoints
    progress: Callable[[float], None] = lambda share: None
    history: list[dict[str, float]] = field(default_factory=list)  # a row for each epoch trained

    def place(self, network: Network) -> Network:
        """Move a network to the device, in the memory layout that is quickest for convolutions."""
        import torch

        return network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def autocast(self) -> torch.autocast:
        import torch

        return torch.autocast(self.device.split(":")[0], torch.bfloat16, enabled=self.precision == "bf16")


@dataclass(frozen=True)
class Context:
    """What a plugin may know of a setup when it decides whether it can run there."""

    labels: tuple[str, ...]
    views: tuple[str, ...]
    has_masks: bool


@dataclass_transform(kw_only_default=True)
class Plugin:
    """A class whose typed fields are its parameters. Learnt state goes in other attributes."""

    kind: ClassVar[str]
    name: ClassVar[str]
    requires: ClassVar[dict[str, str]] = {}  # optional packages: the name to import, and the name to install
    runtime = Runtime()
    __hash__: ClassVar[Any]  # by identity; mypy would take it for a dataclass that has none

    def __init_subclass__(cls) -> None:
        dataclass(cls, kw_only=True, eq=False)

    def title(self) -> str:
        """What plans and diagnostics call it."""
        return self.name

    def prepare(self, download: bool) -> list[Path] | None:
        """Check the parameters and return the files that the plugin reads, such as weights.

        Their contents go into its cache key. The answer is remembered, so a heavy import is
        fine here. Return None if a download is needed and `download` is false.
        """
        return []

    def borrows(self) -> list[type]:
        """Classes that its parameters name. Their code goes into its cache key too."""
        return []

    def declines(self, context: Context) -> str | None:
        """Why the plugin cannot run on this setup, if it cannot."""
        return None


@cache
def parameter_types(plugin: type) -> dict[str, Any]:
    hints = get_type_hints(plugin, include_extras=True)
    return {item.name: hints[item.name] for item in dataclasses.fields(plugin)}


def parameters(plugin: Plugin) -> dict[str, Any]:
    return {name: getattr(plugin, name) for name in parameter_types(type(plugin))}


def describe(plugin: Plugin) -> dict[str, Any]:
    """The plugin's name and every parameter, with nested plugins written out."""
    values = {name: describe(v) if isinstance(v, Plugin) else v for name, v in parameters(plugin).items()}
    return {"plugin": plugin.name, **values}
