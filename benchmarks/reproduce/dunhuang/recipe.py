"""From pictures to Tables 1 and 2 and Figures 4 to 14."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from ....core.dataset import open_dataset
from ....models.table import TRAINED_WEIGHTS
from .. import costs
from ..run import Options, Reproduction, Run
from ..steps import Method, add_restoring, add_scoring, add_training, yardsticks
from ..training import Training, backbone_of
from .figures import mural_figures
from .pictures import Murals, add_murals
from .plans import COLOUR_GAN, EDGECONNECT, METRICS, PLANS
from .plots import cnn_plots
from .tables import CNN, PIXELS, dunhuang_tables


def dunhuang(
    out: Path | str, data: Path | str, *, split: Sequence[float] | None = None, options: Options | None = None
) -> Reproduction:
    """Reproduce the mural paper in `out`. The same call again redoes only what has changed.

    `data` is the challenge set in either layout, or any folder of pictures; `split` is 93/2/5 unless given.
    """
    run, data = Run("dunhuang", out, options or Options()), Path(data)
    plan = run.plan(PLANS)
    if split is not None:
        plan = replace(plan, murals=replace(plan.murals, split=tuple(split)))
    murals = add_murals(run, plan, data)
    gans = [_add_gan(run, COLOUR_GAN, plan.colour_gan, murals), _add_gan(run, EDGECONNECT, plan.edgeconnect, murals)]
    methods, megapixels = [*gans, *yardsticks("mural")], murals.test_megapixels
    restored = add_restoring(run, f"{murals.test_images} test images", methods, murals.folder, megapixels)

    seconds = megapixels * (len(restored) + 1) * len(METRICS) * costs.PIXEL_METRIC
    add_scoring(run, "Score pixels and colours", PIXELS, murals.folder, restored, list(METRICS), seconds)
    trained = {gan.name: restored[gan.name] for gan in gans if gan.name in restored}
    first = plan.cnn_metrics[0]
    if not run.can_score(first, plan.backbone, murals.sizes):
        run.results.absent |= dict.fromkeys(plan.cnn_metrics, run.results.absent[first])
    elif trained:
        seconds = megapixels * (len(trained) + 1) * costs.CNN_METRICS
        add_scoring(run, "Score the CNN metrics", CNN, murals.folder, trained, plan.cnn_metrics, seconds)

    def publish() -> None:
        dataset, results = open_dataset(murals.folder), run.results
        figures = chain(mural_figures(dataset, gans[0], restored, run.options), cnn_plots(results, plan))
        run.publish(dunhuang_tables(results, plan, dataset, data, methods), figures, results.scores[PIXELS])

    run.add("Draw the figures and write the report", megapixels * (len(restored) + 1) * costs.REPORT, publish)
    return run.go([data])


def _add_gan(run: Run, model: str, training: Training, murals: Murals) -> Method:
    settings = training.settings(model)
    if need := (backbone := backbone_of(settings)) and run.lacks(backbone):
        run.results.absent[model] = need
        return Method(model, model)
    epoch = murals.crops * costs.patches([(murals.crop, murals.crop)], settings.patch, settings.patch // 2)
    folder = add_training(run, model, model, murals.folder, training, settings, epoch)
    return Method(model, model, folder / TRAINED_WEIGHTS, settings.width)
