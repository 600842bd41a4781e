import pytest
import torch
from torch.nn import functional as F

from lacunar.benchmarks.speed import gpu_check
from lacunar.core.settings import updated
from lacunar.metrics import backbones
from lacunar.models.mat.recipe import PERCEPTUAL_LAYERS, r1_penalty
from lacunar.models.training.engine import Engine, follow
from lacunar.models.training.feed import Feed
from lacunar.models.training.perceptual import Vgg
from lacunar.models.training.sources import Source
from lacunar.models.training.table import recipe_class

CPU = torch.device("cpu")


@pytest.fixture(autouse=True)
def random_vgg(monkeypatch):
    monkeypatch.setattr(backbones, "load_features", gpu_check.random_vgg)


def recipe_and_batch(model, changes):
    kind, engine = recipe_class(model), Engine(CPU)
    with engine.seeded():
        recipe = kind(updated(kind.default_settings(None), changes), engine)
    return recipe, next(Feed(recipe.data(Source("stream:sgp"), "train"), recipe.settings, engine, 0).batches(0))


@pytest.mark.smoke
@pytest.mark.parametrize("model", ["mat", "edgeconnect", "colour-gan"])
def test_at_full_size_one_step_gives_every_parameter_a_finite_gradient(model, monkeypatch):
    recipe, batch = recipe_and_batch(model, {"batch": 1} | ({} if model == "mat" else {"joint_trains_edges": True}))
    reached, update = set(), Engine.update

    def checked(self, loss, *optimisers, tame=False):
        update(self, loss, *optimisers)  # untamed, which would hide a NaN
        for name, parameter in recipe.modules.named_parameters():
            assert parameter.grad is None or parameter.grad.isfinite().all(), name
            if parameter.grad is not None and parameter.grad.any():
                reached.add(name)

    monkeypatch.setattr(Engine, "update", checked)
    losses = recipe.step(batch, 0.9)
    assert len(losses) == {"mat": 4, "edgeconnect": 8, "colour-gan": 9}[model]
    trained = {name for name, parameter in recipe.modules.named_parameters() if parameter.requires_grad}
    assert {name for name in trained - reached if not name.endswith("attn.k.bias")} == set()


@pytest.mark.smoke
def test_the_gpu_check_runs_in_its_reduced_form(capsys):
    code = gpu_check.main(["--device", "cpu", "--reduced"])
    printed = capsys.readouterr().out
    assert code == 0, printed
    assert printed.count("fits a batch") == 3


@pytest.mark.parametrize(
    ("progress", "joint_trains_edges", "moved"),
    [(0.1, True, {"edge"}), (0.5, True, {"inpaint"}), (0.9, False, {"inpaint"}), (0.9, True, {"edge", "inpaint"})],
)
def test_each_stage_moves_only_its_own_networks(tiny, progress, joint_trains_edges, moved):
    recipe, batch = recipe_and_batch("edgeconnect", tiny("edgeconnect", joint_trains_edges=joint_trains_edges))
    before = {name: tensor.clone() for name, tensor in recipe.modules.state_dict().items()}
    recipe.step(batch, progress)
    changed = {name for name, tensor in recipe.modules.state_dict().items() if not torch.equal(tensor, before[name])}
    assert {name.partition(".")[0] for name in changed} == moved | {f"{name}_discriminator" for name in moved}


@pytest.mark.parametrize("model", ["mat", "colour-gan"])
def test_validation_never_sees_into_the_hole(tiny, model):
    recipe, batch = recipe_and_batch(model, tiny(model))
    recipe.modules.eval()
    predictions = []
    for truth in (batch["truth"], batch["truth"] * (1 - batch["mask"])):
        recipe.engine.reseed()
        with torch.no_grad():
            predictions.append(recipe.predict(batch | {"truth": truth, "image": truth}))
    assert torch.equal(*predictions)


@pytest.mark.parametrize(
    ("backbone", "indices"),
    [
        (
            "vgg19",
            {"relu1_1": 1, "relu2_2": 8, "relu3_4": 17, "conv4_4": 25, "relu4_4": 26, "relu5_2": 31, "conv5_4": 34},
        ),
        ("vgg16", {"relu3_1": 11, "relu3_4": 15, "conv4_4": 21, "conv5_4": 28}),
    ],
)
def test_vgg_layers_are_torchvisions(backbone, indices):
    vgg, x = Vgg(backbone), torch.rand(1, 3, 32, 32)
    maps = vgg(x, indices)
    for name, index in indices.items():
        assert torch.allclose(maps[name], vgg.features[: index + 1](x), atol=1e-3)
    wanted = F.l1_loss(maps["conv4_4"], vgg(x / 2, indices)["conv4_4"]) / 4
    wanted += F.l1_loss(maps["conv5_4"], vgg(x / 2, indices)["conv5_4"]) / 2
    assert vgg.content_loss(x, x / 2, PERCEPTUAL_LAYERS) == pytest.approx(wanted.item(), rel=1e-4)
    grams = [
        torch.einsum("nchw,ndhw->ncd", f, f) / f.numel() for f in (maps["relu3_4"], vgg(x / 2, indices)["relu3_4"])
    ]
    assert vgg.style_loss(x, x / 2, ["relu3_4"]) == pytest.approx(F.l1_loss(*grams).item(), rel=1e-4)


def test_r1_is_half_the_squared_gradient_of_each_tower():
    def discriminator(final, coarse, keep):
        return torch.stack([2 * final.sum((1, 2, 3)), 3 * coarse.sum((1, 2, 3))], 1)

    assert r1_penalty(discriminator, torch.rand(5, 3, 2, 2), None) == 12 * (4 + 9) / 2


def test_the_average_follows_parameters_and_copies_buffers():
    average, live = torch.nn.BatchNorm1d(1), torch.nn.BatchNorm1d(1)
    live.weight.data.fill_(5)
    live.running_mean.fill_(7)
    follow(average, live, 0.75)
    assert (average.weight.item(), average.running_mean.item()) == (2, 7)
