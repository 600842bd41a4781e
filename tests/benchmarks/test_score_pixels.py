"""The score command on the image files that users bring."""

import struct
import zlib

import cv2
import numpy as np
import pytest
import pyvips
import tifffile
from PIL import Image, ImageCms
from skimage.color import deltaE_ciede2000, xyz2lab
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

# Linear Display P3 to XYZ, from its primaries and the D65 white.
P3_TO_XYZ = np.array([[0.486571, 0.265668, 0.198217], [0.228975, 0.691739, 0.079287], [0, 0.045113, 1.043944]])
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.fixture(scope="module")
def p3():
    image = pyvips.Image.new_from_array(np.zeros((2, 2, 3), np.uint8), interpretation="srgb")
    return image.icc_transform("p3", input_profile="srgb").get("icc-profile-data")


def replace_output(study, suffix):
    (study.out / "a.png").unlink()
    return study.out / f"a.{suffix}"


def exif(orientation):
    tags = Image.Exif()
    tags[0x0112] = orientation
    return tags


@pytest.mark.parametrize(
    ("suffix", "mode", "options"),
    [
        ("jpg", "RGB", {}),
        ("tif", "RGB", {"compression": "tiff_lzw"}),
        ("tif", "RGB", {"compression": "tiff_adobe_deflate"}),
        ("webp", "RGB", {"lossless": True}),
        ("webp", "RGB", {}),
        ("bmp", "RGB", {}),
        ("jp2", "RGB", {}),
        *((suffix, mode, {}) for suffix in ("png", "tif", "bmp") for mode in ("P", "1", "L")),
        *((suffix, mode, {}) for suffix in ("png", "tif") for mode in ("RGBA", "LA")),
        ("jp2", "RGBA", {}),
        ("jp2", "LA", {}),
    ],
)
def test_every_format_scores_as_its_pixels_do_in_a_plain_png(study, suffix, mode, options):
    path = replace_output(study.add("a"), suffix)
    study.save(path, Image.fromarray(study.pixels()[1]).convert(mode), **options)
    values = study.values()
    with Image.open(path) as saved:
        plain = np.array(saved.convert("RGB"))
    path.unlink()
    study.save(study.out / "a.png", plain)
    assert values == study.values()


@pytest.mark.parametrize("options", [{"tile": (16, 16)}, {"planarconfig": "separate"}, {"byteorder": ">"}])
def test_tiled_and_other_tiffs(study, options):
    expected, output = study.add("a").values(), study.pixels()[1]
    output = output.transpose(2, 0, 1) if "planarconfig" in options else output
    tifffile.imwrite(replace_output(study, "tif"), output, photometric="rgb", **options)
    assert study.values() == expected


@pytest.mark.parametrize("suffix", ["png", "tif", "jp2"])
@pytest.mark.parametrize("channels", [(), (3,)])
def test_sixteen_bits_keep_their_precision_and_take_their_range_from_the_type(study, suffix, channels):
    images = np.random.default_rng(0).integers(0, 200, (2, 40, 48, *channels), np.uint16)
    for folder, image in zip((study.truth, study.out), images, strict=True):
        folder.mkdir()
        cv2.imwrite(folder / f"a.{suffix}", image, [cv2.IMWRITE_JPEG2000_COMPRESSION_X1000, 1000] * (suffix == "jp2"))
    assert study.values()["a", "psnr"] == pytest.approx(peak_signal_noise_ratio(*images, data_range=65535))


def test_noise_in_a_sixteen_bit_grey_tiff_is_not_similar(study):
    images = np.random.default_rng(0).integers(0, 65536, (2, 40, 48), np.uint16)
    for folder, image in zip((study.truth, study.out), images, strict=True):
        study.save(folder / "a.tif", image)
    expected = structural_similarity(*images, data_range=65535, gaussian_weights=True, use_sample_covariance=False)
    assert study.values()["a", "ssim"] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("deepen", [lambda v: v.astype(np.uint16) * 257, lambda v: (v / 255).astype(np.float32)])
def test_a_deeper_output_against_eight_bits(study, deepen):
    expected = study.add("a").values()
    tifffile.imwrite(replace_output(study, "tif"), deepen(study.pixels()[1]), photometric="rgb")
    assert study.values() == pytest.approx(expected, abs=1e-4)
    assert "No output is changed outside the hole" in study.printed("--mask", study.mask)


@pytest.mark.parametrize(("value", "cause"), [(1.5, "0-1"), (-0.1, "0-1"), (np.nan, "NaN")])
def test_floats_out_of_range_stop(study, value, cause):
    pixels = np.full((40, 48, 3), 0.5, np.float32)
    pixels[3, 3] = value
    tifffile.imwrite(replace_output(study.add("a"), "tif"), pixels, photometric="rgb")
    study.stops(saying=["a.tif", cause])


@pytest.mark.parametrize("folder", ["truth", "out"])
@pytest.mark.parametrize("mode", ["RGBA", "P", "RGB", "L"])
def test_transparent_pixels_stop(study, folder, mode):
    picture = Image.fromarray(study.add("a").pixels()[0]).convert(mode)
    if mode == "RGBA":
        picture.putpixel((0, 0), (1, 2, 3, 254))
    else:
        picture.info["transparency"] = picture.getpixel((0, 0))
    study.stops(saying=[study.save(study.root / folder / "a.png", picture), "transparent"])


