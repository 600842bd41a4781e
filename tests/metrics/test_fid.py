import dataclasses

import cv2
import numpy as np
import pytest
import torch
import torch_fidelity
import torchvision

from lacunar import metrics
from lacunar.core.errors import LacunarError
from lacunar.core.files import file_hash
from lacunar.core.weights import WEIGHTS, cache_folder, fetch, read_tensors
from lacunar.metrics import Pair, Truth, inception, parse_metric


@pytest.fixture(scope="module")
def seeded_weights(tmp_path_factory):
    """A file shaped like the FID Inception's, with seeded values that keep the features alive."""
    generator = torch.Generator().manual_seed(0)
    tensors = torchvision.models.Inception3(1008, aux_logits=False, init_weights=False).state_dict()
    for name, tensor in tensors.items():
        if name.endswith("conv.weight"):
            torch.nn.init.kaiming_normal_(tensor, generator=generator)
        elif name.endswith(("running_var", "bn.weight")):
            tensor.uniform_(0.8, 1.2, generator=generator)
        elif name.endswith(("running_mean", "bn.bias")):
            tensor.uniform_(-0.1, 0.1, generator=generator)
    path = tmp_path_factory.mktemp("weights") / WEIGHTS["fid-inception"].file
    torch.save(tensors, path)
    return path


@pytest.fixture
def fid_weights(seeded_weights, monkeypatch):
    entry = dataclasses.replace(WEIGHTS["fid-inception"], checksum=f"sha256:{file_hash(seeded_weights)}")
    monkeypatch.setitem(WEIGHTS, "fid-inception", entry)
    monkeypatch.setenv("LACUNAR_WEIGHTS", str(seeded_weights.parent))
    return seeded_weights


@pytest.fixture
def sets(golden_pair):
    pairs = [golden_pair(name) for name in ("astronaut-jpeg", "coffee-noise", "chelsea-blur", "coffee-holes")]
    return [[cv2.resize(image, (340, 320)) for image in side] for side in zip(*pairs, strict=True)]


class Tensors(torch.utils.data.Dataset):
    def __init__(self, images):
        self.images = torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2)

    def __len__(self):
        return len(self.images)

    def __getitem__(self, index):
        return self.images[index]


def test_equals_torch_fidelitys_pipeline_on_the_same_weights(fid_weights, sets):
    expected = torch_fidelity.calculate_metrics(
        input1=Tensors(sets[0]),
        input2=Tensors(sets[1]),
        fid=True,
        kid=True,
        kid_subsets=1,
        kid_subset_size=4,
        feature_extractor_weights_path=str(fid_weights),
        cuda=False,
        cache=False,
        verbose=False,
        save_cpu_ram=True,
    )
    found = metrics.fid(*sets, resize="torch-fidelity")
    assert found > 1
    assert found == pytest.approx(expected["frechet_inception_distance"], rel=1e-4)
    found = metrics.kid(*sets, resize="torch-fidelity")
    assert found == pytest.approx(expected["kernel_inception_distance_mean"], rel=1e-4)


def test_features_ignore_batch_and_depth_but_not_resizing(fid_weights, sets):
    def features(images, resize="pytorch-fid"):
        return inception.inception_features(images, "fid-inception", resize, "cpu")

    together = features(sets[0][:2])
    np.testing.assert_allclose(features([sets[0][1].astype(np.uint16) * 257]), together[1:], rtol=1e-3, atol=1e-4)
    assert 1e-4 < np.linalg.norm(features(sets[0][:1], "clean") - together[0]) / np.linalg.norm(together[0]) < 0.1


def test_the_truth_goes_through_the_network_once(fid_weights, sets, monkeypatch):
    passes, real = [], inception.inception_features
    monkeypatch.setattr(inception, "inception_features", lambda *given: passes.append(1) or real(*given))
    image, output = sets[0][0], sets[1][0]
    pair = Pair(Truth(image), output)
    first = parse_metric("fid").features(pair)
    parse_metric("kid").features(pair)
    assert len(passes) == 2
    np.testing.assert_array_equal(parse_metric("fid").features(Pair(Truth(image.copy()), output)), first)
    assert len(passes) == 3

    (cached,) = (cache_folder() / "features").iterdir()
    cached.write_bytes(cached.read_bytes()[:500])
    np.testing.assert_array_equal(parse_metric("fid").features(Pair(Truth(image), image))[0], first[0])
    assert len(passes) == 4
    parse_metric("fid:clean").features(Pair(Truth(image), image))
    parse_metric("fid").features(Pair(Truth(output), output))
    assert len(passes) == 6


def test_a_page_is_the_set_of_its_patches(fid_weights, sets):
    assert len(metrics.page_patches(np.zeros((2100, 2800), np.uint8))) == 368
    truth, output = (cv2.resize(side[0], (612, 640)) for side in sets)
    cut = [[page[y : y + 512, x : x + 512] for y in (0, 100) for x in (0, 100)] for page in (truth, output)]
    metric, shared = parse_metric("fid:page"), Truth(truth)
    assert metric.score(Pair(shared, output)).values == {"image": pytest.approx(metrics.fid(*cut), rel=1e-4)}
    assert metric.score(Pair(shared, truth)).values == {"image": 0}
    with pytest.raises(LacunarError, match="at least 612"):
        metric.score(Pair(Truth(truth[:512]), output[:512]))


@pytest.mark.download
def test_fd_imagenet_is_torchvisions_network_on_its_own_preprocessing(sets):
    network = torchvision.models.Inception3(transform_input=True, init_weights=False).eval()
    network.load_state_dict(read_tensors(fetch("imagenet-inception")), strict=False)  # it has no auxiliary head
    network.fc = torch.nn.Identity()
    normalise = torchvision.transforms.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
    with torch.inference_mode():
        batches = (torch.nn.functional.interpolate(Tensors(side).images / 255, 299, mode="bilinear") for side in sets)
        expected = metrics.frechet_distance(*(network(normalise(batch)).numpy() for batch in batches))
    assert metrics.fd_imagenet(*sets) == pytest.approx(expected, rel=1e-4)
