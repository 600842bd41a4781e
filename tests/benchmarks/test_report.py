import io
import re
import shutil

import numpy as np
import pytest
from PIL import Image

from lacunar.benchmarks import Cell, Column, Figure, Row, Table, read_scores, score, write_report
from lacunar.core.parallel import Workers

OFFLINE = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
OFFLINE += ["--disable-component-update", "--disable-sync"]


def test_the_folder_holds_the_pictures_tables_and_scores(study):
    report = study.root / "report"
    records = study.add("a", "b").records("--mask", study.mask, "--report", report)
    assert read_scores(report / "every-score.csv") == records
    assert (report / "tables.tex").read_text() == study.run("--mask", study.mask, "--format", "latex").stdout
    truth, output, hole = study.pixels(1)
    assert np.array_equal(Image.open(report / "pictures/1/truth.png"), truth)
    assert np.array_equal(Image.open(report / "pictures/1/0.png"), output)
    assert np.array_equal(np.array(Image.open(report / "pictures/1/hole.png").convert("RGBA"))[..., 3] > 0, hole)
    errors = np.array(Image.open(report / "pictures/1/0-error.png"))
    assert errors[hole].mean() > 2 * errors[~hole].mean()
    assert not re.search(r"https?:|//\w+\.\w+/", (report / "index.html").read_text())


def test_large_and_deep_pictures_get_a_jpeg_and_a_thumbnail(study):
    for folder in (study.truth, study.out):
        study.save(folder / "a.tif", np.full((300, 5000), 128 * 257, np.uint16))
    study.printed("--report", study.root / "report", "--metrics", "psnr")
    with Image.open(study.root / "report/pictures/0/truth.jpg") as picture:
        assert (picture.size, picture.getpixel((9, 9))) == ((4096, 246), (128, 128, 128))
    assert (study.root / "report/pictures/0/0-small.jpg").exists()


def test_any_tables_and_figures_make_a_report(study):
    table = Table(
        "<Table 2>", ["Work"], [Column("FID")], [Row(["MAT"], [Cell(absent="Needs weights.", published="9")])]
    )
    figure = Figure(study.save(study.root / "figure.png", study.pixels()[0]), "Stages & more")
    page = write_report(study.root / "report", tables=[table], figures=[figure], title="Dunhuang").read_text()
    assert all(text in page for text in ("&lt;Table 2&gt;", "(a) Needs weights.", "published 9", "Stages &amp; more"))
    assert "<script" not in page
    assert (study.root / "report/figures/1.png").read_bytes() == figure.path.read_bytes()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.fail("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def open_report(browser, study):
    """Opens a report, moved from where it was written; any script error or stray request fails the test."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 900}), []
    page.requested = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("requestfailed", lambda request: faults.append(request.url))
    page.on("request", lambda request: page.requested.append(request.url))
    moved = study.root / "moved"

    def open_scores(outputs=None, **options):
        scores = score(study.truth, outputs or study.out, workers=Workers(1), **options)
        write_report(study.root / "report", scores, workers=Workers(1)).parent.rename(moved)
        page.goto((moved / "index.html").as_uri())
        return page, scores

    yield open_scores
    page.close()
    assert faults == []
    assert all(url.startswith(moved.as_uri()) for url in page.requested)


def canvas_pixels(page):
    page.wait_for_function("[...view.pictures.values()].every((picture) => picture.complete)")
    return np.array(Image.open(io.BytesIO(page.locator("#view").screenshot())).convert("RGB"))


def colour_at(page, row, column):
    """What the viewer shows at the centre of a pixel of the image."""
    pixels, (x, y, scale) = canvas_pixels(page), page.evaluate("[view.x, view.y, view.scale]")
    return tuple(pixels[round(y + (row + 0.5) * scale), round(x + (column + 0.5) * scale)])


@pytest.mark.browser
def test_the_viewer_compares_zooms_and_shows_outline_and_errors(study, open_report):
    study.dataset()
    page, _ = open_report()
    truth, output, _ = study.pixels(3)
    page.select_option("#images", label="s1-wide")
    assert (colour_at(page, 12, 12), colour_at(page, 12, 28)) == (tuple(truth[12, 12]), tuple(output[12, 28]))
    page.select_option("#left", label="unrestored")
    assert colour_at(page, 12, 12) == (255, 255, 255)

    box = page.locator("#view").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 200)
    page.mouse.down()
    page.mouse.move(box["x"] + 20, box["y"] + 200)
    page.mouse.up()
    assert colour_at(page, 12, 12) == tuple(output[12, 12])

    def outline_pixels():
        return (canvas_pixels(page) == (0, 150, 255)).all(axis=2).sum()

    assert outline_pixels() == 0
    page.check("#outline")
    assert outline_pixels() > 200
    page.check("#error")
    errors = np.array(Image.open(study.root / "moved/pictures/3/1-error.png"))
    assert colour_at(page, 12, 28) == tuple(errors[12, 28]) != tuple(errors[35, 40])
    assert page.is_visible("#error-scale")
    page.uncheck("#error")

    fitted = page.evaluate("view.scale")
    page.click("#zoom-in")
    assert page.evaluate("view.scale") == pytest.approx(1.5 * fitted)
    assert colour_at(page, 20, 24) == tuple(output[20, 24])
    page.locator("#view").hover()
    page.mouse.wheel(0, 400)
    page.wait_for_function(f"view.scale < {fitted}")
    page.click("#fit")
    assert page.evaluate("view.scale") == fitted


@pytest.mark.browser
def test_cases_and_dots_lead_to_their_image(study, open_report):
    shutil.copy(study.add(*"abcdefghijkl").truth / "c.png", study.out)
    page, scores = open_report(mask=study.mask)
    assert page.inner_text("#best .card span") == "c · psnr ↑ ∞"
    page.select_option("#case-measure", label="ciede2000, hole ↓")
    values = scores.values("out", "ciede2000", "hole")
    worst = max(values, key=values.get)
    page.click("#worst .card")
    assert page.inner_text("#caption b") == worst
    assert f"{values[worst]:.3f}" in page.inner_text("#image-scores")
    page.select_option("#order", "score")
    assert page.inner_text("#images option").startswith(worst)

    assert page.locator("#plot-grid canvas").count() == 8
    dot = page.evaluate("plots[0].dots.find((dot) => dot.index === 4)")
    assert (dot["x"], dot["y"]) == pytest.approx((100 * scores.coverage["e"], scores.values("out", "psnr")["e"]))
    page.locator("#plot-grid canvas").first.click(position={"x": dot["left"], "y": dot["top"]})
    assert page.inner_text("#caption b") == "e"


@pytest.mark.browser
def test_names_stay_text(study, open_report, awkward_names):
    method = "</script><img src=x>"
    study.add(*awkward_names)
    page, _ = open_report({method: study.out})
    assert sorted(page.locator("#images option").all_text_contents()) == sorted(awkward_names)
    assert page.inner_text("#tables tbody th") == page.inner_text("#image-scores tbody th") == method
    page.fill("#search", "ქარ")
    assert page.locator("#images option").all_text_contents() == ["ქართული"]


@pytest.mark.browser
def test_a_thousand_images_load_only_the_few_on_view(study, open_report):
    study.add(*map(str, range(1000)))
    page, _ = open_report(mask=study.mask)
    page.select_option("#images", label="999")
    assert colour_at(page, 12, 28) == tuple(study.pixels(999)[1][12, 28])
    assert len(page.requested) < 40
    assert page.evaluate("document.querySelectorAll('*').length") < 1500
