"""Mini-batch descent by AdamW on a one-cycle schedule (Smith and Topin, 2019)."""

import sys
import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch
from numpy.typing import DTypeLike
from torch import Tensor, nn

from patrec_stat.arrays import Floats, Ints
from patrec_stat.networks.deep import Schedule

# Below this many numbers in a batch, converting to bfloat16 costs more than it saves.
_WORTH_BFLOAT16 = 20_000


def descend(
    parameters: Iterable[Any], loss_of: Callable[[Ints], Tensor], samples: int, plan: Schedule
) -> None:
    """Minimise a loss, which is a function of the indices of a batch."""
    learned = [parameter for parameter in parameters if parameter.requires_grad]
    groups = [
        {"params": [parameter for parameter in learned if parameter.ndim > 1]},
        {"params": [parameter for parameter in learned if parameter.ndim <= 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=plan.weight_decay, fused=True)
    steps = plan.epochs * plan.batches
    started = time.monotonic()
    for epoch in range(plan.epochs):
        total = 0.0
        for index, batch in enumerate(np.array_split(torch.randperm(samples).numpy(), plan.batches)):
            for group in optimiser.param_groups:
                group["lr"] = plan.learning_rate * _one_cycle((epoch * plan.batches + index + 0.5) / steps)
            optimiser.zero_grad()
            loss = loss_of(batch)
            loss.backward()
            optimiser.step()
            total += loss.item()
        if plan.verbose:
            figures = f"loss {total / plan.batches:.4f}, {time.monotonic() - started:.0f} s"
            print(f"epoch {epoch + 1} of {plan.epochs}: {figures}", file=sys.stderr, flush=True)


def train_classifier(network: nn.Module, X: Floats, y: Ints, plan: Schedule, label_smoothing: float) -> None:
    """Minimise the cross-entropy of a network that gives a score for each class."""
    halved = X.size / plan.batches > _WORTH_BFLOAT16 and _has_bfloat16()

    def loss_of(batch: Ints) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=halved):
            scores = network(as_tensor(X[batch]))
        targets = torch.from_numpy(y[batch]).long()
        return nn.functional.cross_entropy(scores.float(), targets, label_smoothing=label_smoothing)

    descend(network.parameters(), loss_of, len(X), plan)
    network.eval()


def as_tensor(rows: Floats) -> Tensor:
    return torch.from_numpy(np.array(rows, dtype=np.float32))


def as_array(tensor: Tensor, dtype: DTypeLike) -> Floats:
    return np.array(tensor.detach().numpy(), dtype, order="C")


def _one_cycle(progress: float) -> float:
    """The share of the peak rate: up in a line over the first fifth of training, then down in a line to 0."""
    return min(progress / 0.2, (1 - progress) / 0.8)


def _has_bfloat16() -> bool:
    """Whether the processor multiplies bfloat16 itself. Emulating it is far slower than float32."""
    return bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())
