import pytest

from lacunar.core import LacunarError
from lacunar.core.files import atomic
from lacunar.core.output import claim_output, require_disk


def run(folder, seed=0, **options):
    with claim_output(folder, {"seed": seed}, makes=["*.png"], **options):
        if not (folder / "a.png").exists():
            (folder / "a.png").write_text(f"seed {seed}")


def test_the_same_run_resumes_and_another_is_refused_by_name(tmp_path):
    run(tmp_path)
    (tmp_path / "a.png").write_text("kept")
    (tmp_path / ".part-1234.png").write_text("half")
    run(tmp_path)
    assert not (tmp_path / ".part-1234.png").exists()
    with pytest.raises(LacunarError, match="seed was 0, now 1"):
        run(tmp_path, seed=1)
    assert (tmp_path / "a.png").read_text() == "kept"


def test_other_work_is_refused_and_left_untouched(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(LacunarError, match="other work"):
        run(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_overwrite_removes_only_what_runs_make(tmp_path):
    run(tmp_path)
    (tmp_path / "thesis.txt").write_text("mine")
    run(tmp_path, seed=1, overwrite=True)
    assert (tmp_path / "a.png").read_text() == "seed 1"
    assert (tmp_path / "thesis.txt").read_text() == "mine"


@pytest.mark.parametrize("out", [".", "in", "in/below"])
def test_inputs_are_never_overwritten(tmp_path, out):
    (tmp_path / "in").mkdir()
    with pytest.raises(LacunarError, match="overlaps the input"):
        run(tmp_path / out, overwrite=True, inputs=[tmp_path / "in"])


def test_two_runs_cannot_write_one_folder(tmp_path):
    with claim_output(tmp_path, {"seed": 0}, makes=[]), pytest.raises(LacunarError, match="Another run"):
        run(tmp_path)
    run(tmp_path)


def test_a_run_that_wrote_nothing_binds_nobody(tmp_path):
    with claim_output(tmp_path, {"seed": 5}, makes=["*.png"]):
        pass
    run(tmp_path, seed=1)
    assert (tmp_path / "a.png").read_text() == "seed 1"


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic(tmp_path / "a") as partial:
        partial.write_text("ne")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_too_little_disk_stops(tmp_path):
    require_disk(tmp_path / "new", 1000)
    with pytest.raises(LacunarError, match="is free"):
        require_disk(tmp_path / "new", 1e18)
