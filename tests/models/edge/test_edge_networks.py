import numpy as np
import pytest
import torch
from skimage import color, feature

from lacunar import models
from lacunar.benchmarks.speed import parity
from lacunar.core.errors import LacunarError
from lacunar.models.edge import lab
from lacunar.models.edge.adversarial import discriminator_loss, generator_loss
from lacunar.models.edge.checkpoints import read_checkpoint
from lacunar.models.edge.networks import Discriminator, InstanceNorm
from lacunar.models.edge.pipeline import Design, Guides, Pipeline
from lacunar.models.weight_files import Weights, save_weights

TINY = Design(patch=32, width=1 / 16, blocks=1)


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("places2")
    for network, file in (("edge", "EdgeModel"), ("inpaint", "InpaintingModel")):
        prefix = "module." * (network == "edge")
        tensors = {prefix + name: tensor for name, tensor in parity.edge_tensors(network).items()}
        torch.save(
            {"iteration": 7, "generator": tensors}, folder / f"{file}_gen.pth", _use_new_zipfile_serialization=False
        )
    torch.save({"discriminator": parity.edge_tensors("edge_dis")}, folder / "EdgeModel_dis.pth")
    return folder


def saved(path, model, design=TINY, colour_space=None):
    space = {"edgeconnect": "srgb", "colour-gan": "lab"}[model]
    save_weights(path, Weights(model, vars(design), colour_space or space, Pipeline(design, space).state_dict()))
    return path


@pytest.mark.parametrize("folded", [False, True])
def test_generators_and_discriminators_match_the_original(folded):
    errors = parity.edge_errors(torch.device("cpu"), folded)
    assert len(errors) == 20
    assert {key: error for key, error in errors.items() if not error <= parity.TOLERANCE} == {}


def test_published_files_restore_as_the_plain_networks_do(published):
    image = ((parity.picture(48, 64)[0] + 1) / 2).permute(1, 2, 0).numpy()
    hole = parity.holes("corner", 48, 64)[0, 0].numpy() > 0
    plain = Pipeline(Design(), "srgb", raw_edges=True).eval()
    plain.edge.load_state_dict(parity.edge_tensors("edge"))
    plain.inpaint.load_state_dict(parity.edge_tensors("inpaint"))
    edges = feature.canny(color.rgb2gray(image), sigma=2, mask=~hole)
    planes = {"image": image.transpose(2, 0, 1), "mask": hole[None], "known_edges": edges[None]}
    wanted, wanted_edges = plain({name: torch.tensor(plane[None]).float() for name, plane in planes.items()})

    restorer = models.load("edgeconnect", published, device="cpu")
    assert np.abs(restorer(image, hole) - wanted[0].detach().permute(1, 2, 0).numpy())[hole].max() < 1e-4
    assert np.abs(restorer.edges(image, hole) - wanted_edges[0, 0].detach().numpy()).max() < 1e-4
    Discriminator(2).load_state_dict(read_checkpoint(published, "edgeconnect").networks["edge_discriminator"])


def test_weights_for_another_model_stop(published, tmp_path):
    cases = [
        ("colour-gan", published, "EdgeConnect's RGB weights"),
        ("colour-gan", saved(tmp_path / "a", "edgeconnect"), "for edgeconnect, not colour-gan"),
        ("mat", tmp_path / "a", "for edgeconnect, not mat"),
        ("colour-gan", saved(tmp_path / "b", "colour-gan", colour_space="srgb"), "is in srgb"),
        ("edgeconnect", tmp_path, "lacks EdgeModel_gen.pth"),
        ("edgeconnect", published / "EdgeModel_gen.pth", "give the folder"),
        ("mat", published / "EdgeModel_gen.pth", "does not hold"),
        ("mat", published, "is a folder"),
        ("edgeconnect", tmp_path / "absent", "does not exist"),
        ("edgeconnect", None, "needs --weights"),
    ]
    for model, path, message in cases:
        with pytest.raises(LacunarError, match=message):
            models.load(model, path)


@pytest.mark.parametrize("shape", [(1, 2), (5, 70, 3), (33, 47)])
def test_any_size_and_depth_is_restored(tmp_path, shape):
    image = np.random.default_rng(0).integers(65536, size=shape, dtype=np.uint16)
    hole = np.zeros(shape[:2], bool)
    hole[:, shape[1] // 2 :] = True
    restored = models.load("colour-gan", saved(tmp_path / "a", "colour-gan"))(image, hole)
    assert (restored.shape, restored.dtype) == (shape, np.uint16)
    assert np.array_equal(restored[~hole], image[~hole]) and restored[hole].any()


@pytest.mark.parametrize("model", ["edgeconnect", "colour-gan"])
def test_a_corrector_starts_as_the_biharmonic_fill(tmp_path, model):
    image = ((parity.picture(90, 90)[0] + 1) / 2).permute(1, 2, 0).numpy()
    hole = np.random.default_rng(0).random((90, 90)) < 0.4
    hole[10:80, 10:80] = True  # wider than a tile
    path = saved(tmp_path / "a", model, Design(32, 1 / 16, 1, correct_fill=True))
    assert np.abs(models.load(model, path)(image, hole) - models.load("biharmonic")(image, hole)).max() < 2e-3


def test_the_outline_of_a_hole_is_no_edge():
    mask = torch.zeros(1, 40, 40)
    mask[:, 10:25, 10:25] = 1
    assert not Guides(TINY, "lab")(torch.full((3, 40, 40), 0.8), mask)["known_edges"].any()


def test_instance_norm_keeps_its_digits_on_a_large_image():
    x = (torch.randn(1, 4, 700, 700, generator=torch.Generator().manual_seed(0)) + 3).to(
        memory_format=torch.channels_last
    )
    wanted = torch.nn.functional.instance_norm(x.double())
    assert (InstanceNorm()(x) - wanted).abs().max() < 1e-5


def test_lab_agrees_with_scikit_image_and_comes_back():
    rgb = torch.rand(1, 3, 40, 40, generator=torch.Generator().manual_seed(0)) ** 2
    rgb[..., 0, :2] = torch.tensor([0.0, 1.0])
    rgb.requires_grad_()
    ours = lab.from_srgb(rgb)
    wanted = color.rgb2lab(rgb[0].detach().numpy(), channel_axis=0)
    assert np.abs(torch.cat([ours[:, :1] * 100, lab.chroma(ours)], 1)[0].detach().numpy() - wanted).max() < 0.02
    assert (lab.to_srgb(ours) - rgb).abs().max() < 1e-4
    assert torch.autograd.grad(lab.to_srgb(ours).sum(), rgb)[0].isfinite().all()


def test_adversarial_losses_follow_their_definitions():
    real, fake = torch.tensor([2.0, 0.5]), torch.tensor([-0.3, 1.0])
    ones, zeros = torch.ones(2), torch.zeros(2)
    for kind, loss in (("cross-entropy", torch.nn.BCELoss()), ("least-squares", torch.nn.MSELoss())):
        wanted = (loss(real.sigmoid(), ones) + loss(fake.sigmoid(), zeros)) / 2
        assert discriminator_loss(kind, real, fake) == pytest.approx(wanted.item())
        assert generator_loss(kind, fake) == pytest.approx(loss(fake.sigmoid(), ones).item())
    assert discriminator_loss("hinge", real, fake) == pytest.approx((0.25 + 1.35) / 2)
    assert generator_loss("hinge", fake) == pytest.approx(-0.35)