def test_grey_against_equal_channels_is_grey_against_grey(study):
    truth, output = (image[..., 0] for image in study.pixels()[:2])
    study.save(study.truth / "a.png", truth)
    study.save(study.out / "a.png", output)
    expected = study.values()
    study.save(study.out / "a.png", np.dstack([output] * 3))
    assert study.values() == expected


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, 3)])
@pytest.mark.parametrize("shape", [(40, 48), (40, 40)])
def test_exif_rotation_is_applied_and_a_maker_who_ignored_it_is_caught(study, suffix, orientation, turns, shape):
    expected = study.add("a", shape=shape).values("--mask", study.mask, region="hole")
    truth, output, hole = study.pixels(shape=shape)
    (study.truth / "a.png").unlink()
    study.save(study.truth / f"a.{suffix}", np.rot90(truth, turns), exif=exif(orientation))
    assert study.values("--mask", study.mask, region="hole") == expected
    study.save(study.out / "a.png", np.rot90(output, turns), exif=exif(orientation))
    assert study.values("--mask", study.mask, region="hole") == expected
    for pixels, options in ((np.rot90(output, turns), {}), (output, {"exif": exif(orientation)})):
        study.stops(saying=[study.save(study.out / "a.png", pixels, **options), "EXIF"])
    study.save(study.out / "a.png", output)
    unturned_mask = study.save(study.mask / "a.png", np.rot90(hole, turns))
    study.stops("--mask", study.mask, "--hole", "white", saying=[unturned_mask, "EXIF"])


def test_colour_differences_go_through_the_profile_unclipped(study, p3):
    images = np.zeros((2, 40, 48, 3), np.uint8)
    images[0], images[1] = (10, 250, 10), (70, 250, 40)  # both beyond sRGB
    for folder, image in zip((study.truth, study.out), images, strict=True):
        study.save(folder / "a.png", image)
    plain = study.values()
    study.save(study.truth / "a.png", images[0], icc_profile=p3)
    tagged = study.values()
    encoded = images / 255
    linear = np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    assert tagged["a", "ciede2000"] == pytest.approx(deltaE_ciede2000(*xyz2lab(linear @ P3_TO_XYZ.T)).mean(), abs=0.02)
    assert all(abs(tagged["a", metric] - plain["a", metric]) > 0.1 for metric in ("ciede2000", "scielab"))
    assert all(tagged["a", metric] == plain["a", metric] for metric in ("psnr", "ssim"))
    assert "1 untagged output(s) were read in the truth's ICC profile" in study.printed()
    study.save(study.out / "a.png", images[1], icc_profile=p3)
    assert study.values() == tagged
    assert "untagged" not in study.printed()


def test_an_srgb_profile_changes_nothing(study):
    expected = study.add("a").values()
    study.save(study.truth / "a.png", study.pixels()[0], icc_profile=SRGB)
    assert study.values() == expected
    assert "ICC" not in study.printed()


@pytest.mark.parametrize("truth_profile", [SRGB, None], ids=["sRGB", "untagged"])
def test_two_different_profiles_stop(study, p3, truth_profile):
    study.save(study.truth / "a.png", study.pixels()[0], icc_profile=truth_profile)
    study.stops(saying=[study.save(study.out / "a.png", study.pixels()[1], icc_profile=p3), "different ICC profiles"])


def test_a_damaged_profile_stops(study, p3):
    path = study.add("a").save(study.truth / "a.png", study.pixels()[0], icc_profile=p3[:150])
    study.stops(saying=[path, "ICC profile is damaged"])


@pytest.mark.parametrize(
    ("shape", "options", "cause"),
    [((40, 48, 6), {"planarconfig": "contig"}, "6 bands"), ((5, 40, 48), {}, "multi-page")],
)
def test_many_bands_or_pages_stop(study, shape, options, cause):
    path = replace_output(study.add("a"), "tif")
    tifffile.imwrite(path, np.zeros(shape, np.uint8), photometric="minisblack", **options)
    study.stops(saying=[path, cause])


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "webp", "bmp", "jp2"])
@pytest.mark.parametrize("share", [0, 0.05, 0.6, 0.95])
def test_truncated_files_stop(study, suffix, share):
    path = study.save(replace_output(study.add("a"), suffix), study.pixels()[1])
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    study.stops(saying=[path, "truncated" if share else "empty"])


@pytest.mark.parametrize("suffix", ["png", "jpg"])
def test_files_with_a_piece_lost_from_the_middle_are_all_reported(study, suffix):
    study.add("a", "b", "c", out=f"{{}}.{suffix}", shape=(200, 200))
    paths = [study.out / f"{name}.{suffix}" for name in "ac"]
    for path in paths:
        data = path.read_bytes()
        path.write_bytes(data[: len(data) // 2] + data[-12:])
    study.stops(saying=[*paths, "damaged"])


def test_a_jpeg_padded_by_its_camera_is_scored(study):
    expected = study.add("a", out="{}.jpg").values()
    data = (study.out / "a.jpg").read_bytes()
    (study.out / "a.jpg").write_bytes(data[:-2] + bytes(20) + data[-2:] + b"a maker's trailer")
    assert study.values() == expected


def test_a_huge_image_stops_by_its_header(study, monkeypatch):
    path = study.add("a").out / "a.png"
    data = bytearray(path.read_bytes())
    data[16:24] = struct.pack(">II", 30_000, 30_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)
    monkeypatch.setattr(cv2, "imdecode", pytest.fail)
    study.stops(saying=[path, "400 megapixels"])


@pytest.mark.smoke
def test_a_full_sixteen_bit_capture_is_ordinary(study):
    for folder, level in ((study.truth, 30_000), (study.out, 30_100)):
        folder.mkdir()
        tifffile.imwrite(folder / "a.tif", np.full((8160, 10880, 3), level, np.uint16), compression="zlib")
    assert study.values()["a", "psnr"] == pytest.approx(20 * np.log10(65535 / 100))


def test_an_image_smaller_than_a_metrics_window_stops(study):
    study.add("a").stops("--metrics", "ssim:edgeconnect", saying=["a.png", "51 pixels"])
