"""What users see of the estimators: refusals that give the rule, skips that give the reason, and verdicts."""
import pytest

SMALL = {"samples": 64, "replicates": 8, "samplers": "independent"}


@pytest.mark.parametrize("estimator, rule", [
    ({"use": "roulette", "q": 1}, "q is 1; give a probability of at least 0 and below 1"),
    ({"use": "roulette", "q": -0.1}, "at least 0 and below 1"),
    ({"use": "roulette", "q": "adaptive", "threshold": 0}, "above 0"),
    ({"use": "roulette", "of": "vegas"}, "vegas cannot be wrapped; give plain"),
    ({"use": "truncate", "threshold": -1}, "above 0"),
    ({"use": "splitting", "m": 0}, "from 1 to 1024"),
    ({"use": "splitting", "m": 2.5}, "whole number"),
    ({"use": "mis", "heuristic": "power", "beta": -1}, "beta is -1; give a number from 0 to 1000"),
    ({"use": "mis-one-sample", "heuristic": "cutoff", "cutoff": 1.5}, "from 0 to 1"),
    ({"use": "mis", "shares": [0, 0]}, "not all 0"),
    ({"use": "mis-optimal", "shares": [1, -1]}, "from 0 to"),
    ({"use": "mis", "techniques": ["tilted", "cauchy"], "shares": [1, 2, 3]}, "one for each technique"),
    ({"use": "mis", "techniques": ["tilted"], "compensate": "tilted"},
     "not every technique can be compensated"),
    ({"use": "mis", "techniques": ["tilted", "cauchy"], "shares": [1, 0], "compensate": "tilted"},
     "not every technique can be compensated"),
    ({"use": "mis", "compensate": "tilted", "delta": -1}, "at least 0"),
    ({"use": "stratified", "strata": 0}, "from 0 to 1"),
    ({"use": "stratified", "strata": [[0, 0.6, 0.5, 1]]}, "edges that rise"),
    ({"use": "stratified", "strata": [2000, 2000]}, "at most 1048576"),
    ({"use": "stratified", "allocation": [1, 0]}, "above 0"),
    ({"use": "stratified", "allocation": []}, "allocation"),
    ({"use": "stratified", "strata": 4, "allocation": [1, 2]}, "one for each of the 4 strata"),
    ({"use": "control-variate", "pilot": 1}, "above 0 and below 1"),
    ({"use": "resampled", "candidates": 0}, "from 1 to"),
    ({"use": "vegas", "bins": 1}, "from 2 to 4096"),
])
def test_an_option_out_of_range_is_refused_with_the_rule(varbench, estimator, rule):
    # On `disk` most of them do not apply, which must not hide the slip.
    for integrand in ("decay", "disk"):
        suite = {**SMALL, "integrands": integrand, "estimators": ["plain", estimator]}
        said = varbench.refuses("run", varbench.write("s.json", suite))
        assert rule in said and "estimators[1]" in said


@pytest.mark.parametrize("dimension, estimator", [(3668, "plain"), (3667, "roulette")])
def test_more_dimensions_than_the_sobol_table(varbench, dimension, estimator):
    suite = {**SMALL, "integrands": [{"use": "constant", "dimension": dimension}], "estimators": estimator,
             "samplers": ["independent", "sobol"]}
    assert "3667" in varbench.refuses("run", varbench.write("s.json", suite)).replace(",", "")


SENSELESS = [
    ("disk", "importance", "declares no technique"),
    ("disk", "mis", "declares no technique"),
    ("disk", "splitting", "no stage 2 to split"),
    ("disk", "truncate", "has one stage"),
    ("disk", {"use": "roulette", "q": "adaptive"}, "has one stage"),
    ("disk", "resampled", "no cheap stage or other technique"),
    ("disk", {"use": "stratified", "strata": [2, 2, 2]}, "cut axis 3, and there are only 2"),
    ("disk", {"use": "stratified", "strata": [9, 9]}, "too few to give each of 81"),
    ("three-lobes", "control-variate", "declares no control"),
    ("three-lobes", {"use": "mis", "shares": [1, 2]}, "2 shares for 3 techniques"),
    ("partial-support", "self-normalized", "leaves out part of the domain"),
    ("partial-support", {"use": "mis", "compensate": "uniform"}, "no other technique covers"),
    ("staged-product", "mis-optimal", "one stage"),
    ("staged-product", {"use": "mis", "shares": [1, 2]}, "use mis-one-sample"),
    ({"use": "genz-gaussian", "dimension": 3}, {"use": "mis", "compensate": "normal"}, "needs a table"),
    ({"use": "genz-gaussian", "dimension": 50}, "vegas", "the pilot needs 108"),
]


@pytest.mark.parametrize("integrand, estimator, reason", SENSELESS)
def test_a_senseless_combination_is_skipped_with_the_reason(varbench, integrand, estimator, reason):
    report = varbench.report({**SMALL, "integrands": [integrand], "estimators": ["plain", estimator]})
    assert [cell["estimator"] for cell in report["cells"]] == ["plain"]
    (skipped,) = report["skipped"]
    assert reason in skipped["reason"]


def test_the_average_is_seen_to_fail_where_balance_does_not(varbench):
    report = varbench.report({"integrands": "partial-support", "samplers": "independent",
                              "estimators": {"use": "mis", "heuristic": ["balance", "average"]}})
    balance, average = report["cells"]
    assert (balance["verdict"], balance["expected_bias"]) == ("no-bias-found", False)
    assert (average["verdict"], average["expected_bias"]) == ("biased", True)
    assert average["measurements"][-1]["mean"] == pytest.approx(0.75)


def test_an_infinite_variance_is_a_heavy_tail_and_no_bias(varbench):
    (cell,) = varbench.report({"integrands": [{"use": "singularity", "exponent": 0.75}],
                               "estimators": "plain", "samplers": "independent"})["cells"]
    assert (cell["exact"], cell["verdict"]) == (4, "inconclusive")
    assert "heavy-tail" in [warning["code"] for warning in cell["warnings"]]
    assert all(size["predicted_variance"] is None for size in cell["measurements"])
