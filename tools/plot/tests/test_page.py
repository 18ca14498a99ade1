"""The page, driven in Chromium."""
import json
import math

import pytest

SAMPLES_CHART = "#integrand figure.samples .chart"
ROW_NAMES = ".ranking tbody label"


def drawn_labels(traces):
    """The lines of measurements, by the names in their hover texts."""
    texts = [trace["text"][0] for trace in traces if trace.get("hoverinfo") == "text"]
    return {text.removeprefix("<b>").partition("</b>")[0] for text in texts if "</b><br>" in text}


def test_opens_on_the_answer(open_page, reports, varbench):
    page = open_page(reports["ordinary"])
    first_row = varbench("show", reports["ordinary"]).stdout.splitlines()[4].split()
    answer = page.texts(".answers:not([hidden]) tbody tr")[0].replace("(q=0.5)", "").split()
    assert answer[:2] == ["disk", first_row[1]] and answer[-1] == first_row[4]
    page.show(".heat-map")
    assert page.texts(".heat-map tbody th")[0] == "disk"
    assert all("★" in row for row in page.texts(".heat-map tbody tr"))
    assert "plain/sobol" in drawn_labels(page.traces(".profile .chart"))
    assert json.loads(reports["ordinary"].read_text())["context"]["command"] in page.texts("#run pre")


def test_choosing_filtering_and_sorting(open_page, reports):
    # The id of the middle of a sweep lacks its value, which is the default.
    cells = {f"{cell['estimator']}/{cell['sampler']}".replace("roulette/", "roulette(q=0.5)/"): cell
             for cell in json.loads(reports["ordinary"].read_text())["cells"] if cell["integrand"] == "ramp"}
    page = open_page(reports["ordinary"])
    page.choose("ramp")
    assert sorted(page.texts(ROW_NAMES)) == sorted(cells)
    at_first = drawn_labels(page.traces(SAMPLES_CHART))
    assert len(at_first) == 8 < len(cells) and "plain/independent" in at_first

    page.click("#integrand .sampler button", "sobol")
    page.click("#integrand .estimator button", "plain")
    page.click("#integrand .estimator button", "antithetic")
    assert sorted(page.texts(ROW_NAMES)) == ["antithetic/sobol", "plain/sobol"]
    traces = page.traces(SAMPLES_CHART)
    assert drawn_labels(traces) == {"antithetic/sobol", "plain/sobol"}
    line = next(trace for trace in traces if drawn_labels([trace]) == {"plain/sobol"})
    expected = [3 * measurement["rmse"]["value"] for measurement in cells["plain/sobol"]["measurements"]]
    assert (line["x"], line["y"]) == ([64, 256, 1024], pytest.approx(expected, rel=1e-3))
    page.click(".convergence .key", "plain/sobol")
    assert drawn_labels(page.traces(SAMPLES_CHART)) == {"antithetic/sobol"}

    page.click("#integrand .estimator button", "all")
    by_rmse = sorted((name for name in cells if name.endswith("sobol")),
                     key=lambda name: cells[name]["measurements"][-1]["rmse"]["value"])
    for order in (by_rmse, by_rmse[::-1]):
        page.click(".ranking th button", "RMSE")
        assert page.texts(ROW_NAMES) == order


def test_pictures_sweeps_and_targets(open_page, reports):
    page = open_page(reports["ordinary"])
    page.choose("ramp")
    assert [trace["name"] for trace in page.traces(".picture .chart")][:1] == ["f"]
    sweep = page.traces(".sweeps .chart")
    assert sweep[-1]["x"] == [0.25, 0.5, 0.75] and "plain/independent" in drawn_labels(sweep)
    page.choose("disk")
    assert page.traces(".picture .chart")[0]["type"] == "heatmap"
    page.choose("genz-gaussian(dimension=2)")
    assert page.texts(".sweeps h2") == ["Efficiency against q", "Efficiency against dimension"]
    page.click("#target option", "0.01")
    assert "a relative error of 0.01 " in page.texts(".answer")[0]


