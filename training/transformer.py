"""DINOv2-small on portraits, tuned through low-rank updates and on a share of the patches.

Both save work on a processor: the first needs no gradient of the large matrices, and a valve's
symmetry makes up for the second.
"""

from typing import Any

import timm
import torch
from timm.layers import resample_abs_pos_embed
from torch import nn
from torch.nn import functional

BACKBONE = "vit_small_patch14_dinov2.lvd142m"
GRID, PATCH, WIDTH = (20, 5), 14, 384
RANK, FROZEN_BLOCKS = 16, 2


class _LowRankProduct(torch.autograd.Function):
    """`x @ (weight + up @ down).T + bias`, with no gradient for the weight."""

    @staticmethod
    def forward(context: Any, *inputs: torch.Tensor) -> torch.Tensor:
        x, weight, bias, up, down = inputs
        merged = torch.addmm(weight, up, down)
        context.save_for_backward(x, merged, up, down)
        return functional.linear(x, merged, bias)

    @staticmethod
    def backward(context: Any, slope: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        x, merged, up, down = context.saved_tensors
        rows, slopes = x.flatten(0, -2), slope.flatten(0, -2)
        return slope @ merged, None, None, slopes.T @ (rows @ down.T), (slopes @ up).T @ rows


class LowRank(nn.Module):
    def __init__(self, base: nn.Linear) -> None:
        super().__init__()
        self.base = base
        self.up = nn.Parameter(torch.zeros(base.out_features, RANK))
        self.down = nn.Parameter(
            torch.randn(RANK, base.in_features) / (3 * base.in_features) ** 0.5
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return _LowRankProduct.apply(x, self.base.weight, self.base.bias, self.up, self.down)

    def merged(self) -> nn.Linear:
        self.base.weight.data += self.up.data @ self.down.data
        return self.base


class Transformer(nn.Module):
    """A portrait to the class token and the patches' means over the middle and over the poles."""

    size = 3 * WIDTH

    def __init__(self) -> None:
        super().__init__()
        source = timm.create_model(BACKBONE, pretrained=True, in_chans=1).requires_grad_(False)
        self.embed, self.blocks, self.norm = source.patch_embed.proj, source.blocks, source.norm
        places = resample_abs_pos_embed(source.pos_embed, list(GRID))
        self.register_buffer("first", source.cls_token + places[:, :1])
        self.register_buffer("places", places[:, 1:])
        self.register_buffer(
            "polar", torch.linspace(-1, 1, GRID[0]).abs().repeat_interleave(GRID[1])
        )
        self.patches = len(self.polar)  # how many are looked at
        for block in self.blocks[FROZEN_BLOCKS:]:
            for part, name in (
                (block.attn, "qkv"),
                (block.attn, "proj"),
                (block.mlp, "fc1"),
                (block.mlp, "fc2"),
            ):
                setattr(part, name, LowRank(getattr(part, name)))

    def merge(self) -> None:
        """Fold the updates into plain layers, for export."""
        for part in list(self.modules()):
            for name, layer in list(part.named_children()):
                if isinstance(layer, LowRank):
                    setattr(part, name, layer.merged())

    def layers(self, view: torch.Tensor) -> tuple[list[torch.Tensor], torch.Tensor]:
        """The tokens after each block, and how near each patch is to a pole."""
        view = functional.interpolate(view, (GRID[0] * PATCH, GRID[1] * PATCH), mode="bilinear")
        x = self.embed(view).flatten(2).transpose(1, 2) + self.places
        polar = self.polar[None]
        if self.patches < len(self.polar):
            kept = torch.rand(x.shape[:2]).argsort(1)[:, : self.patches]
            x, polar = x[torch.arange(len(x))[:, None], kept], self.polar[kept]
        x = torch.cat([self.first.expand(x.shape[0], -1, -1), x], 1)
        return [x := block(x) for block in self.blocks], polar

    def pooled(self, tokens: torch.Tensor, polar: torch.Tensor) -> torch.Tensor:
        tokens = self.norm(tokens)
        weights = torch.stack([polar**2, (1 - polar) ** 2], 1)
        means = (weights / weights.sum(2, keepdim=True)) @ tokens[:, 1:]
        return torch.cat([tokens[:, 0], means.flatten(1)], 1)

    def forward(self, view: torch.Tensor) -> torch.Tensor:
        layers, polar = self.layers(view)
        return self.pooled(layers[-1], polar)


class ShippedTransformer(nn.Module):
    """The features after the eighth block and after the last."""

    taps = (7, 11)

    def __init__(self, transformer: Transformer) -> None:
        super().__init__()
        transformer.merge()
        transformer.patches = len(transformer.polar)
        self.transformer = transformer

    def forward(self, view: torch.Tensor) -> torch.Tensor:
        layers, polar = self.transformer.layers(view)
        return torch.cat([self.transformer.pooled(layers[tap], polar) for tap in self.taps], 1)
