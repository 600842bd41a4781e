"""Two arrays in, a number or a map out. docs/metrics.md has the definitions."""

from .ciede2000 import ciede2000, ciede2000_lab, ciede2000_map
from .cnn import CnnScores, cnn_psnr, cnn_selfsim, cnn_ssim
from .distances import frechet_distance, kernel_distance
from .fid import fd_imagenet, fid, kid, page_patches
from .lpips import lpips
from .pair import Pair, Truth
from .psnr import psnr
from .scielab import scielab, scielab_map
from .ssim import ssim, ssim_map
from .table import parse_metric
from .text import TextScores, text_scores

__all__ = [
    "CnnScores",
    "Pair",
    "TextScores",
    "Truth",
    "ciede2000",
    "ciede2000_lab",
    "ciede2000_map",
    "cnn_psnr",
    "cnn_selfsim",
    "cnn_ssim",
    "fd_imagenet",
    "fid",
    "frechet_distance",
    "kernel_distance",
    "kid",
    "lpips",
    "page_patches",
    "parse_metric",
    "psnr",
    "scielab",
    "scielab_map",
    "ssim",
    "ssim_map",
    "text_scores",
]
