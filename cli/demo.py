"""`lacunar demo`."""

from shlex import quote

from .options import Jobs, Out, Overwrite, Seed


def demo(out: Out, seed: Seed = 0, jobs: Jobs = None, overwrite: Overwrite = False) -> None:
    """Make, restore and score a few palimpsest pages."""
    from ..benchmarks import render
    from ..benchmarks.demo import run_demo
    from ..core.parallel import Workers

    done = run_demo(out, seed=seed, workers=Workers(jobs), overwrite=overwrite)
    pages, restored, report = (quote(str(path)) for path in (done.dataset, out / "undertext", out / "report"))
    print(render(done.scores.tables()[:2]))  # without the paired tests, which four pages cannot carry
    print(
        f"\nLook at {done.picture}, then try:\n"
        f"  lacunar score {pages} {restored} --baselines --report {report}\n"
        "  lacunar synth palimpsest my-pages --preset sinai --preview\n"
        "  lacunar inpaint YOUR-FOLIO.tif restored --mask auto"
    )
