"""The score command never loses work: its own, or the user's."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from lacunar.benchmarks import measuring, score
from lacunar.core.parallel import Workers

KILLED_AT_THE_FOURTH_IMAGE = """
import os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
from lacunar.benchmarks.measuring import Measure
from lacunar.cli.main import main

measure = Measure.__call__
Measure.__call__ = lambda self, item: os.kill(os.getpid(), {}) if item[0].name == "d" else measure(self, item)
main(sys.argv[1:])
"""


@pytest.fixture
def truths_read(monkeypatch):
    read, names = measuring.read_image, []
    monkeypatch.setattr(measuring, "read_image", lambda path: names.append(path.stem) or read(path))
    return names


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_goes_on_and_gives_what_an_unbroken_one_gives(study, cache, truths_read, stop):
    study.add(*"abcde")
    flags = "--mask", study.mask, "--scores", study.root / "s.csv", "--report", study.root / "report"
    command = [sys.executable, "-c", KILLED_AT_THE_FOURTH_IMAGE.format(int(stop)), "score", study.truth, study.out]
    killed = subprocess.run([*command, "--jobs", "1", *flags], capture_output=True, text=True)
    assert killed.returncode != 0 and killed.stdout == "" and "Traceback" not in killed.stderr
    assert not (study.root / "s.csv").exists() and not (study.root / "report/index.html").exists()
    (journal,) = cache.rglob("*.jsonl")
    journal.write_bytes(journal.read_bytes()[:-20])
    resumed = study.printed(*flags)
    assert truths_read == ["c", "d", "e"]
    assert not journal.exists()
    assert resumed == study.printed("--mask", study.mask, "--scores", study.root / "unbroken.csv")
    assert (study.root / "s.csv").read_bytes() == (study.root / "unbroken.csv").read_bytes()


@pytest.mark.parametrize("folder", ["truth", "out", "mask"])
def test_a_result_is_not_reused_once_a_file_changes_even_under_its_old_date(study, truths_read, folder):
    options = {"mask": study.add(*"abc").mask, "hole": "white", "workers": Workers(1)}
    before = score(study.truth, study.out, journal=study.root / "journal", **options)
    path = study.root / folder / "b.png"
    old = path.stat()
    shutil.copyfile(path.with_stem("c"), path)
    os.utime(path, ns=(old.st_atime_ns, old.st_mtime_ns))
    after = score(study.truth, study.out, journal=study.root / "journal", **options)
    assert truths_read == ["a", "b", "c", "b"]
    assert before.records != after.records == score(study.truth, study.out, **options).records


@pytest.mark.parametrize("change", [{"hole": "black"}, {"metrics": "ssim:matlab"}, {"baselines": ["flat"]}])
def test_a_result_is_not_reused_under_other_settings(study, change):
    options = {"mask": study.add("a").mask, "hole": "white", "metrics": "ssim"}
    score(study.truth, study.out, journal=study.root / "journal", **options)
    again = score(study.truth, study.out, journal=study.root / "journal", **options | change)
    assert again.records == score(study.truth, study.out, **options | change).records


def test_a_cache_that_cannot_be_written_costs_only_the_resuming(study, cache):
    cache.write_text("a file")
    run = study.add("a", "b").run()
    assert (run.exit_code, run.stderr.count("cannot be resumed")) == (0, 1)


def test_a_full_disk_leaves_no_half_file_and_the_same_command_goes_on(study, truths_read, monkeypatch):
    def write_half(path, text, **options):
        path.write_bytes(text[:50].encode())
        raise OSError(errno.ENOSPC, "No space left on device")

    flags = "--scores", study.root / "new" / "s.csv"
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_text", write_half)
        study.add("a", "b").stops(*flags, saying=["s.csv", "Make room"])
    assert list((study.root / "new").iterdir()) == []
    study.printed(*flags)
    assert truths_read == ["a", "b"]


def test_the_same_command_can_be_repeated_but_other_scores_are_kept(study):
    path = study.root / "s.csv"
    assert study.add("a", "b").printed("--scores", path) == study.printed("--scores", path)
    first = path.read_text()
    study.stops("--scores", path, "--metrics", "psnr", saying=[path, "--overwrite"])
    assert path.read_text() == first
    study.printed("--scores", path, "--metrics", "psnr", "--overwrite")
    assert "ssim" not in path.read_text()


@pytest.mark.parametrize(("flag", "target"), [("--scores", "work/thesis.csv"), ("--report", "work")])
def test_other_work_stops_the_run_before_it_starts(study, truths_read, flag, target):
    thesis = study.root / "work/thesis.csv"
    thesis.parent.mkdir()
    thesis.write_text("mine")
    study.add("a").stops(flag, study.root / target, saying=[study.root / target, "other work", "--overwrite"])
    assert (thesis.read_text(), truths_read) == ("mine", [])


@pytest.mark.parametrize(
    ("flag", "target"),
    [
        *(("--scores", path) for path in ("out/s0-thin.png", "set/samples.csv", "set/dataset.json", "out")),
        *(("--report", path) for path in ("out", "out/report", "set", "set/test/truth", ".")),
    ],
)
def test_inputs_are_never_overwritten(study, flag, target):
    def contents():
        return {path: path.read_bytes() for path in study.root.rglob("*") if path.is_file()}

    study.dataset(sources=1)
    before = contents()
    study.stops(flag, study.root / target, "--overwrite", saying=[study.root / target])
    assert contents() == before


def test_a_report_of_other_outputs_is_replaced_only_on_request(study):
    flags = "--report", study.root / "report"
    study.add("a", "b").printed(*flags)
    (study.truth / "b.png").unlink()
    study.stops(*flags, saying=["--overwrite"])
    study.printed(*flags, "--overwrite")
    assert not list((study.root / "report/pictures").glob("1/*"))


@pytest.mark.parametrize(
    ("flags", "nearest"),
    [
        (("--metrics", "pnsr"), "psnr"),
        (("--metrics", "ssim:matlb"), "matlab"),
        (("--metrics", "scielab:0"), "scielab"),
        (("--format", "latx"), "latex"),
        (("--by", "groups"), "group"),
        (("--device", "gpu"), "cuda"),
        (("--jobs", "0"), "at least 1"),
        (("--output-names", "out"), "{name}"),
    ],
)
def test_an_unknown_setting_stops_and_names_the_nearest(study, flags, nearest):
    study.add("a").stops(*flags, saying=[nearest])


def test_an_unfinished_data_set_is_not_scored(study):
    study.dataset()
    (study.truth / ".lacunar").mkdir()
    (study.truth / ".lacunar/run.json").write_text('{"makes": ["dataset.json"]}')
    (study.truth / "dataset.json").unlink()
    study.stops(saying=["unfinished"])
