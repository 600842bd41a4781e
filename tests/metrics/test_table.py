import pickle
import subprocess
import sys

import pytest

from lacunar.core.errors import LacunarError
from lacunar.metrics.table import METRICS, parse_metric, parse_metrics


@pytest.mark.parametrize("name", METRICS)
def test_every_metric_states_its_settings_and_travels_to_workers(name):
    metric = parse_metric(name)
    assert metric.settings
    assert pickle.loads(pickle.dumps(metric)) == metric


def test_directions():
    higher = {name for name in METRICS if parse_metric(name).higher_is_better}
    assert higher == {"psnr", "ssim", "cnn-selfsim", "cnn-psnr", "cnn-ssim", "ink-recovered", "ink-f1"}


def test_settings_follow_colons_in_any_order():
    parsed = parse_metrics("SSIM:matlab, scielab:37.5,cnn-ssim:conv3:vgg16,scielab:37.5,")
    assert [(metric.name, metric.settings) for metric in parsed] == [
        ("SSIM:matlab", "preset=matlab"),
        ("scielab:37.5", "samples-per-degree=37.5"),
        ("cnn-ssim:conv3:vgg16", "backbone=vgg16;layer=conv3"),
    ]
    assert [metric.per_set for metric in parse_metrics(["fid", "kid:clean", "fid:page"])] == [True, True, False]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("sim", "nearest is 'ssim'"),
        ("ssim:matlb", "nearest is 'matlab'"),
        ("cnn-ssim:vgg19", "nearest is 'vgg16'"),
        ("ssim:wang:lama", "twice"),
        ("ciede2000:1", "takes no settings"),
        ("scielab:near", "as a number"),
        ("scielab:0", "1 to 1000"),
        ("scielab:nan", "1 to 1000"),
        (" ,", "No metric"),
    ],
)
def test_bad_specs_say_what_to_write(spec, message):
    with pytest.raises(LacunarError, match=message):
        parse_metrics(spec)


def test_the_table_loads_no_heavy_library():
    code = "import sys, lacunar.metrics; print(*{'torch', 'colour', 'skimage', 'pandas'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""
