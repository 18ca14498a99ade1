"""What `varbench run` measures and writes."""
import json
import math
import os
import pty
import shlex
import subprocess

import jsonschema
import pytest

from tools.tests.conftest import by_id

SMALL = {"integrands": ["disk", "two-lobes"], "samples": [16, 64], "replicates": 32}
GENZ = ["oscillatory", "product-peak", "corner-peak", "gaussian", "continuous", "discontinuous"]


@pytest.fixture(scope="module")
def schema(root):
    return json.loads((root / "reports/report.schema.json").read_text())


def test_the_smallest_suite_runs_with_the_defaults(varbench, schema):
    varbench.write("mine/six.json", {"integrands": [{"use": "genz-gaussian", "dimension": 6}]})
    done = varbench("run", "mine/six.json")
    assert "plain/sobol" in done.stdout and "\r" not in done.stderr
    assert sorted(os.listdir(varbench.folder)) == ["mine", "six.report.json"]
    report = varbench.read("six.report.json")
    jsonschema.validate(report, schema)
    cell = by_id(report)["genz-gaussian(dimension=6)/mis(heuristic=power)/sobol"]
    assert [m["samples"] for m in cell["measurements"]] == [64, 256, 1024, 4096]
    assert report["context"]["calibration_seconds"]["value"] > 0
    for m in cell["measurements"]:
        assert m["replicates"] == 256
        assert m["efficiency"]["value"] == pytest.approx(1 / (m["variance"]["value"] * m["seconds"]["value"]))


def test_the_schema_notices_a_broken_report(varbench, schema):
    report = varbench.report(SMALL, "--shard", "1/2")
    jsonschema.validate(report, schema)
    cell = report["cells"][0]
    for name, record in [("cell", cell), ("measurement", cell["measurements"][0])]:
        assert set(record) == set(schema["$defs"][name]["properties"])
    cell["measurements"][0]["bias"] = 0.5
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(report, schema)


def test_plain_has_the_closed_form_variance_on_every_genz_family(varbench):
    replicates = 8192
    report = varbench.report({"integrands": [{"use": f"genz-{name}", "dimension": [2, 6]} for name in GENZ],
                              "estimators": "plain", "samplers": "independent", "samples": 1024,
                              "replicates": replicates})
    assert len(report["cells"]) == 12
    for cell in report["cells"]:
        m = cell["measurements"][0]
        kurtosis = (m["errors"]["fourth_moment_root"] / m["errors"]["standard_deviation"]) ** 4
        # Four standard errors: a level of 0.001 over twelve cells.
        allowed = 4 * math.sqrt((kurtosis - 1) / replicates)
        assert allowed < 0.1
        assert m["variance"]["value"] == pytest.approx(m["predicted_variance"], rel=allowed), cell["id"]


@pytest.mark.parametrize("integrand, sampler, slope, within", [
    ({"use": "genz-gaussian", "dimension": 1}, "independent", -1 / 2, 0.03),
    ({"use": "genz-gaussian", "dimension": 1}, "jittered", -3 / 2, 0.03),
    ({"use": "genz-gaussian", "dimension": 1}, "sobol", -3 / 2, 0.03),
    ({"use": "genz-gaussian", "dimension": 2}, "independent", -1 / 2, 0.03),
    ({"use": "genz-gaussian", "dimension": 2}, "jittered", -1, 0.03),
    # N^-3/2 (log N)^1/2 has the local slope -3/2 + 1 / (2 ln N), and ln N is about 8 here.
    ({"use": "genz-gaussian", "dimension": 2}, "sobol", -3 / 2 + 1 / 16, 0.07),
    ("disk", "latin-hypercube", -1 / 2, 0.03),
    ("disk", "jittered", -3 / 4, 0.03),
    ("disk", "sobol", -3 / 4, 0.03),
])
def test_rates_follow_theory(varbench, integrand, sampler, slope, within):
    # The slope's standard error is 1 / (sqrt(2 R) x 3.1), or 0.007.
    report = varbench.report({"integrands": [integrand], "estimators": "plain", "samplers": sampler,
                              "samples": [256, 1024, 4096, 16384], "replicates": 1024})
    assert report["cells"][0]["rate"]["value"] == pytest.approx(slope, abs=within)


