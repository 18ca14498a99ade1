"""The lessons of docs/textbook.md, each on the cells of the built-in suite that the page points to."""
import pytest

from tools.tests.conftest import Varbench

N = 1024


class Textbook:
    """Cells by id, whose sampler may be left out if it is `independent`. Statistics are those at N."""

    def __init__(self, report):
        self.cells = {cell["id"].removesuffix("/independent"): cell for cell in report["cells"]}

    def at(self, name):
        return self.cells[name]["measurements"][-1]

    def variance(self, name):
        return self.at(name)["variance"]["value"]

    def predicted(self, name):
        return self.at(name)["predicted_variance"]

    def rises(self, *names):
        """Whether the measured variances rise in this order, with no overlap of their intervals."""
        intervals = [self.at(name)["variance"] for name in names]
        return all(lower["high"] < higher["low"] for lower, higher in zip(intervals, intervals[1:]))

    def has_variance(self, name, expected):
        # Near-normal replicates leave a variance with a relative error of sqrt(2 / R); this allows four.
        noise = 4 * (2 / self.at(name)["replicates"])**0.5
        return (self.predicted(name) == pytest.approx(expected, rel=1e-6)
                and self.variance(name) == pytest.approx(expected, rel=noise))


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    return Textbook(Varbench(tmp_path_factory.mktemp("textbook")).report("textbook", "--samples", f"64,{N}"))


def test_the_error_falls_as_the_root_of_n_whatever_the_density(book):
    for estimator in ("plain", "importance(technique=good)", "importance(technique=bad)"):
        assert book.cells[f"narrow-gaussian/{estimator}"]["rate"]["value"] == pytest.approx(-0.5, abs=0.05)


def test_a_density_in_proportion_to_f_has_no_variance_if_f_has_one_sign(book):
    assert book.at("monomial(power=2)/importance(technique=quadratic)")["rmse"]["high"] < 1e-15
    assert book.at("sign-changing/importance(technique=magnitude)")["rmse"]["low"] > 1e-3


def test_a_bad_density_is_worse_than_none(book):
    assert book.rises(*(f"narrow-gaussian/{estimator}" for estimator in (
        "importance(technique=good)", "plain", "importance(technique=bad)")))


@pytest.mark.parametrize("strata", [2, 4, 16])
def test_stratifying_removes_the_variance_between_the_strata(book, strata):
    # x^3 has the mean 1/4 and the variance 1/7 - 1/16.
    means = [((i + 1)**4 - i**4) / (4 * strata**3) for i in range(strata)]
    between = sum((mean - 1 / 4)**2 for mean in means) / strata
    assert book.has_variance(f"monomial/stratified(strata=[{strata}])", (1 / 7 - 1 / 16 - between) / N)


def test_a_jittered_pixel_beats_random_samples(book):
    assert book.rises("disk/plain/jittered", "disk/plain")
    assert book.cells["disk/plain/jittered"]["rate"]["value"] == pytest.approx(-0.75, abs=0.1)


def test_compact_strata_beat_thin_ones(book):
    assert book.rises("disk/stratified(strata=[4,4])", "disk/stratified(strata=[16,1])", "disk/plain")


def test_a_full_grid_fades_with_the_dimension_and_padding_does_not(book):
    def gain(dimension, sampler):
        name = f"genz-gaussian(dimension={dimension},sharpness=1)/plain"
        return book.variance(name) / book.variance(f"{name}/{sampler}")

    assert gain(4, "jittered") > gain(8, "jittered") > gain(16, "jittered")
    assert gain(16, "jittered") < 2 and gain(16, "padded") > 10


def test_padding_is_best_when_axes_that_interact_share_a_group(book):
    assert book.rises("ishigami/plain/padded(groups=[[1,3]])", "ishigami/plain/padded(groups=[[1,2]])",
                      "ishigami/plain")


def test_averaging_keeps_the_worst_variance(book):
    alone = [book.predicted(f"two-lobes/importance(technique={name})") for name in ("first", "second")]
    assert book.has_variance("two-lobes/mis(heuristic=average)", sum(alone) / 2)
    assert book.rises("two-lobes/mis", "two-lobes/mis(heuristic=average)")


def test_averaging_is_biased_if_a_technique_misses_part_of_f(book):
    assert book.at("partial-support/mis(heuristic=average)")["mean"] == pytest.approx(0.75)
    assert [book.cells[f"partial-support/{name}"]["verdict"]
            for name in ("mis(heuristic=average)", "mis", "mis-one-sample")] == [
                "biased", "no-bias-found", "no-bias-found"]


def test_balance_obeys_veachs_bound_and_averaging_does_not(book):
    bound = (2 / N - 1 / N) * book.cells["two-lobes/mis"]["exact"]**2
    best = book.variance("two-lobes/mis-optimal")
    assert book.variance("two-lobes/mis") - best < bound
    assert book.variance("two-lobes/mis(heuristic=average)") - best > bound


@pytest.mark.parametrize("heuristic", ["power", "cutoff", "maximum", "average"])
def test_balance_is_best_in_the_one_sample_model(book, heuristic):
    name = "two-lobes/mis-one-sample"
    assert book.predicted(name) < book.predicted(f"{name}(heuristic={heuristic})")


@pytest.mark.parametrize("integrand, power_wins", [("three-lobes", False), ("single-scattering", True)])
def test_power_and_balance_each_win_somewhere(book, integrand, power_wins):
    power, balance = (book.predicted(f"{integrand}/mis(heuristic=power{beta})") for beta in ("", ",beta=1"))
    assert (power < balance) == power_wins


def test_mis_costs_a_little_and_compensation_wins_some_back(book):
    mis = "mis(techniques=[quadratic,uniform]"
    assert book.rises(*(f"monomial(power=2.5)/{estimator}" for estimator in (
        "importance(technique=quadratic)", f"{mis},compensate=quadratic,delta=0.5)", f"{mis})", "plain")))


def test_truncation_is_biased_where_roulette_is_not(book):
    assert book.cells["staged-product/truncate"]["verdict"] == "biased"
    assert book.cells["staged-product/roulette"]["verdict"] == "no-bias-found"


def test_roulette_adds_variance_and_less_as_c_nears_f(book):
    assert book.rises(*(f"staged-product/{name}" for name in ("plain", "roulette(c=0.25)", "roulette")))


# Tests are never timed, so the last two lessons count the costly rays instead.
def test_roulette_needs_fewer_shadow_rays_for_the_same_error(book):
    def rays(name):
        return book.variance(f"occluded-light/{name}") * book.at(f"occluded-light/{name}")["evaluations"]

    light = "importance(technique=light)"
    assert 1.5 * rays(f"roulette(q=adaptive,of={light})") < rays(light)


def test_splitting_needs_fewer_camera_rays_for_the_same_error(book):
    assert 4 * book.variance("pixel-light/splitting(m=8)") * N / 8 < book.variance("pixel-light/plain") * N
