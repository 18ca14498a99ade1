"""Integrands, techniques and controls that a suite file writes as formulas."""
import math

import pytest

DECAY = {"name": "decay", "domain": [[0, 1]], "f": "exp(-x1) / (1 + x1^2)", "exact": 0.52479714326027,
         "techniques": [{"name": "tilted", "pdf": "exp(-x1)"},
                        {"name": "tail", "pdf": "exp(-x1)", "sample": ["-log(1 - u1)"]}],
         "controls": [{"name": "line", "f": "x1", "exact": 0.5}]}


def suite_of(integrand, *estimators, **settings):
    return {"samples": [64], "replicates": 1024, "samplers": ["independent"], "integrands": [integrand],
            "estimators": list(estimators or ["plain"]), **settings}


def cells_of(varbench, suite, status=0):
    return {cell["estimator"]: cell for cell in varbench.report(suite, status=status)["cells"]}


def simpson(f, low, high, steps=20_000):
    weights = [1] + [4, 2] * (steps // 2 - 1) + [4, 1]
    step = (high - low) / steps
    return math.fsum(weight * f(low + i * step) for i, weight in enumerate(weights)) * step / 3


def message_of(cell, code):
    return " ".join(warning["message"] for warning in cell["warnings"] if warning["code"] == code)


def test_each_technique_has_the_variance_of_its_pdf(varbench):
    cells = cells_of(varbench, suite_of(DECAY, "plain", "importance", "mis", "control-variate"))
    assert {cell["verdict"] for cell in cells.values()} == {"no-bias-found"} and len(cells) == 5
    # `tail` loses the samples beyond 1, while `tilted` is normalised on the domain.
    pdfs = {"plain": lambda x: 1, "importance(technique=tail)": lambda x: math.exp(-x),
            "importance(technique=tilted)": lambda x: math.exp(-x) / (1 - math.exp(-1))}
    for name, pdf in pdfs.items():
        variance = simpson(lambda x: (math.exp(-x) / (1 + x * x))**2 / pdf(x), 0, 1) - DECAY["exact"]**2
        measured = cells[name]["measurements"][0]["variance"]["value"]
        assert 64 * measured == pytest.approx(variance, rel=4 * math.sqrt(2 / 1024))


@pytest.mark.parametrize("integrand, exact", [
    ({"domain": [["-inf", "inf"]], "f": "exp(-x1^2)"}, math.sqrt(math.pi)),
    ({"domain": [[1, "inf"], ["-inf", 0]], "f": "exp(x2 - x1)"}, 1 / math.e),
    ({"domain": [[0, "pi"]], "f": "sin(x1)"}, 2),
    ({"dimension": 2, "f": ["exp(-8 * x1)", "x2 < x1"]}, (1 - 9 * math.exp(-8)) / 64),
    ({"dimension": 12, "f": "prod(i, sqrt(x[i]))"}, (2 / 3)**12),
])
def test_a_computed_reference_is_within_its_stated_error(varbench, integrand, exact):
    cell = cells_of(varbench, suite_of({"name": "f", **integrand}))["plain"]
    assert abs(cell["exact"] - exact) <= cell["exact_error"] < 0.01 * exact
    assert cell["verdict"] == "no-bias-found"


def test_the_error_of_a_reference_is_carried_into_the_verdict(varbench):
    # Every estimate is exact, so the reference's own error alone could make it look biased.
    integrand = {"name": "f", "dimension": 12, "f": "prod(i, 2 * x[i])",
                 "techniques": [{"name": "t", "pdf": "prod(i, 2 * x[i])", "sample": "sqrt(u[i])"}]}
    [cell] = cells_of(varbench, suite_of(integrand, "importance")).values()
    assert cell["verdict"] == "no-bias-found" and message_of(cell, "coarse-reference")
    assert cell["bias_ruled_out"] * cell["exact"] >= cell["exact_error"] > abs(cell["exact"] - 1) > 1e-12
    [cell] = cells_of(varbench, suite_of({**integrand, "exact": cell["exact"]}, "importance"), 1).values()
    assert cell["verdict"] == "biased"


@pytest.mark.parametrize("steepness, radius", [(12500, 2), (5000, 1), (1e9, 1)])
def test_the_reference_of_a_ring_holds_the_truth(varbench, steepness, radius):
    ring = {"name": "ring", "f": f"exp(-{steepness} * (hypot(x, y) - {radius})^2)",
            "domain": [[-radius - 1, radius + 1]] * 2}
    cell = cells_of(varbench, suite_of(ring, samples=[4096], replicates=256, samplers=["sobol"]))["plain"]
    exact = 2 * math.pi * radius * math.sqrt(math.pi / steepness)
    assert abs(cell["exact"] - exact) <= cell["exact_error"] < 0.1 * exact
    assert cell["verdict"] != "biased"


def test_a_published_value_is_as_good_as_its_error(varbench):
    def cell_with(status, **keys):
        integrand = {"name": "f", "dimension": 1, "f": "x1", "exact": 0.502, **keys}
        return cells_of(varbench, suite_of(integrand, samplers=["sobol"]), status)["plain"]

    cell = cell_with(0, exact_error=0.003)
    assert (cell["verdict"], cell["exact"], cell["exact_error"]) == ("no-bias-found", 0.502, 0.003)
    assert cell_with(1, exact_error=0.001)["verdict"] == cell_with(1)["verdict"] == "biased"


def test_the_published_price_of_an_asian_option_blames_no_right_estimator(varbench):
    """SSJ's tutorial gives 13.120 +- 0.003. Sobol' points can tell that from the true 13.122."""
    def verdicts(status, **keys):
        option = {"name": "asian", "dimension": 12, "exact": 13.120, **keys,
                  "f": "exp(-0.05) * max(100 * sum(i, exp(-0.075 * i / d + 0.5 * sum(j, 1, i, "
                       "normal_quantile(x[j])) / sqrt(d))) / d - 100, 0)"}
        suite = suite_of(option, samples=[65536], replicates=256, samplers=["sobol"])
        return cells_of(varbench, suite, status)["plain"]["verdict"]

    assert (verdicts(0, exact_error=0.003), verdicts(1)) == ("no-bias-found", "biased")


def test_a_reference_may_be_declined_for_a_suite_or_an_entry(varbench):
    line = {"dimension": 1, "f": "x1"}
    integrands = [{"name": "none", **line}, {"name": "known", "exact": 0.5, **line},
                  {"name": "wanted", "reference": True, **line}]
    report = varbench.report(suite_of(None, integrands=integrands, reference=False))
    assert [cell["verdict"] for cell in report["cells"]] == ["no-reference"] + ["no-bias-found"] * 2
    assert not message_of(report["cells"][0], "no-reference")
    assert varbench.report("report.json", output="again.json")["cells"] == report["cells"]


@pytest.mark.parametrize("pdf, cause", [("x1", "its pdf integrates to about"),
                                        ("1.5 * sqrt(x1)", "its samples do not follow its pdf")])
def test_a_wrong_pdf_is_named_in_the_cells_that_use_it(varbench, pdf, cause):
    integrand = {"name": "f", "dimension": 1, "f": "x1^2", "exact": "1 / 3",
                 "techniques": [{"name": "right", "pdf": "2 * x1", "sample": ["sqrt(u1)"]},
                                {"name": "wrong", "pdf": pdf, "sample": ["sqrt(u1)"]}]}
    cells = cells_of(varbench, suite_of(integrand, "plain", "importance", "mis"), status=1)
    blamed = {name for name, cell in cells.items() if message_of(cell, "wrong-pdf")}
    assert blamed == {"importance(technique=wrong)", "mis"}
    assert blamed == {name for name, cell in cells.items() if cell["verdict"] == "biased"}
    assert f"technique 'wrong': {cause}" in message_of(cells["mis"], "wrong-pdf")


def right_techniques(k):
    """A pole, a jump, a narrow peak, a heavy tail, lost samples and many axes, in shapes that vary with k."""
    a, width = 0.05 + k % 19 / 20, 10.0**-(1 + k % 11)
    step = f"if(u1 < 0.5, 2 * u1 * {a}, {a} + (2 * u1 - 1) * (1 - {a}))"
    return [(1, [0, 1], f"{a} * x1^({a} - 1)", f"u1^(1 / {a})"),
            (1, [0, 1], f"if(x1 < {a}, 0.5 / {a}, 0.5 / (1 - {a}))", step),
            (2, [0, 1], f"prod(i, {width} / pi / ({width}^2 + (x[i] - {a})^2))",
             f"{a} + {width} * tan(pi * (u[i] - 0.5))"),
            (1, [1, "inf"], f"{a} * x1^(-1 - {a})", f"u1^(-1 / {a})"),
            (3, [0, 1], f"prod(i, exp(-x[i] / {a}) / {a})", f"-{a} * log(u[i])"),
            (8 + k % 50, LINE, f"exp(-sum(i, (x[i] / {a})^2) / 2) / (2 * pi * {a}^2)^(d / 2)",
             f"{a} * normal_quantile(u[i])")]


def accused_of_right_techniques(varbench, shapes):
    integrands = [{"name": f"f{k}-{kind}", "dimension": dimension, "domain": domain, "f": pdf, "exact": 1,
                   "techniques": [{"name": "t", "pdf": pdf, "sample": sample}]}
                  for k in shapes
                  for kind, (dimension, domain, pdf, sample) in enumerate(right_techniques(k))]
    # With one replicate, the techniques alone are judged.
    cells = varbench.report(suite_of(None, "importance", integrands=integrands, replicates=1))["cells"]
    assert len(cells) == len(integrands)
    return [cell["id"] for cell in cells if message_of(cell, "wrong-pdf")]


def test_right_techniques_are_not_accused(varbench):
    assert accused_of_right_techniques(varbench, [0, 10, 18]) == []


def test_no_reference_rests_on_a_wrong_pdf(varbench):
    bell = "exp(-((x1 - 0.3) / 1e-4)^2 / 2)"

    def peak(scale):
        technique = {"name": "t", "pdf": f"{scale} * {bell} / sqrt(2 * pi)",
                     "sample": ["0.3 + 1e-4 * normal_quantile(u1)"]}
        return suite_of({"name": "f", "dimension": 1, "f": bell, "techniques": [technique]}, "importance")

    for scale, status, verdict in ((1e4, 0, "no-bias-found"), (2e4, 1, "biased")):
        [cell] = cells_of(varbench, peak(scale), status).values()
        assert abs(cell["exact"] - 1e-4 * math.sqrt(2 * math.pi)) <= cell["exact_error"] < 1e-9
        assert cell["verdict"] == verdict


LINE = ["-inf", "inf"]
SUN = "1 + ((x1-0.3)^2 + (x2-0.6)^2 < 1e-8) / (1e-8*pi)"
HIDDEN = [
    {"domain": LINE, "f": "(exp(-x1^2/2) + exp(-(x1-3000)^2/2)) / sqrt(2*pi)"},
    {"dimension": 4, "domain": LINE,
     "f": "(exp(-sum(i, x[i]^2)/2) + exp(-sum(i, (x[i]-20)^2)/2)) / (2*pi)^2"},
    {"dimension": 6, "f": "1 + exp(-sum(i, (x[i]-0.3)^2) / (2*0.003^2)) / (2*pi*0.003^2)^3"},
    {"dimension": 10, "domain": LINE,
     "f": "(exp(-sum(i, x[i]^2)/2) + exp(-sum(i, (x[i]-5)^2)/2)) / (2*pi)^5"},
    {"dimension": 2, "f": SUN},
    {"dimension": 2, "f": ["2 * x2", "1 + 5e9 * (abs(x1 - 0.3) < 1e-10)"],
     "techniques": [{"name": "t", "pdf": "2 * x2", "sample": "sqrt(u1)"}]},
    {"dimension": 2, "f": "1 + 5e9 * (abs(x1 - 0.9 * x2 - 0.05) < 1e-10)"},
    {"dimension": 3, "f": "1 + 1e14 / pi * exp(-1e14 * ((x - y)^2 + (y - z)^2))"},
]


@pytest.mark.parametrize("integrand", HIDDEN, ids=range(len(HIDDEN)))
def test_a_peak_that_sampling_misses_is_in_the_reference_and_is_no_bias(varbench, integrand):
    for exact in ({}, {"exact": 2}):
        suite = suite_of({"name": "f", **integrand, **exact}, "plain", "importance", "antithetic")
        for cell in cells_of(varbench, suite).values():
            assert abs(cell["exact"] - 2) <= cell["exact_error"] < 0.03
            assert cell["verdict"] == "inconclusive"


@pytest.mark.parametrize("exact", [0.9, 1.1, 3])
def test_a_hidden_peak_excuses_only_an_error_of_its_own_size(varbench, exact):
    cell = cells_of(varbench, suite_of({"name": "f", **HIDDEN[2], "exact": exact}), status=1)["plain"]
    assert cell["verdict"] == "biased"


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("centre", [0.4, 0.7])
def test_hidden_peaks_that_partly_cancel_are_no_bias(varbench, sign, centre):
    def bell(middle, width):
        return f"exp(-sum(i, (x[i] - {middle})^2) / {width}^2) / (pi * {width}^2)"

    f = f"2 + {sign} * ({bell(0.4, 1e-6)} - 0.8 * {bell(centre, 5e-6)})"
    integrand = {"name": "f", "dimension": 2, "f": f, "exact": 2 + 0.2 * sign}
    assert cells_of(varbench, suite_of(integrand))["plain"]["verdict"] == "inconclusive"


UNMEASURABLE = {
    "diagonal needle": (2, "1 + 2e10 / pi * exp(-1e6 * (x + y - 1)^2 - 1e14 * (x - y)^2)"),
    "short needle": (2, "1 + 2e18 / pi * exp(-1e12 * (x + y - 0.9)^2 - 1e24 * (x - y - 0.1)^2)"),
    "singular end": (1, "1 + 1e-3 * x^-0.999"),
    "singular face": (3, "1 + 1e-3 * (1 - y)^-0.999"),
    "singular point": (2, "1 + 1e-3 / (2 * pi) * hypot(x - 0.3, y - 0.6)^-1.999"),
}


@pytest.mark.parametrize("dimension, f", UNMEASURABLE.values(), ids=UNMEASURABLE)
def test_mass_that_no_density_follows_has_no_reference_and_is_no_bias(varbench, dimension, f):
    integrand = {"name": "f", "dimension": dimension, "f": f}
    cell = cells_of(varbench, suite_of(integrand))["plain"]
    assert cell["exact"] is None and "no reference value" in message_of(cell, "no-reference")
    assert cell["verdict"] in ("no-reference", "inconclusive")  # A heavy tail is inconclusive by itself.
    assert cells_of(varbench, suite_of({**integrand, "exact": 2}))["plain"]["verdict"] == "inconclusive"


@pytest.mark.parametrize("f, exact", [("1 + 1e-3 * x^-0.999", 0.9), ("1 + 1e-4 * x^-0.9", 1.1)])
def test_a_singularity_excuses_only_an_error_that_it_can_explain(varbench, f, exact):
    suite = suite_of({"name": "f", "dimension": 1, "f": f, "exact": exact})
    assert cells_of(varbench, suite, status=1)["plain"]["verdict"] == "biased"


@pytest.mark.parametrize("dimension, f", [(2, SUN), (1, "1 + exp(-((x1 - 0.7) / 1e-8)^2) / 1e-8 / sqrt(pi)")])
def test_a_table_follows_a_peak_that_is_narrower_than_its_cells(varbench, dimension, f):
    integrand = {"name": "f", "dimension": dimension, "exact": 2, "f": f,
                 "techniques": [{"name": "table", "pdf": f}]}
    for cell in cells_of(varbench, suite_of(integrand, "importance", "mis")).values():
        assert cell["verdict"] == "no-bias-found" and cell["bias_ruled_out"] < 0.02


def test_a_table_serves_a_pdf_whose_tails_underflow(varbench):
    bell = "exp(-((x - 0.3) / 0.02)^2)"
    integrand = {"name": "f", "dimension": 1, "f": bell, "techniques": [{"name": "table", "pdf": bell}]}
    [cell] = cells_of(varbench, suite_of(integrand, "importance")).values()
    # Within a cell of width h, f / pdf has the variance (h f' / f)^2 / 12, whose mean is h^2 / (6 * 0.02^2).
    assert 64 * cell["measurements"][0]["variance"]["value"] / cell["exact"]**2 == pytest.approx(
        1 / (4096 * 0.02)**2 / 6, rel=0.2)


def black_scholes_call(spot, strike, deviation):
    above = math.log(spot / strike) / deviation + deviation / 2
    return (spot * math.erfc(-above / 2**0.5) - strike * math.erfc((deviation - above) / 2**0.5)) / 2


@pytest.mark.parametrize("low, f, exact", [
    ("-inf", "exp(x1/2) * exp(-x1^2/2) / sqrt(2*pi)", math.exp(1 / 8)),
    ("-inf", "exp(x1) / (1 + exp(x1))^2", 1),
    (0, "x1^4 * exp(x1) / expm1(x1)^2", 4 * math.pi**4 / 15),
    (0, "x1^199 * exp(-x1) / gamma(200)", 1),
    ("-inf", "max(100 * exp(0.2 * x1 - 0.02) - 110, 0) * exp(-x1^2 / 2) / sqrt(2 * pi)",
     black_scholes_call(100, 110, 0.2)),
    (0, "1 / (x1^5 * (exp(1 / x1) - 1))", math.pi**4 / 15),
    ("-inf", "cosh(x1) / cosh(2 * x1)", math.pi / math.sqrt(2)),
], ids=range(7))
def test_an_overflow_far_out_does_no_harm(varbench, low, f, exact):
    integrand = {"name": "f", "domain": [[low, "inf"]], "f": f}
    cell = cells_of(varbench, suite_of(integrand, samples=[4096], replicates=256))["plain"]
    assert abs(cell["exact"] - exact) <= cell["exact_error"] + 1e-14 * exact < 1e-4 * exact
    assert cell["verdict"] == "no-bias-found"


def test_a_pdf_and_a_control_may_overflow_too(varbench):
    logistic = "exp(x1) / (1 + exp(x1))^2"
    integrand = {"name": "f", "domain": LINE, "f": "1 / cosh(x1)", "exact": "pi",
                 "techniques": [{"name": "t", "pdf": logistic, "sample": "log(u1 / (1 - u1))"}],
                 "controls": [{"name": "c", "f": logistic, "exact": 1}]}
    cells = cells_of(varbench, suite_of(integrand, "importance", "control-variate", samples=[1024]))
    assert [cell["verdict"] for cell in cells.values()] == ["no-bias-found"] * 2


def test_a_true_nan_still_fails_and_names_the_point(varbench):
    integrand = {"name": "f", "domain": LINE, "f": "log(x1 + 900) * exp(-x1^2)", "exact": 12}
    cell = cells_of(varbench, suite_of(integrand), status=1)["plain"]
    assert cell["verdict"] == "failed" and "is NaN at x = (-" in message_of(cell, "non-finite")


def test_mirrored_samples_are_not_blamed_on_the_integral(varbench):
    integrand = {"name": "m", "domain": [[-1, 1]], "f": "(1 + x1) * 0.22 / (1.2 + x1)^2",
                 "exact": "0.22 * (log(11) - 10/11)",
                 "techniques": [{"name": "mirrored", "pdf": "0.22 / (1.2 + x1)^2",
                                 "sample": "1.2 - 1 / (5 - u1 / 0.22)"}]}
    [cell] = cells_of(varbench, suite_of(integrand, "importance"), status=1).values()
    assert "do not follow" in message_of(cell, "wrong-pdf")
    assert "integrates" not in message_of(cell, "wrong-pdf")


def test_a_tabulated_pdf_with_a_curved_edge_has_no_heavy_tail(varbench):
    integrand = {"name": "f", "dimension": 2, "f": "x1 * x2 < 0.1", "exact": "0.1 + 0.1 * log(10)",
                 "techniques": [{"name": "t", "pdf": "x1 * x2 < 0.1"}]}
    [cell] = cells_of(varbench, suite_of(integrand, "importance", samples=[256])).values()
    assert (cell["verdict"], cell["expected_bias"]) == ("no-bias-found", False)


@pytest.mark.parametrize("pdf, status", [("(x2 < x1) / x1", 0), ("x2 < x1", 1)])
def test_a_pdf_that_depends_on_an_earlier_stage_is_checked(varbench, pdf, status):
    integrand = {"name": "f", "dimension": 2, "f": ["x1", "x2 < x1"], "exact": "1 / 3",
                 "techniques": [{"name": "below", "pdf": pdf, "sample": ["u1 * x1"]}]}
    [cell] = cells_of(varbench, suite_of(integrand, "importance"), status).values()
    assert ("technique 'below' of stage 2" in message_of(cell, "wrong-pdf")) == bool(status)


@pytest.mark.parametrize("changes, message", [
    ({"f": "1 + sine(x1)"},
     "f: column 5: unknown function 'sine'; did you mean 'sin'?\n  1 + sine(x1)\n      ^"),
    ({"f": ["x1", "2 x1"]}, "f, stage 2: column 3: an operator is missing"),
    ({"techniques": [{"name": "t", "pdf": "x1 - 0.1"}]}, "technique 't': the pdf is negative"),
    ({"exact_error": 0.1}, "give the `exact` whose error it is"),
    ({"exact": 0.5, "exact_error": -1}, "at least 0"),
    ({"reference": 0.5}, "a known value is `exact`"),
    ({"f": "x1 + " * 200_000 + "1"}, "over 1000000 characters"),
    ({"f": "(" * 201 + "x1" + ")" * 201}, "nests over 200 levels"),
    ({"f": "sum(i, 1, 1e9, x1)"}, "over 500000 steps"),
    ({"dimension": 10_001}, "from 1 to 10000"),
    ({"parameters": {name: list(range(11)) for name in "abc"}}, "over 1024 combinations"),
], ids=range(11))
def test_a_mistake_or_a_limit_is_refused_with_its_place(varbench, changes, message):
    suite = varbench.write("s.json", suite_of({"name": "f", "dimension": 1, "f": "x1", **changes}))
    error = varbench.refuses("run", suite)
    assert "s.json: integrands[0]" in error and message in error


def test_parameters_are_swept_serve_every_formula_and_survive_in_the_report(varbench):
    integrand = {"name": "decay", "dimension": [1, 2], "domain": [0, "end"], "f": "np.exp(-gamma * x)",
                 "parameters": {"gamma": [1, "gamma(3)"], "end": "2 / gamma"},
                 "exact": "-expm1(-2) / gamma * end**(d - 1)",
                 "techniques": [{"name": "t", "pdf": "prod(i, gamma * exp(-gamma * x[i]))",
                                 "sample": "-log(u[i]) / gamma"}],
                 "controls": [{"name": "c", "f": "x / end", "exact": "end**d / 2"}]}
    report = varbench.report(suite_of(integrand, "importance", "control-variate", samples=[256]))
    assert {cell["integrand"]: cell["exact"] for cell in report["cells"]} == pytest.approx({
        f"decay(dimension={d},gamma={rate})": (1 - math.exp(-2)) / rate * (2 / rate)**(d - 1)
        for d in (1, 2) for rate in (1, 2)})
    assert [cell["verdict"] for cell in report["cells"]] == ["no-bias-found"] * 8
    assert report["suite"]["integrands"][1]["parameters"] == {"gamma": 2, "end": 1}
    assert varbench.report("report.json", output="again.json")["cells"] == report["cells"]


def test_the_example_is_sound_and_its_report_runs_again(varbench, root):
    report = varbench.report(root / "examples/formulas/suite.json")
    assert {cell["verdict"] for cell in report["cells"]} == {"no-bias-found"} and not report["skipped"]
    assert not any(message_of(cell, "wrong-pdf") for cell in report["cells"])
    fog = next(cell for cell in report["cells"] if cell["integrand"] == "fog")
    assert fog["exact"] == pytest.approx(
        simpson(lambda x: math.exp(-x - math.hypot(x - 2, 0.25)) / ((x - 2)**2 + 0.25**2), 0, 4), rel=1e-12)
    assert varbench.report("report.json", output="again.json")["cells"] == report["cells"]


def test_a_dry_run_counts_the_work_and_does_none(varbench, tmp_path):
    marker = tmp_path / "ran"
    suite = suite_of({"name": "f", "dimension": 3, "f": "x1", "reference": 50_000}, samples=[64, 256],
                     replicates=16, programs=[{"name": "p", "command": ["touch", str(marker), "{samples}"]}])
    path = varbench.write("s.json", suite)
    for command in (["run", path], ["check", "baseline.json", "--update", "--suite", path]):
        assert varbench(*command, "--dry-run").stdout.splitlines()[:5] == [
            "f", "  reference  up to about 50000 evaluations", "  1 cell     5120 evaluations",
            "p/p/own-points", "  cell       32 runs"]
    assert [file.name for file in tmp_path.iterdir()] == ["s.json"]


def test_a_program_has_an_exact_error_too(varbench):
    program = {"name": "p", "command": ["awk", "BEGIN { srand({seed}); printf \"%.9f\", 1 + rand() / 1000 }"],
               "exact": 1.01}
    for error, verdict, status in ((0.02, "no-bias-found", 0), (0.001, "biased", 1)):
        [cell] = varbench.report({"programs": [{**program, "exact_error": error}]}, status=status)["cells"]
        assert (cell["verdict"], cell["exact_error"]) == (verdict, error)