def test_only_the_seed_changes_the_numbers(varbench):
    suite = {**SMALL, "samples": [64, 16384], "replicates": 100}
    one = by_id(varbench.report(suite, "--threads", 1))
    for threads in (2, 8):
        assert by_id(varbench.report(suite, "--threads", threads)) == one
    pasted = "two-lobes/mis(heuristic=power)/sobol"
    assert by_id(varbench.report(suite, "--filter", pasted)) == {pasted: one[pasted]}
    disk = {id: cell for id, cell in one.items() if id.startswith("disk/")}
    assert by_id(varbench.report(suite, "--tag", "pixel")) == disk
    assert by_id(varbench.report(suite, "--filter", "d?sk/*")) == disk
    other = by_id(varbench.report(suite, "--seed", 2))
    assert all(other[id]["measurements"] != one[id]["measurements"] for id in one)


def test_a_reports_suite_runs_again_from_another_folder(varbench):
    varbench.write("in/points.txt", "".join(f"{(i + 0.5) / 16} {i * 7 % 16 / 16}\n" for i in range(16)))
    varbench.write("in/suite.json", {
        "integrands": [{"tag": "pixel", "replicates": 8},
                       {"use": "genz-gaussian", "dimension": [1, 2], "name": "g",
                        "estimators": {"use": "roulette", "q": [0.1, 0.2], "of": "importance"}}],
        "samplers": ["sobol", {"use": "file", "path": "points.txt", "randomize": "shift"}]})
    first = varbench.report("in/suite.json", "--seed", 9, "--samples", 16)
    varbench.write("elsewhere/.keep", "")
    assert varbench.report("report.json", output="elsewhere/report.json")["suite"]["directory"] == "../in"
    for source in ["elsewhere/report.json", varbench.write("extracted.json", first["suite"])]:
        again = varbench.report(source, output="again.json")
        assert (again["cells"], again["suite"]) == (first["cells"], first["suite"])


def test_a_tag_adds_the_families_not_yet_listed(varbench):
    report = varbench.report({"integrands": [{"use": "disk", "samples": 4}, {"tag": "pixel"}], "samples": 8,
                              "estimators": "plain", "samplers": "independent"})
    sizes = {cell["integrand"]: cell["measurements"][0]["samples"] for cell in report["cells"]}
    assert sizes["disk"] == 4 and sizes["checkerboard"] == 8
    assert all("pixel" in integrand["tags"] for integrand in report["integrands"])


def test_pictures_hold_f_at_the_middles_of_a_grid(varbench):
    disk, lobes = (entry["picture"] for entry in varbench.report(SMALL)["integrands"])
    middles = [(i + 0.5) / 64 for i in range(64)]
    assert disk["layers"][0]["values"] == [int(x * x + y * y < 1) for y in middles for x in middles]
    assert len(lobes["layers"]) == 3
    for pdf in lobes["layers"][1:]:
        assert sum(pdf["values"]) / len(pdf["values"]) == pytest.approx(1, abs=0.01)


def test_stdout_holds_only_the_report(varbench):
    done = varbench("run", varbench.write("it's.json", SMALL), "-o", "-", "--no-timing")
    assert shlex.split(json.loads(done.stdout)["context"]["command"])[1:3] == ["run", "it's.json"]
    assert os.listdir(varbench.folder) == ["it's.json"]


def test_progress_on_a_terminal_stays_on_one_line(varbench):
    reader, terminal = pty.openpty()
    subprocess.run([varbench.path, "run", varbench.write("s.json", SMALL), "--no-timing"], check=True,
                   cwd=varbench.folder, stdout=subprocess.DEVNULL, stderr=terminal)
    shown = os.read(reader, 4096).decode()
    assert shown.startswith("\rSampling") and "\n" not in shown[:shown.index("\r\x1b[K")]


def test_the_benchmark_librarys_environment_changes_nothing(varbench):
    settings = {"LIST_TESTS": "true", "FILTER": "none", "REPETITIONS": "0", "OUT": "stray.json",
                "FORMAT": "x", "REPORT_AGGREGATES_ONLY": "true", "MIN_WARMUP_TIME": "100", "TIME_UNIT": "x",
                "COLOR": ""}
    done = varbench("run", varbench.write("s.json", SMALL), "--filter", "disk/plain/sobol", "-o", "-",
                    env={**os.environ, **{f"BENCHMARK_{name}": value for name, value in settings.items()}})
    assert json.loads(done.stdout)["cells"][0]["measurements"][0]["seconds"]["value"] > 0
    assert os.listdir(varbench.folder) == ["s.json"]


def test_findings_are_exit_status_1_and_the_report_is_written(varbench, schema):
    line = {"name": "line", "domain": [[0, 1]], "f": "x1", "exact": 0.5}
    for fault, verdict in [({"exact": 0.6}, "biased"), ({"f": "sqrt(x1 - 0.5)"}, "failed")]:
        report = varbench.report({"integrands": [{**line, **fault}], "estimators": "plain"}, status=1)
        jsonschema.validate(report, schema)
        assert {cell["verdict"] for cell in report["cells"]} == {verdict}


