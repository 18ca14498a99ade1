"""Images: `analyze IMAGE...`, the gate on them, and the path tracer of examples/."""
import json
import shutil
import struct

import jsonschema
import numpy as np
import pytest

HEIGHT, WIDTH, NOISE = 48, 80, 0.1
TRUTH = 1 + np.linspace(0, 1, HEIGHT * WIDTH * 3).reshape(HEIGHT, WIDTH, 3)


def renders(varbench, name, seed, mean=TRUTH, noise=NOISE, count=32):
    random = np.random.default_rng(seed)
    names = [f"{name}-{number}.npy" for number in range(count)]
    for file in names:
        np.save(varbench.folder / file, (mean + noise * random.standard_normal(mean.shape)).astype("f4"))
    return names


def analyze(varbench, files, *options, output="report.json", status=0):
    varbench("analyze", *files, "--samples", 16, "-o", output, *options, status=status)
    return varbench.read(output)["cells"][0]


def with_patch():
    """5% less green in one of the 8 x 8 tiles."""
    image = TRUTH.copy()
    image[6:12, 50:60, 1] *= 0.95
    return image


@pytest.mark.parametrize("count", [32, 9])
def test_the_statistics_are_those_of_a_pixel(varbench, root, count):
    files = renders(varbench, "a", 1, count=count)
    cell = analyze(varbench, files)
    schema = json.loads((root / "reports/report.schema.json").read_text())
    jsonschema.validate(varbench.read("report.json"), schema)
    size = cell["measurements"][0]
    assert (cell["verdict"], size["replicates"]) == ("no-reference", count)
    assert size["variance"]["value"] == pytest.approx(NOISE**2, rel=0.03)
    stack = np.array([np.load(varbench.folder / file) for file in files], dtype=float)
    assert size["mean"] == pytest.approx(stack.mean()) == pytest.approx(cell["error_scale"])
    # The last of the 3 x 3 overlapping halves comes after the whole picture and eight others.
    corner, blue = stack[:, 24:, 40:, 2].mean(axis=(1, 2)), size["image"]["values"][2]
    assert (blue["mean"][9], blue["deviation"][9]) == pytest.approx((corner.mean(), corner.std(ddof=1)))
    assert size["image"]["thumbnail"]["mean"] == pytest.approx(stack.mean(axis=0).ravel(), rel=0.006)


def test_the_gate_says_where_in_which_channel_and_by_how_much(varbench):
    analyze(varbench, renders(varbench, "a", 1))
    varbench("check", "baseline.json", "report.json", "--update")
    assert "thumbnail\":null" in (varbench.folder / "baseline.json").read_text()

    def check(seed, status, **change):
        analyze(varbench, renders(varbench, "b", seed, **change))
        return varbench("check", "baseline.json", "report.json", "--strict", status=status).stdout

    check(2, 0)
    assert "in channel G at x 50 to 59, y 6 to 11" in check(3, 1, mean=with_patch())
    assert "the noise rose by +" in check(4, 1, noise=1.1 * NOISE)
    assert "Improvements" in check(5, 0, noise=NOISE / 2)
    assert "80 x 48 pixels of 3 channels to 80 x 40" in check(6, 1, mean=TRUTH[:40])
    assert "could be judged in the baseline" in check(7, 1, noise=0)


def test_a_reference_may_have_noise_of_its_own(varbench):
    # It is no better than four renders, and so much worse than the mean of the 32.
    reference = ["--reference", renders(varbench, "reference", 9, noise=NOISE / 2, count=1)[0]]
    cell = analyze(varbench, renders(varbench, "a", 1), *reference)
    assert cell["verdict"] == "no-bias-found"
    assert cell["measurements"][0]["rmse"]["value"] == pytest.approx(NOISE * 1.25**0.5, rel=0.02)
    cell = analyze(varbench, renders(varbench, "b", 2, with_patch()), *reference, status=1)
    assert cell["verdict"] == "biased" and "G" in {tile["channel"] for tile in cell["differences"]}
    furnace = renders(varbench, "c", 3, np.ones_like(TRUTH))
    assert analyze(varbench, furnace, "--exact", 1)["verdict"] == "no-bias-found"
    assert analyze(varbench, furnace, "--exact", 1.01, status=1)["verdict"] == "biased"


def test_bad_renders_are_named(varbench):
    files = renders(varbench, "a", 1, count=6)
    assert "--samples" in varbench.refuses("analyze", *files)
    assert "twice" in varbench.refuses("analyze", *files, files[0], "--samples", 1)
    assert "among the renders" in varbench.refuses("analyze", *files, "--reference", files[0], "--samples", 1)
    assert "not linear" in varbench.refuses("analyze", varbench.write("a.png", b"\x89PNG\r\n\x1a\n"))
    np.save(varbench.folder / files[3], TRUTH[1:])
    assert "80 x 47 pixels of 3 channels in 'a-3.npy'" in varbench.refuses("analyze", *files, "--samples", 1)
    spoilt = TRUTH.copy()
    spoilt[7, 70, 2] = np.nan
    np.save(varbench.folder / files[3], spoilt)
    warning = analyze(varbench, files, status=1)["warnings"][0]
    assert warning["message"] == "channel B at x 70, y 7 from the top left is NaN in 'a-3.npy'"


