import itertools
import math

import cv2
import numpy as np
import pytest
from skimage.metrics import structural_similarity

from lacunar import metrics
from lacunar.core.errors import LacunarError
from lacunar.metrics import Pair, Truth, backbones, parse_metric
from lacunar.metrics.cnn import CnnPsnr, CnnSelfSimilarity, CnnSsim

THREE = {metrics.cnn_selfsim: 1, metrics.cnn_psnr: math.inf, metrics.cnn_ssim: 1}


def plain_selfsim(first, second):
    height, width = first.shape[1:]
    similarities = []
    for cells in (count for count in (1, 2, 4, 8, 16) if count == 1 or min(height, width) // count >= 7):
        overlaps = []
        for row, column in itertools.product(range(cells), repeat=2):
            rows = slice(row * height // cells, (row + 1) * height // cells)
            columns = slice(column * width // cells, (column + 1) * width // cells)
            x, y = (maps[:, rows, columns].sum(axis=(1, 2)) for maps in (first, second))
            overlaps.append(np.minimum(x / x.sum(), y / y.sum()).sum() if x.any() and y.any() else x.any() == y.any())
        similarities.append(np.mean(overlaps))
    weights = 1 / np.arange(1, len(similarities) + 1)
    return (1 - np.std(similarities)) * (similarities @ weights) / weights.sum()


def plain_psnr(first, second):
    live = [(x, y, max(x.max(), y.max())) for x, y in zip(first, second, strict=True) if x.any() or y.any()]
    return np.mean([min(100, 10 * np.log10(top**2 / (np.mean((x - y) ** 2) + 1e-99))) for x, y, top in live])


def plain_ssim(first, second):
    options = {"gaussian_weights": True, "use_sample_covariance": False}
    live = [(x, y) for x, y in zip(first, second, strict=True) if x.any() or y.any()]
    return np.mean([structural_similarity(x, y, data_range=max(x.max(), y.max()), **options) for x, y in live])


@pytest.mark.parametrize(
    ("kind", "plain"), [(CnnSelfSimilarity, plain_selfsim), (CnnPsnr, plain_psnr), (CnnSsim, plain_ssim)]
)
@pytest.mark.parametrize("shape", [(9, 11, 13), (9, 59, 31), (9, 57, 70)])
def test_a_layer_follows_the_definition(kind, plain, shape, monkeypatch):
    monkeypatch.setattr("lacunar.metrics.cnn._VALUES_AT_ONCE", 6000)
    rng = np.random.default_rng(0)
    first = rng.normal(size=shape).clip(0).astype(np.float32)
    second = (first + rng.normal(0, 0.4, shape)).clip(0).astype(np.float32)
    first[:2], second[0], second[2] = 0, 0, first[2]  # maps dead in both, dead in one, and equal
    first[:, :9, :20], second[:, :9, :9] = 0, 0  # cells empty in one and in both
    found = kind("").compare_layer(first, second, np.maximum(first, second).max(axis=(1, 2)))
    assert found == pytest.approx(plain(first.astype(float), second.astype(float)), rel=1e-5)


@pytest.mark.parametrize("metric", THREE)
def test_identity_symmetry_and_pooling(metric, alexnet, golden_pair):
    truth, output = golden_pair("coffee-noise")
    same, scores = metric(truth, truth.astype(np.uint16) * 257), metric(truth, output)
    assert {same.pooled, *same.layers} == {THREE[metric]}
    assert metric(output, truth).layers == pytest.approx(scores.layers, rel=1e-6)
    assert all(0 < layer < THREE[metric] for layer in scores.layers)
    assert scores.pooled == pytest.approx(np.exp(np.log(scores.layers).mean()))


@pytest.mark.parametrize("damage", ["noise", "blur"])
def test_scores_fall_as_damage_grows(damage, alexnet, golden_pair):
    image = golden_pair("astronaut-jpeg")[0]
    noise, truth = np.random.default_rng(0).normal(0, 8, image.shape), Truth(image)
    outputs = [
        (image + step * noise).clip(0, 255).astype(np.uint8)
        if damage == "noise"
        else cv2.GaussianBlur(image, (0, 0), step)
        for step in (0.5, 1, 2, 4)
    ]
    pairs = [Pair(truth, output) for output in outputs]
    for name in ("cnn-selfsim", "cnn-psnr", "cnn-ssim"):
        assert (np.diff([parse_metric(name).score(pair).values["image"] for pair in pairs]) < 0).all(), name


def test_all_deep_metrics_share_one_pass(alexnet, golden_pair, monkeypatch):
    image, output = golden_pair("coffee-noise")
    layers = metrics.cnn_ssim(image, output).layers
    passes, real = [], backbones.feature_maps
    monkeypatch.setattr(backbones, "feature_maps", lambda *given: passes.append(1) or real(*given))
    truth = Truth(image)
    for pair in (Pair(truth, image), Pair(truth, output)):
        scores = [parse_metric(spec).score(pair) for spec in ("lpips", "cnn-selfsim", "cnn-psnr", "cnn-ssim:conv3")]
    assert len(passes) == 3
    assert scores[-1].values == {"image": layers[2]}


def test_smallest_images(alexnet, golden_pair):
    truth, output = golden_pair("coffee-noise")
    assert metrics.lpips(truth[:31, :31], output[:31, :31]) > 0
    with pytest.raises(LacunarError, match="at least 191"):
        metrics.cnn_ssim(truth[:190], output[:190])


@pytest.mark.download
def test_vgg16(golden_pair):
    truth, output = (image[:176, :176] for image in golden_pair("coffee-noise"))
    worse = cv2.blur(output, (9, 9))
    for metric, best in THREE.items():
        assert best > metric(truth, output, backbone="vgg16").pooled > metric(truth, worse, backbone="vgg16").pooled
    assert 0 < metrics.lpips(truth, output, backbone="vgg16") < metrics.lpips(truth, worse, backbone="vgg16") < 1