def test_awkward_cells_draw_sensibly(open_page, reports):
    page = open_page(reports["awkward"])
    assert page.texts(".badge") == ["6 failed", "6 biased against theory"]
    assert "No cell can be ranked" in page.texts(".answers:not([hidden]) tbody tr")[1]
    assert all(page.texts("#problems .reason"))
    # Of five integrands, one fails and one is biased, and they stay in the denominator.
    assert max(y for trace in page.traces(".profile .chart") for y in trace["y"]) == 0.6
    page.choose("flat")
    assert "exact, up to rounding" in page.show(SAMPLES_CHART).text
    assert not page.all("#integrand figure.seconds")
    page.choose("broken")
    assert "Nothing to draw" in page.show(SAMPLES_CHART).text
    for integrand in ("tiny", "huge"):
        page.choose(integrand)
        assert len(drawn_labels(page.traces(SAMPLES_CHART))) == 6


def test_a_biased_cell_is_all_bias_and_has_no_line_of_theory(open_page, varbench):
    varbench.report({"samples": [256, 1024], "replicates": 64, "integrands": ["cornell-box"],
                     "estimators": ["mis", {"use": "importance", "technique": "light"}],
                     "samplers": ["independent"]})
    page = open_page("report.json")
    page.choose("cornell-box")
    hovers = [trace["text"][0] for trace in page.traces(SAMPLES_CHART) if trace.get("hoverinfo") == "text"]
    assert [text.partition("</b>")[0] for text in hovers if "(theory)" in text] == ["<b>mis/independent"]
    # The lamp alone is sampled with next to no noise.
    assert page.traces("figure.bias .chart")[0]["y"] == pytest.approx([-1, -1], abs=1e-3)
    # Seen through the fisheye, the cosine's pdf is 1 / pi straight up, and the corners are no directions.
    cosine = page.traces(".picture figure:nth-child(2) .chart")[0]["z"]
    assert cosine[0][0] is None and cosine[96][96] == pytest.approx(1 / math.pi, rel=1e-3)


def test_names_stay_text(open_page, reports, names):
    page = open_page(reports["names"])
    assert page.texts("#integrand-list a") == names
    page.choose("</script>")
    assert set(page.texts(ROW_NAMES)) == {f"{name}/independent" for name in ["plain", *names]}
    assert "&lt;img src=x&gt;/independent" in drawn_labels(page.traces(SAMPLES_CHART))
    assert not page.all("img")


def test_a_baseline_is_overlaid_with_the_findings_of_the_gate(open_page, varbench):
    def suite(q):
        return {"samples": [64, 256], "replicates": 512, "integrands": ["disk"], "samplers": ["independent"],
                "estimators": ["plain", {"use": "roulette", "q": q, "name": "mine"}]}

    varbench("check", "baseline.json", "--update", "--suite", varbench.write("old.json", suite(0.1)))
    varbench.report(suite(0.8))
    page = open_page("report.json", "--baseline", "baseline.json")
    assert page.texts(".badges .badge")[0] == "gate failed"
    assert page.texts("#gate tbody tr")[0].split()[:2] == ["fails", "disk/mine/independent"]
    page.choose("disk")
    heights = {trace["text"][0].partition("<br>")[0]: trace["y"][0]
               for trace in page.traces(SAMPLES_CHART) if trace.get("hoverinfo") == "text"}
    assert heights["<b>mine/independent</b>"] > 2 * heights["<b>mine/independent</b> (baseline)"]


def test_outside_results_stand_beside_ours(open_page, reports, varbench):
    rows = [f"disk,theirs,{n},{0.7853981633974483 + (-1) ** i * (1 + i % 5) / 3 / n}"
            for n in (64, 256, 1024) for i in range(40)]
    table = varbench.write("outside.csv", "\n".join(["integrand,estimator,samples,estimate", *rows]))
    exact = json.loads(reports["ordinary"].read_text())["cells"][0]["exact"]
    assert exact == pytest.approx(0.7853981633974483)
    varbench("analyze", table, "--exact", exact, "-o", "outside.json")
    page = open_page(reports["ordinary"], "outside.json")
    page.choose("disk")
    assert "plain/sobol [ordinary]" in page.texts(ROW_NAMES)
    assert any(label.startswith("theirs") and label.endswith("[outside]")
               for label in drawn_labels(page.traces(SAMPLES_CHART)))
