"""The one training loop."""

from __future__ import annotations

import copy
import math
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from benchmark.contracts.plugin import Runtime
from benchmark.errors import InputError
from benchmark.files import atomic, seed_from

if TYPE_CHECKING:
    from torch import Tensor, nn

_CHECKPOINT_SECONDS = 10
_SETTLING_BATCHES = 200


class Data(Protocol):
    def __len__(self) -> int: ...

    def take(self, rows: np.ndarray, /) -> Any: ...


def train_network(
    network: nn.Module,
    loss: Callable[[Any, int], Tensor],
    train: Data,
    val: Data,
    runtime: Runtime,
    *,
    epochs: int,
    batch_size: int,
    lr: float,
    min_steps: int = 0,
    patience: int | None = None,
    halve_on_plateau: bool = False,
    anneal: bool = False,
    watch: Callable[[], float] | None = None,
    each_epoch: Callable[[int], Data] | None = None,
) -> None:
    """Minimise `loss(batch, epoch)`, a mean over the batch, with Adam. Leaves the network in eval mode.

    `min_steps` adds epochs on a small set. With `patience`, training stops after that many epochs
    without a new lowest loss on `val`, and the best epoch's weights are kept. `anneal` lowers the
    rate to zero along a cosine. `each_epoch` gives that epoch's view of `train`, for augmentation.
    `watch` gives a figure to go by in place of the loss on `val`; lower is better.
    """
    import torch

    if len(train) < 2:
        raise InputError(f"There are {len(train)} training rows, too few to train on.")
    runtime.place(network)
    optimizer = torch.optim.Adam(network.parameters(), lr=lr, fused=True)
    steps = len(_batches(np.arange(len(train)), batch_size))
    epochs = max(epochs, math.ceil(min_steps / steps))
    norms = [module for module in network.modules() if isinstance(module, torch.nn.modules.batchnorm._BatchNorm)]

    state: dict[str, Any] = {"history": [], "lr": lr, "best": None}
    checkpoint = runtime.scratch and runtime.scratch / f"checkpoint-{len(runtime.history)}.pt"
    if checkpoint and checkpoint.exists():
        saved = torch.load(checkpoint, map_location=runtime.device, weights_only=True)
        network.load_state_dict(saved.pop("network"))
        optimizer.load_state_dict(saved.pop("optimizer"))
        state = saved
    history, saved_at = state["history"], time.monotonic()

    for epoch in range(len(history), epochs):
        if patience is not None and _epochs_since_best(history) >= patience:
            break
        data, losses = each_epoch(epoch) if each_epoch else train, []
        network.train()
        for step, rows in enumerate(_shuffled(len(train), batch_size, runtime.seed, epoch), epoch * steps):
            for group in optimizer.param_groups:
                group["lr"] = state["lr"] * ((1 + math.cos(math.pi * step / (epochs * steps))) / 2 if anneal else 1)
            for norm in norms:  # forget the starting statistics at once, or early val losses mean nothing
                norm.momentum = max(0.1, 1 / (step + 1))
            with runtime.autocast():
                value = loss(data.take(rows), epoch)
            optimizer.zero_grad()
            value.backward()
            optimizer.step()
            losses.append(value.detach().float())
            runtime.progress((step + 1) / (epochs * steps))

        trained = torch.stack(losses).mean().item()
        if not math.isfinite(trained):
            raise InputError(f"The training loss became {trained} in epoch {epoch + 1}. Try a smaller `lr`.")
        network.eval()
        torch.manual_seed(runtime.seed)  # the same noise each time, so that epochs compare
        checked = watch() if watch and len(val) else _mean_loss(loss, val, batch_size, epoch, runtime)
        history.append({"epoch": epoch + 1, "train": trained, "val": checked, "lr": state["lr"]})
        if _epochs_since_best(history) == 0:
            state["best"] = copy.deepcopy(network.state_dict()) if patience is not None else None
        elif halve_on_plateau:
            state["lr"] /= 2
        if checkpoint and time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
            with atomic(checkpoint) as temporary:
                torch.save(state | {"network": network.state_dict(), "optimizer": optimizer.state_dict()}, temporary)
            saved_at = time.monotonic()

    if state["best"] is not None:
        network.load_state_dict(state["best"])
    network.eval().zero_grad()
    if norms:  # running statistics trail the weights, so measure them again with the final ones
        with torch.no_grad(), runtime.autocast():
            for step, rows in enumerate(_shuffled(len(train), batch_size, runtime.seed, -1)[:_SETTLING_BATCHES]):
                for norm in norms:
                    norm.train().momentum = 1 / (step + 1)
                loss(train.take(rows), epochs - 1)
        network.eval()
    runtime.history += history


def _batches(order: np.ndarray, size: int) -> list[np.ndarray]:
    """Near-equal batches, none of a single row, which batch normalisation cannot take."""
    return np.array_split(order, max(1, min(math.ceil(len(order) / size), len(order) // 2)))


def _shuffled(count: int, size: int, seed: int, epoch: int) -> list[np.ndarray]:
    """An epoch's batches. All of its randomness follows from (seed, epoch), so a resumed run is the same run."""
    import torch

    torch.manual_seed(seed_from(seed, epoch))
    return _batches(np.random.default_rng(seed_from(seed, epoch)).permutation(count), size)


def _mean_loss(loss: Callable[[Any, int], Tensor], data: Data, size: int, epoch: int, runtime: Runtime) -> float:
    import torch

    if not len(data):
        return math.nan
    with torch.no_grad(), runtime.autocast():
        sums = [loss(data.take(rows), epoch).float() * len(rows) for rows in _batches(np.arange(len(data)), size)]
    return torch.stack(sums).sum().item() / len(data)


def _epochs_since_best(history: list[dict[str, float]]) -> int:
    """With no val rows there is nothing to choose by, and the latest epoch counts as the best."""
    losses = [row["val"] for row in history]
    return 0 if np.isnan(losses).all() else len(losses) - 1 - int(np.nanargmin(losses))
