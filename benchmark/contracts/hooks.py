"""The hooks that a package implements, in a module named under the entry-point group `cxr_bench`."""

# mypy: disable-error-code="empty-body"

from pathlib import Path

import pluggy

GROUP = "cxr_bench"
hookspec = pluggy.HookspecMarker(GROUP)
hookimpl = pluggy.HookimplMarker(GROUP)


@hookspec
def bench_datasets() -> list[type]:
    """Return subclasses of `Dataset`."""


@hookspec
def bench_encoders() -> list[type]:
    """Return subclasses of `Encoder`."""


@hookspec
def bench_heads() -> list[type]:
    """Return subclasses of `Head`."""


@hookspec
def bench_ensemblers() -> list[type]:
    """Return subclasses of `Ensembler`."""


@hookspec
def bench_registry() -> Path:
    """Return a registry file with more setups, presets or suites."""
