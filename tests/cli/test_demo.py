from lacunar import benchmarks
from lacunar.core.images import read_image


def test_the_demo_runs_the_main_job_and_the_bundled_restorer_wins(lacunar, tmp_path):
    run = lacunar("demo", tmp_path, "--jobs", 1)
    assert run.exit_code == 0 and "undertext" in run.stdout and "--mask auto" in run.stdout
    assert read_image(tmp_path / "side-by-side.png").std() > 20
    scores = benchmarks.score(tmp_path / "pages", [tmp_path / "biharmonic", tmp_path / "undertext"], metrics="psnr")
    unrestored, smooth, ours = (scores.mean(name, "psnr", "hole") for name in ("unrestored", "biharmonic", "undertext"))
    assert unrestored < smooth < ours - 2