def exr(channels, corner=(0, 0), compression=3):
    """An OpenEXR file of floats, of one block of up to 16 rows. A block may always be stored unpacked."""
    names = sorted(channels)
    height, width = channels[names[0]].shape
    window = struct.pack("<4i", *corner, corner[0] + width - 1, corner[1] + height - 1)
    listed = b"".join(name.encode() + struct.pack("<x4i", 2, 0, 1, 1) for name in names) + b"\0"
    attributes = [("channels", "chlist", listed), ("compression", "compression", bytes([compression])),
                  ("dataWindow", "box2i", window), ("displayWindow", "box2i", window)]
    header = b"\x76\x2f\x31\x01\2\0\0\0" + b"".join(
        f"{name}\0{kind}\0".encode() + struct.pack("<i", len(value)) + value
        for name, kind, value in attributes) + b"\0"
    rows = np.stack([channels[name] for name in names], axis=1).astype("<f4").tobytes()
    return header + struct.pack("<Qii", len(header) + 8, corner[1], len(rows)) + rows


def exr_renders(varbench, name, seed, means, **options):
    random = np.random.default_rng(seed)
    return [varbench.write(f"{name}-{number}.exr", exr({channel: random.normal(mean, 0.01, (8, 12))
                                                        for channel, mean in means.items()}, **options))
            for number in range(32)]


@pytest.mark.parametrize("names, changed, label", [
    ("X Y Z", "X", "X"), ("Y RY BY", "RY", "R"), ("r g b", "r", "R"),
    ("Y albedo.R albedo.G albedo.B", "Y", "")])
def test_the_gate_sees_a_change_in_any_colour_channel(varbench, names, changed, label):
    means = dict.fromkeys(names.split(), 0.5)
    read = [name for name in means if "albedo" not in name]
    files = exr_renders(varbench, "a", 1, means)
    assert f": {', '.join(read)}\n" in varbench("analyze", *files, "--samples", 16).stderr
    [size] = varbench.read("renders.report.json")["cells"][0]["measurements"]
    assert size["image"]["channel_names"] == read
    varbench("check", "base.json", "renders.report.json", "--update")
    analyze(varbench, exr_renders(varbench, "b", 2, {**means, changed: 0.6}))
    said = varbench("check", "base.json", "report.json", status=1).stdout
    assert "the value changed by +" in said and (not label or f"in channel {label}" in said)


def test_a_layer_is_chosen_for_renders_programs_and_their_reference(varbench):
    means = {"a.Combined.Y": 1, "b.Combined.Y": 2}
    files = exr_renders(varbench, "r", 1, means)
    assert "'a.Combined', 'b.Combined'" in varbench.refuses("analyze", *files, "--samples", 1)
    flat = np.ones((8, 12))
    for truth in ({name: mean * flat for name, mean in means.items()}, {"Y": 2 * flat}):
        varbench.write("truth.exr", exr(truth))
        cell = analyze(varbench, files, "--layer", "b", "--reference", "truth.exr")
        assert (cell["verdict"], cell["exact"]) == ("no-bias-found", 2)
    program = {"name": "p", "command": ["cp", "r-0.exr", "{output}"], "layer": "b", "exact": "truth.exr"}
    [cell] = varbench.report({"programs": [{**program, "replicates": 1}]})["cells"]
    assert cell["measurements"][0]["mean"] == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize("names, corner, words", [
    ("RGB", (4, 0), "from x 4, y 0"), ("XYZ", (0, 0), "X, Y, Z")])
def test_pictures_that_do_not_line_up_are_never_compared(varbench, names, corner, words):
    usual = exr_renders(varbench, "a", 1, dict.fromkeys("RGB", 1))
    other = exr_renders(varbench, "b", 2, dict.fromkeys(names, 1), corner=corner)
    assert words in varbench.refuses("analyze", *usual, other[0], "--samples", 1)
    assert words in varbench.refuses("analyze", *usual, "--reference", other[0], "--samples", 1)
    analyze(varbench, usual)
    varbench("check", "base.json", "report.json", "--update")
    analyze(varbench, other)
    assert words in varbench("check", "base.json", "report.json", status=1).stdout
    programs = [{"name": name, "integrand": "i", "replicates": 4,
                 "command": ["sh", "-c", f"cp {name}-$(({{seed}} % 32)).exr {{output}}"]} for name in "ab"]
    assert words in varbench.report({"programs": programs}, status=1)["cells"][1]["warnings"][0]["message"]


def test_lossy_compression_is_told(varbench):
    files = exr_renders(varbench, "a", 1, dict.fromkeys("RGB", 1), compression=8)
    [warning] = analyze(varbench, files)["warnings"]
    assert warning["code"] == "lossy-compression" and "DWA" in warning["message"]
    program = {"name": "p", "command": ["sh", "-c", "cp a-$(({seed} % 32)).exr {output}"]}
    varbench("check", "base.json", "--update", "--suite", varbench.write("s.json", {"programs": [program]}))
    said = varbench("check", "base.json").stderr
    assert "lossy-compression" in said and "Channels read in p/p/own-points: R, G, B" in said


def test_the_example_renderer_passes_its_gate_until_it_changes(varbench, root):
    shutil.copytree(root / "examples/path-tracer", varbench.folder, dirs_exist_ok=True)
    shutil.copy(varbench.path.parent / "example-path-tracer", varbench.folder / "path-tracer")
    varbench("check", "baseline.json", "--seed", 2)
    suite = varbench.read("suite.json")
    suite["programs"][0]["command"].append("--darker-ball")
    varbench.write("suite.json", suite)
    failed = varbench("check", "baseline.json", "--filter", "box/path/*", status=1)
    assert "the value changed by -" in failed.stdout
