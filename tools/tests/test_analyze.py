"""`varbench analyze`: tables of estimates from other programs."""
import json
import math
import random
import statistics
import subprocess
import sys

import jsonschema
import pytest


def normal_rows(bias=0.0, spread=1.0, replicates=300, seed=1):
    """Estimates of 2 whose variance is spread^2 / samples."""
    source = random.Random(seed)
    return [(samples, source.gauss(2 + bias, spread / math.sqrt(samples)))
            for samples in (16, 64, 256) for _ in range(replicates)]


def csv(rows, header="samples,estimate"):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def analyzed(varbench, text, *arguments, output="report.json", status=0):
    varbench("analyze", varbench.write("table.csv", text), "-o", output, *arguments, status=status)
    return varbench.read(output)["cells"]


def codes(cell):
    return [warning["code"] for warning in cell["warnings"]]


def test_the_statistics_are_those_of_every_row(varbench, root):
    rows = normal_rows()
    [cell] = analyzed(varbench, csv([(n, value, n / 1000, 2) for n, value in rows],
                                    "samples,estimate,seconds,exact"))
    jsonschema.validate(varbench.read("report.json"),
                        json.loads((root / "reports/report.schema.json").read_text()))
    assert (cell["id"], cell["verdict"]) == ("integral/outside/own-points", "no-bias-found")
    assert cell["rate"]["value"] == pytest.approx(-0.5, abs=0.1)
    assert [size["samples"] for size in cell["measurements"]] == [16, 64, 256]
    for size in cell["measurements"]:
        values = [value for samples, value in rows if samples == size["samples"]]
        variance, seconds = statistics.variance(values), size["samples"] / 1000
        assert size["replicates"] == len(values)
        assert size["bias"]["value"] == pytest.approx(statistics.fmean(values) - 2, rel=1e-9)
        assert size["variance"]["value"] == pytest.approx(variance, rel=1e-12)
        assert size["efficiency"]["value"] == pytest.approx(1 / (variance * seconds), rel=1e-12)


def test_a_bias_is_found_unless_the_options_allow_for_it(varbench):
    text = csv(normal_rows(bias=0.05))
    assert analyzed(varbench, text, "--exact", 2, status=1)[0]["verdict"] == "biased"
    for allowance in (["--exact-error", 0.06], ["--bias-tolerance", 0.03]):
        assert analyzed(varbench, text, "--exact", 2, *allowance)[0]["verdict"] == "no-bias-found"


def test_a_table_sorted_and_saved_by_a_spreadsheet_gives_the_same_cells(varbench):
    rows = normal_rows()
    saved = "\ufeffMy runs;\r\n;\r\nEstimate;Samples\r\n" + "".join(
        f"{value};{samples}\r\n".replace(".", ",") for samples, value in sorted(rows))
    assert analyzed(varbench, saved, "--exact", 2) == analyzed(varbench, csv(rows), "--exact", 2)


def test_awkward_estimates_get_a_verdict_with_the_cause(varbench):
    rows = [("nan", 8, 1.5), ("nan", 8, "-nan"), ("once", 8, 1.5)] + [("seed", 8, 1.5), ("dark", 8, 0)] * 50
    text = csv(rows, "estimator,samples,estimate")
    nan, once, seed, dark = analyzed(varbench, text, "--exact", 2, status=1)
    assert nan["verdict"] == "failed" and "line 3" in nan["warnings"][0]["message"]
    assert once["verdict"] == "inconclusive" and once["measurements"][0]["variance"] is None
    assert "identical-rows" in codes(seed)
    assert dark["verdict"] == "inconclusive" and "rare-event" in codes(dark)


def test_the_gate_compares_two_tables(varbench):
    for seed, (name, spread) in enumerate([("old", 1), ("same", 1), ("worse", 1.5)]):
        analyzed(varbench, csv(normal_rows(spread=spread, seed=seed)), "--exact", 2, output=f"{name}.json")
    varbench("check", "baseline.json", "old.json", "--update")
    varbench("check", "baseline.json", "same.json")
    assert "variance" in varbench("check", "baseline.json", "worse.json", status=1).stdout


@pytest.mark.parametrize("text, arguments, message", [
    ("samples,estimate\n8,1\n8,x\n", ["--exact", 1], "t.csv: line 3: estimate: 'x' is not a number"),
    ("samples,estimate,exact\n8,1,2\n", ["--exact", 1], "t.csv: line 2: exact is 2, but --exact is 1"),
    ("integrand,samples,estimate\nf,8,1\ng,8,1\n", ["--exact", 1], "line 3: --exact could be for 'f' or 'g'"),
    ("estimator,samples,estimate\nmis,8,1\nMIS,8,1\n", [], "line 3: 'MIS' is almost the 'mis' of line 2"),
    ('[{"samples": 8, "estimate": 1, "exact": 2}]', ["--exact", 1], "record 1: exact is 2, but --exact is 1"),
    (b"estimator,samples,estimate\ncaf\xe9,8,1\n", ["--exact", 1], "line 2: the name 'caf?' is not UTF-8"),
    ("samples,estimate\n8,1\n", ["--exact", "1/0"], "--exact is inf"),
    ("samples,estimate\n8,1\n", ["--exact", 1, "-o", "t.csv"], "would replace 't.csv'"),
])
def test_bad_input_is_refused_and_writes_nothing(varbench, text, arguments, message):
    assert message in varbench.refuses("analyze", varbench.write("t.csv", text), *arguments)
    assert [path.name for path in varbench.folder.iterdir()] == ["t.csv"]


def test_names_that_differ_in_an_accent_are_two_names(varbench):
    cells = analyzed(varbench, "estimator,samples,estimate\nMüller,8,1\nMöller,8,1\n".encode())
    assert [cell["estimator"] for cell in cells] == ["Müller", "Möller"]


def test_a_spreadsheets_total_is_no_estimate(varbench):
    table = varbench.write("t.csv", "estimator,samples,estimate\na,8,0.9\na,8,1.1\nTotal,16,2\n")
    assert "line 4: 'Total' looks like a summary" in varbench.refuses("analyze", table, "--exact", 1)


def test_the_example_is_analyzed_shown_and_plotted(varbench, root):
    table = subprocess.check_output([sys.executable, root / "examples/analyze/estimate_pi.py"])
    varbench.write("pi.csv", table)
    assert "estimates read: 768" in varbench("analyze", "pi.csv", "--exact", "pi").stderr
    # A dart is 4 with chance pi / 4; the mean square of a height is 16 (1 - 1/3).
    variances = {"darts": 4 * math.pi - math.pi**2, "heights": 32 / 3 - math.pi**2}
    cells = varbench.read("pi.report.json")["cells"]
    assert {cell["estimator"]: cell["measurements"][-1]["variance"]["value"] * 1024
            for cell in cells} == pytest.approx(variances, rel=4 * math.sqrt(2 / 128))
    assert {cell["verdict"] for cell in cells} == {"no-bias-found"}
    assert "heights" in varbench("show", "pi.report.json").stdout
    varbench("plot", "pi.report.json", "-o", "plots")
    assert "heights" in (varbench.folder / "plots/index.html").read_text()


def test_strict_fails_on_an_inconclusive_cell(varbench):
    varbench.write("suite.json", {"integrands": ["disk"], "replicates": 1, "samples": 16})
    varbench.write("t.csv", "samples,estimate\n8,1.5\n")
    for command in ("analyze t.csv --exact 1", "run suite.json --no-timing --shard 1/1 -o shard.json",
                    "merge shard.json -o merged.json"):
        varbench(*command.split())
        varbench(*command.split(), "--strict", status=1)
