"""`render`: its pictures, its figures and its refusals."""
import numpy
import pytest
from matplotlib.image import imread


def render(varbench, *arguments, folder="out"):
    """The figures of each estimator, by id."""
    varbench("render", "cornell-box", "-o", folder, *arguments)
    return {entry["id"]: entry for entry in varbench.read(f"{folder}/figures.json")["estimators"]}


def linear_light(path):
    shown = imread(path)
    return numpy.where(shown <= 0.04045, shown / 12.92, ((shown + 0.055) / 1.055) ** 2.4)


def test_the_classic_comparison(varbench):
    figures = render(varbench, "--size", 64)
    folder = varbench.folder / "out"
    cosine, light, average, one_sample, mis = figures.values()
    for unbiased in [cosine, one_sample, mis]:
        assert not unbiased["expected_bias"] and abs(unbiased["bias"]) < 4 * unbiased["bias_standard_error"]
    assert light["expected_bias"] and average["expected_bias"]
    assert light["bias"] < -20 * light["bias_standard_error"]
    # Half of the average is light sampling, and its other half is unbiased.
    assert average["bias"] == pytest.approx(light["bias"] / 2, abs=4 * average["bias_standard_error"])
    assert mis["rmse"] < one_sample["rmse"] < cosine["rmse"] / 4

    exact = linear_light(folder / "exact.png")
    assert exact.shape == (64, 64, 3)
    assert exact[32, 6].argmax() == 0 and exact[32, 57].argmax() == 1 and exact[9, 32].min() == 1
    # The files hold the pixels that the figures describe. Those leave out the lamp and the frame.
    inside = (exact.max(axis=2) > 0) & (exact.min(axis=2) < 1)
    for entry in [light, mis]:
        errors = (linear_light(folder / entry["picture"]) - exact)[inside]
        assert numpy.sqrt(numpy.mean(errors ** 2)) == pytest.approx(entry["rmse"], rel=0.02)
    red, _, blue = imread(folder / light["error_map"]).mean(axis=(0, 1))
    assert blue > red + 0.2
    height, width, _ = imread(folder / "comparison.png").shape
    assert width > 6 * 256 and height > 2 * 256


def test_any_estimator_and_sampler_give_the_same_pixels_on_any_threads(varbench):
    label = "../$x^ <b>"
    arguments = ["--size", 16, "--sampler", "sobol", "--estimator", "mis(heuristic=power)",
                 "--estimator", f'{{"use": "vegas", "label": "{label}"}}']
    figures = render(varbench, *arguments, "--threads", 1, folder="one")
    assert figures == render(varbench, *arguments, "--threads", 3, folder="three")
    assert list(figures) == ["mis(heuristic=power)", "vegas"]
    assert (figures["vegas"]["label"], figures["vegas"]["picture"]) == (label, "2-x-b.png")
    for name in ["2-x-b.png", "comparison.png"]:
        one, three = ((varbench.folder / folder / name).read_bytes() for folder in ["one", "three"])
        assert one == three


@pytest.mark.parametrize("arguments, message", [
    (["cornel-box"], "did you mean 'cornell-box'?"),
    (["cornell-box", "--size", 0], "--size is '0'"),
    (["cornell-box", "--estimator", "mis(heuristic=powr)"], "did you mean 'power'?"),
    (["cornell-box", "--estimator", "splitting"], "cannot draw these pixels"),
    (["cornell-box", "--samples", 1], "cannot draw these pixels"),
    (["cornell-box", "--sampler", "sobel"], "did you mean 'sobol'?"),
])
def test_bad_input_is_refused_before_anything_is_written(varbench, arguments, message):
    assert message in varbench.refuses("render", *arguments, "-o", "out")
    assert not (varbench.folder / "out").exists()
