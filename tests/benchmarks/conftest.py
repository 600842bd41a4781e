import cv2
import numpy as np
import pytest
from PIL import Image

from lacunar.benchmarks import read_scores
from lacunar.core.dataset import Row, finish_dataset, write_sample


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LACUNAR_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


class Study:
    """Folders of truths, outputs and masks, and the command run on them."""

    def __init__(self, root, lacunar):
        self.root, self.lacunar = root, lacunar
        self.truth, self.out, self.mask = root / "truth", root / "out", root / "mask"

    @staticmethod
    def pixels(seed=0, shape=(40, 48)):
        """A truth, an output that differs from it only in the hole, and the hole."""
        rng = np.random.default_rng(seed)
        truth = cv2.resize(rng.integers(30, 220, (5, 6, 3), np.uint8), shape[::-1])
        hole = np.zeros(shape, bool)
        hole[8 : 18 + seed % 12, 10:30] = True
        noise = rng.integers(-5 - seed % 20, 6 + seed % 20, truth.shape)
        return truth, (truth + noise * hole[..., None]).astype(np.uint8), hole

    @staticmethod
    def save(path, pixels, **options):
        path.parent.mkdir(parents=True, exist_ok=True)
        (Image.fromarray(pixels) if isinstance(pixels, np.ndarray) else pixels).save(path, **options)
        return path

    def add(self, *names, out="{}.png", mask="{}.png", shape=(40, 48)):
        for seed, name in enumerate(names):
            truth, output, hole = self.pixels(seed, shape)
            self.save(self.truth / f"{name}.png", truth)
            self.save(self.out / out.format(name), output)
            self.save(self.mask / mask.format(name), hole.astype(np.uint8) * 255)
        return self

    def dataset(self, sources=4, groups=("thin", "wide")):
        """A mural data set, with its outputs in `out`."""
        rows = []
        for seed, (source, group) in enumerate((f"s{s}", g) for s in range(sources) for g in groups):
            truth, output, hole = self.pixels(seed)
            name, damaged = f"{source}-{group}", np.where(hole[..., None], 255, truth).astype(np.uint8)
            write_sample(self.root / "set", "test", name, image=damaged, mask=hole, truth=truth)
            self.save(self.out / f"{name}.png", output)
            rows.append(Row(name, "test", group, source, hole.mean()))
        finish_dataset(self.root / "set", rows, kind="murals", seed=0)
        self.truth = self.root / "set"
        return self

    def run(self, *flags):
        return self.lacunar("score", self.truth, self.out, "--jobs", 1, *flags)

    def printed(self, *flags):
        """Standard output, on one line."""
        run = self.run(*flags)
        assert run.exit_code == 0, run.stderr
        return " ".join(run.stdout.split())

    def records(self, *flags):
        self.printed("--scores", self.root / "scores.csv", "--overwrite", *flags)
        return read_scores(self.root / "scores.csv")

    def values(self, *flags, region="image"):
        return {(r.image, r.metric): r.value for r in self.records(*flags) if (r.method, r.region) == ("out", region)}

    def stops(self, *flags, saying):
        run = self.run(*flags)
        assert (run.exit_code, run.stdout) == (2, "")
        assert run.stderr.count("Error:") == 1
        for words in saying:
            assert str(words) in run.stderr
        return run.stderr


@pytest.fixture
def study(tmp_path, lacunar):
    return Study(tmp_path, lacunar)


@pytest.fixture
def awkward_names():
    return ["<b>a&amp;", "50%_of|it", "=1+1", "café", "ქართული", "敦煌", "[x]*{y}#$^~\\", 'a,"b"', "--x", "Łódź ą"]
