"""EdgeConnect's generator and discriminator (Nazeri et al., 2019), under the names that its checkpoints use."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def _channels(width: float) -> int:
    return 4 * max(1, round(16 * width))


def _initialised(conv: nn.Conv2d | nn.ConvTranspose2d, spectral: bool) -> nn.Module:
    nn.init.normal_(conv.weight, std=0.02)
    if conv.bias is not None:
        nn.init.zeros_(conv.bias)
    # The older of torch's two spectral norms, as it has the checkpoints' tensor names.
    return nn.utils.spectral_norm(conv) if spectral else conv


class InstanceNorm(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        if x.requires_grad:
            return F.instance_norm(x).contiguous(memory_format=torch.channels_last)
        # In place and in the channels-last layout. torch's group and batch norms keep it too, but lose three digits.
        x = x.sub_(x.mean((2, 3), keepdim=True))
        return x.mul_((x.float().square().mean((2, 3), keepdim=True) + 1e-5).rsqrt().to(x.dtype))


class Residual(nn.Module):
    def __init__(self, channels: int, spectral: bool) -> None:
        super().__init__()
        self.conv_block = nn.Sequential(
            nn.ReflectionPad2d(2),
            _initialised(nn.Conv2d(channels, channels, 3, dilation=2, bias=not spectral), spectral),
            InstanceNorm(),
            nn.ReLU(inplace=True),
            nn.ReflectionPad2d(1),
            _initialised(nn.Conv2d(channels, channels, 3, bias=not spectral), spectral),
            InstanceNorm(),
        )

    def forward(self, x: Tensor) -> Tensor:
        return x + self.conv_block(x)


class Generator(nn.Module):
    """Returns logits. Sides must be multiples of 4, and at least 12."""

    def __init__(self, inputs: int, outputs: int, spectral: bool, width: float = 1.0, blocks: int = 8) -> None:
        super().__init__()
        base = _channels(width)

        def normalised(conv: nn.Conv2d | nn.ConvTranspose2d) -> list[nn.Module]:
            return [_initialised(conv, spectral), InstanceNorm(), nn.ReLU(inplace=True)]

        self.encoder = nn.Sequential(
            nn.ReflectionPad2d(3),
            *normalised(nn.Conv2d(inputs, base, 7)),
            *normalised(nn.Conv2d(base, 2 * base, 4, 2, 1)),
            *normalised(nn.Conv2d(2 * base, 4 * base, 4, 2, 1)),
        )
        self.middle = nn.Sequential(*(Residual(4 * base, spectral) for _ in range(blocks)))
        self.decoder = nn.Sequential(
            *normalised(nn.ConvTranspose2d(4 * base, 2 * base, 4, 2, 1)),
            *normalised(nn.ConvTranspose2d(2 * base, base, 4, 2, 1)),
            nn.ReflectionPad2d(3),
            _initialised(nn.Conv2d(base, outputs, 7), spectral=False),
        )

    def forward(self, x: Tensor) -> Tensor:
        return self.decoder(self.middle(self.encoder(x.contiguous(memory_format=torch.channels_last)))).float()

    def fold(self) -> None:
        """For inference: divide by the stored spectral norms once, and drop the biases that the norms cancel."""
        for conv in self.modules():
            if hasattr(conv, "weight_orig"):
                nn.utils.remove_spectral_norm(conv)
            if isinstance(conv, nn.Conv2d | nn.ConvTranspose2d) and conv is not self.decoder[-1]:
                conv.bias = None


class Discriminator(nn.Module):
    """A 70 x 70 PatchGAN. Returns its five maps, of which the last holds the logits."""

    def __init__(self, inputs: int, width: float = 1.0) -> None:
        super().__init__()
        base = _channels(width)
        widths = [inputs, base, 2 * base, 4 * base, 8 * base, 1]
        for index, stride in enumerate((2, 2, 2, 1, 1)):
            conv = nn.Conv2d(widths[index], widths[index + 1], 4, stride, 1, bias=False)
            self.add_module(f"conv{index + 1}", nn.Sequential(_initialised(conv, spectral=True)))

    def forward(self, x: Tensor) -> list[Tensor]:
        *hidden, last = self.children()
        x, maps = x.contiguous(memory_format=torch.channels_last), []
        for layer in hidden:
            maps.append(x := F.leaky_relu_(layer(x), 0.2))
        return [*maps, last(x).float()]
