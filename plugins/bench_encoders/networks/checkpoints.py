"""Loads a weights file strictly, and without running pickled code."""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from benchmark import InputError, listing


def load_strictly(
    model: nn.Module, path: Path, key: str | None = None, prefix: str = "", spare: Sequence[str] = ()
) -> None:
    """Every weight must be in the file. Of those under `prefix`, only the `spare` layers' may be left over."""
    try:
        with torch.serialization.safe_globals([argparse.Namespace]):  # training scripts often keep their options
            stored = load_file(path) if path.suffix == ".safetensors" else torch.load(path, "cpu", weights_only=True)
    except Exception as error:
        raise InputError(
            f"{path} is not a file of plain weights ({type(error).__name__}), so it is not loaded."
        ) from None
    groups = dict(_groups(stored, ""))
    found = groups.get(key, {}) if key else groups.get("state_dict") or groups.get("", {})
    prefix = prefix.rstrip(".") + "." if prefix else ""
    state = {name.removeprefix(prefix): value for name, value in found.items() if name.startswith(prefix)}
    state = {name: value for name, value in state.items() if not name.startswith(tuple(f"{layer}." for layer in spare))}
    try:
        missing, extra = model.load_state_dict(state, strict=False)
    except RuntimeError as error:
        raise InputError(f"{path} does not fit the model: {str(error).splitlines()[1].strip()}") from None
    if missing or extra:
        faults = [f"{what}: {listing(names, 3)}." for what, names in (("Missing", missing), ("Extra", extra)) if names]
        hint = _likely_settings(model, groups) if missing else ""
        raise InputError(" ".join([f"{path} does not fit the model.", *faults, hint]).strip())


def _groups(stored: Any, key: str) -> Iterator[tuple[str, dict[str, Tensor]]]:
    """Each mapping of names to tensors in a checkpoint, with the key that leads to it."""
    if isinstance(stored, Mapping):
        yield key, {str(name): value for name, value in stored.items() if torch.is_tensor(value)}
        for name, value in stored.items():
            yield from _groups(value, f"{key}.{name}" if key else str(name))


def _likely_settings(model: nn.Module, groups: dict[str, dict[str, Tensor]]) -> str:
    needed = [name for name, _ in model.named_parameters()]
    settings = []
    for key, state in groups.items():
        for prefix in (name.removesuffix(needed[0]) for name in state if name.endswith(needed[0])):
            if all(prefix + name in state for name in needed):
                settings.append(",".join([f"key={key}"] * bool(key) + [f"strip_prefix={prefix}"] * bool(prefix)))
    return f"Likely settings: {' or '.join(settings)}" if any(settings) else ""
