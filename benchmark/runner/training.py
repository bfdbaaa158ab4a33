"""The one training loop."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from benchmark.contracts.plugin import Runtime
from benchmark.errors import InputError
from benchmark.files import seed_from
from benchmark.runner.checkpoint import Checkpoint
from benchmark.runner.replay import Replay

if TYPE_CHECKING:
    from torch import Tensor, nn

_MOMENTUM = 0.1  # of batch normalisation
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
    replay: bool = False,
) -> None:
    """Minimise `loss(batch, epoch)`, a mean over the batch, with Adam. Leaves the network in eval mode.

    `min_steps` adds epochs on a small set. With `patience`, training stops after that many epochs
    without a new lowest loss on `val`, and the best epoch's weights are kept. `anneal` lowers the
    rate to zero along a cosine. `each_epoch` gives that epoch's view of `train`, for augmentation.
    `watch` gives a figure to go by in place of the loss on `val`; lower is better.
    `replay` lets a GPU replay each step from a CUDA graph, which skips your Python: set it only if the
    batch holds just tensors, and `loss` does the same tensor operations whatever the batch and the epoch.
    """
    import torch

    if len(train) < 2:
        raise InputError(f"There are {len(train)} training rows, too few to train on.")
    runtime.place(network)
    replay = replay and runtime.device != "cpu"
    optimizer = torch.optim.Adam(network.parameters(), lr=lr, fused=True, capturable=replay)
    rate = torch.tensor(lr, device=runtime.device) if replay else None  # a graph would keep a number as it first was
    steps = len(_batches(np.arange(len(train)), batch_size))
    epochs = max(epochs, math.ceil(min_steps / steps))
    norms = [module for module in network.modules() if isinstance(module, torch.nn.modules.batchnorm._BatchNorm)]

    file = runtime.scratch and runtime.scratch / f"checkpoint-{len(runtime.history)}"
    checkpoint = Checkpoint(file, network=network, optimizer=optimizer)
    state: dict[str, Any] = checkpoint.restore(runtime.device) or {"history": [], "lr": lr, "best": None}
    history = state["history"]

    def descend(batch: Any) -> Tensor:
        optimizer.zero_grad()
        with runtime.autocast():
            value = loss(batch, epoch)
        value.backward()
        optimizer.step()
        return value.detach().float()

    replayed = Replay(descend) if replay else descend
    for epoch in range(len(history), epochs):
        if patience is not None and _epochs_since_best(history) >= patience:
            break
        data, losses = each_epoch(epoch) if each_epoch else train, []
        network.train()
        for step, rows in enumerate(_shuffled(len(train), batch_size, runtime.seed, epoch), epoch * steps):
            now = state["lr"] * ((1 + math.cos(math.pi * step / (epochs * steps))) / 2 if anneal else 1)
            optimizer.param_groups[0]["lr"] = now if rate is None else rate.fill_(now)
            # Forget the starting statistics at once, or early val losses mean nothing.
            momentum = max(_MOMENTUM, 1 / (step + 1))
            for norm in norms:
                norm.momentum = momentum
            losses.append((replayed if momentum == _MOMENTUM else descend)(data.take(rows)))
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
        checkpoint.save(state)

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
