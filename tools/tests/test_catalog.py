"""`list`, `describe`, the reference pages and the built-in suites."""
import json
import math
import re

import pytest


def listed(varbench, kind):
    return {entry["name"]: entry for entry in json.loads(varbench("list", kind, "--json").stdout)}


@pytest.mark.parametrize("kind", ["integrands", "estimators", "heuristics", "samplers"])
def test_the_reference_page_is_current(varbench, root, kind):
    page = f"docs/reference/{kind}.md"
    is_current = (root / page).read_text() == varbench("list", kind, "--markdown").stdout
    assert is_current, f"{page} is stale; run: build/bin/varbench list {kind} --markdown > {page}"


def test_list_gives_each_kind_alone_or_all_together(varbench):
    everything = json.loads(varbench("list", "--json").stdout)
    text = varbench("list").stdout
    for entry in everything:
        assert re.search(rf"^  {entry['name']} +{re.escape(entry['summary'])}$", text, re.MULTILINE)
    assert set(listed(varbench, "suites")) == {"quick", "textbook", "rendering", "ci", "full"}
    assert list(listed(varbench, "samplers").values()) == [e for e in everything if e["kind"] == "sampler"]
    disk = listed(varbench, "integrands")["disk"]
    assert (disk["dimension"], disk["exact"]) == (2, pytest.approx(math.pi / 4, rel=1e-15))
    assert [(option["name"], option["default"]) for option in disk["options"]] == [("radius", 1)]


def test_describe_shows_options_and_the_values_that_follow_from_them(varbench):
    assert re.search(r"Exact value +4\.188790205\n", varbench("describe", "ball(dimension=3)").stdout)
    assert "`left` (misses part of f" in varbench("describe", "partial-support").stdout
    assert "scramble = nested" in varbench("describe", "sobol").stdout
    assert "beta = 2" in varbench("describe", "mis(heuristic=power)").stdout


def test_a_described_suite_runs_as_a_file(varbench):
    copy = varbench.write("copy.json", varbench("describe", "quick").stdout)
    small = ["--samples", 16, "--replicates", 8, "--filter", "disk/*"]
    assert varbench.report(copy, *small)["cells"] == varbench.report("quick", *small)["cells"]


@pytest.mark.parametrize("arguments, message", [
    (["list", "integrand"], "did you mean 'integrands'?"),
    (["list", "--json", "--markdown"], "not both"),
    (["describe", "sobel"], "did you mean 'sobol'?"),
    (["describe", "ball(dimension=0)"], "dimension is 0"),
    (["describe"], "NAME"),
])
def test_bad_usage_names_the_remedy(varbench, arguments, message):
    assert message in varbench.refuses(*arguments)


@pytest.mark.parametrize("suite", ["quick", "textbook", "rendering"])
def test_a_built_in_suite_finds_only_the_bias_that_theory_expects(varbench, suite):
    cells = varbench.report(suite, "--samples", "64,256", "--replicates", 128)["cells"]
    biased = [cell for cell in cells if cell["verdict"] == "biased"]
    assert all(cell["expected_bias"] for cell in biased)
    assert any(cell["estimator"] == "mis(heuristic=average)" for cell in biased)
    assert not [cell["id"] for cell in cells for warning in cell["warnings"] if warning["code"] == "theory-mismatch"]


def test_full_leaves_nothing_out(varbench):
    cells = varbench.report("full", "--samples", 64, "--replicates", 2)["cells"]
    assert len(cells) >= 3000
    for kind in ["integrand", "estimator", "sampler"]:
        assert {cell[kind].partition("(")[0] for cell in cells} == set(listed(varbench, kind + "s")) - {"file"}