def test_bias_that_theory_expects_is_no_finding(varbench):
    report = varbench.report({"integrands": "partial-support", "estimators": "importance"})
    assert any(cell["verdict"] == "biased" and cell["expected_bias"] for cell in report["cells"])


def holds(whole, part):
    """Whether `whole` is `part`, give or take keys that it adds."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def test_a_report_of_version_1_opens_whole(varbench, root):
    path = root / "tools/tests/version_1/report.json"
    stored = json.loads(path.read_text())
    # It is the only shard of its run, so merging reads every field and writes it again.
    again = json.loads(varbench("merge", path, "-o", "-").stdout)
    del stored["version"], stored["shard"], stored["context"]["command"]
    assert holds(again, stored)
    again["cells"][-1]["measurements"][0]["errors"]["largest"][-1] *= 2
    assert not holds(again, stored)
    assert "decay" in varbench("show", path).stdout


@pytest.mark.parametrize("source", ["suite.json", "report.json"])
def test_a_suite_of_version_1_means_the_same(varbench, root, source):
    stored = json.loads((root / "tools/tests/version_1/report.json").read_text())
    report = varbench.report(root / "tools/tests/version_1" / source)
    assert holds(report["suite"], stored["suite"])
    assert list(by_id(report)) == list(by_id(stored))


def test_a_report_larger_than_a_suite_file_may_be_runs_again(varbench):
    first = varbench.report(SMALL)
    varbench.write("large.json", json.dumps(first) + " " * (16 << 20))
    assert varbench.report("large.json")["cells"] == first["cells"]


def test_a_suite_file_as_windows_saves_it_gives_the_same_report(varbench):
    text = json.dumps(SMALL, indent="\t").replace("32", "32, // replicates").replace("\n", "\r\n")
    varbench.write("saved.json", "\ufeff/* größe */" + text)
    assert varbench.report("saved.json")["cells"] == varbench.report(SMALL)["cells"]


def test_a_technique_that_only_some_integrands_have_skips_the_others(varbench):
    report = varbench.report({**SMALL, "estimators": {"use": "importance", "technique": "first"}})
    assert {cell["integrand"] for cell in report["cells"]} == {"two-lobes"}
    assert {entry["id"].split("/")[0] for entry in report["skipped"]} == {"disk"}


# Validation is slow, so a shard stands for each of the larger suites.
@pytest.mark.parametrize("suite, shards", [("quick", 1), ("ci", 8), ("textbook", 8), ("rendering", 8),
                                           ("full", 64)])
def test_built_in_reports_follow_the_schema(varbench, schema, suite, shards):
    report = varbench.report(suite, "--replicates", 64, "--shard", f"1/{shards}")
    for integrand in report["integrands"][2:]:
        integrand["picture"] = None
    assert report["cells"]
    jsonschema.validate(report, schema)


def test_full_crosses_the_whole_catalog(varbench):
    report = varbench.report("full", "--filter", "disk/*", "--samples", 64, "--replicates", 8)
    for kind in ("integrands", "estimators", "samplers"):
        names = {entry["name"] for entry in json.loads(varbench("list", kind, "--json").stdout)}
        lists = [place.get(kind, []) for place in [report["suite"], *report["suite"]["integrands"]]]
        assert {entry["use"] for entries in lists for entry in entries} == names - {"file", "net"}


def test_a_list_that_no_integrand_uses_claims_no_name(varbench):
    suite = {"integrands": [{"use": "two-lobes", "estimators": {"use": "mis-one-sample", "name": "mis"},
                             "samplers": {"use": "halton", "name": "sobol"}}], "samples": 16, "replicates": 8}
    report = varbench.report(suite)
    assert [(part["id"], part["use"]) for part in report["estimators"] + report["samplers"]] == [
        ("mis", "mis-one-sample"), ("sobol", "halton")]
    assert varbench.report("report.json", output="again.json")["cells"] == report["cells"]


def test_only_chosen_integrands_need_a_reference_value(varbench):
    suite = {"integrands": [{"name": "none", "f": "0 * x1", "dimension": 1}, "disk"], "samples": 16}
    assert {cell["integrand"] for cell in varbench.report(suite, "--filter", "disk/*")["cells"]} == {"disk"}
    assert "no reference value can be computed" in varbench("run", "suite.json").stderr
