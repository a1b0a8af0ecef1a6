"""The training loop that the recipes share."""

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

Losses = dict[str, torch.Tensor]


def use_threads(count: int) -> None:
    torch.set_num_threads(count)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)


def collate(samples: Sequence[Sequence[object]]) -> list[torch.Tensor]:
    return [torch.from_numpy(np.array(column)) for column in zip(*samples, strict=True)]


def channels_last(batch: torch.Tensor) -> torch.Tensor:
    return batch.float().contiguous(memory_format=torch.channels_last)


def train(
    model: nn.Module, losses: Callable[[float], Losses], steps: int, rate: float, checkpoint: Path
) -> None:
    """AdamW with warm-up and cosine decay. `losses` gets the share done and draws its own batch.

    A run that was stopped resumes from its checkpoint.
    """
    model.to(memory_format=torch.channels_last).train()
    groups = [
        {"params": [p for p in model.parameters() if (p.ndim > 1) == decays], "weight_decay": decay}
        for decays, decay in ((True, 0.05), (False, 0.0))
    ]
    optimiser = torch.optim.AdamW(groups, fused=True)
    first, sums, began = 0, {}, time.monotonic()
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        model.load_state_dict(saved["model"])
        optimiser.load_state_dict(saved["optimiser"])
        first = saved["step"]
    for step in range(first + 1, steps + 1):
        for group in optimiser.param_groups:
            group["lr"] = (
                rate * min(step / 60, 1) * (0.505 + 0.495 * math.cos(math.pi * step / steps))
            )
        parts = losses(step / steps)
        optimiser.zero_grad()
        sum(parts.values()).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 5.0)
        optimiser.step()
        sums = {name: sums.get(name, 0) + part.item() for name, part in parts.items()}
        if step % 100 == 0 or step == steps:
            means = " ".join(f"{name} {total / 100:.3f}" for name, total in sums.items())
            print(f"{step}/{steps} {time.monotonic() - began:.0f} s {means}", flush=True)
            state = {"model": model.state_dict(), "optimiser": optimiser.state_dict(), "step": step}
            torch.save(state, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            sums = {}


def restore(model: nn.Module, checkpoint: Path) -> None:
    model.load_state_dict(torch.load(checkpoint, weights_only=True)["model"])
