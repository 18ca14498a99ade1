"""`varbench check`, as a user's CI would call it."""
import json
import re
import shlex
import subprocess
from xml.etree import ElementTree

import pytest

AWKWARD = "<script> a|b $x_1$ 中文 'q'"


def suite(f="x1^2", exact="1/3", name="f", **more):
    return {"samples": [16, 64], "estimators": ["plain"], "samplers": ["independent", "sobol"], **more,
            "integrands": [{"name": name, "domain": [[0, 1]], "f": f, "exact": exact}]}


def update(varbench, contents, *arguments, status=0):
    varbench("check", "base.json", "--update", "--suite", varbench.write("old.json", contents), *arguments,
             status=status)
    return (varbench.folder / "base.json").read_text()


def check(varbench, contents, *arguments, status=0):
    return varbench("check", "base.json", "--suite", varbench.write("new.json", contents), *arguments,
                    status=status).stdout


def test_a_baseline_passes_with_any_seed_and_rewrites_to_the_same_bytes(varbench):
    text = update(varbench, suite())
    assert varbench.read("base.json")["suite"]["replicates"] == 4096
    assert "Passed: 2 cells" in varbench("check", "base.json", "-o", "today.json").stdout
    varbench("check", "base.json", "--seed", 7)
    varbench("check", "base.json", "today.json")
    varbench("check", "today.json", "base.json")
    varbench("check", "base.json", "--update", "--threads", 1)
    assert (varbench.folder / "base.json").read_text() == text


def test_a_regression_is_told_in_every_format_with_a_command_that_shows_it_again(varbench):
    update(varbench, suite(name=AWKWARD))
    # The same mean, and 1.1^2 times the variance.
    worse = suite("1.1 * x1^2 - 0.1/3", name=AWKWARD)
    text = check(varbench, worse, "--junit", "gate.xml", "--markdown", "gate.md", status=1)
    assert "variance +21.0% (95%" in text
    assert r"&lt;script&gt; a\|b \$x\_1\$ 中文" in (varbench.folder / "gate.md").read_text()
    cases = ElementTree.parse(varbench.folder / "gate.xml").findall("testsuite/testcase[failure]")
    assert cases[0].get("name") == AWKWARD + "/plain/independent"

    command = text.split("rerun: ")[1].splitlines()[0]
    again = subprocess.run(shlex.split(command), cwd=varbench.folder, capture_output=True, text=True)
    assert again.returncode == 1 and "Failed: 1 cell, 1 regressed" in again.stdout
    check(varbench, worse, "--tolerance", 0.25)
    assert "0.05 for 5%" in varbench.refuses("check", "base.json", "--tolerance", "25%")


def test_the_command_from_two_reports_runs_the_cell_again(varbench):
    update(varbench, suite())
    varbench.report(suite("1.1 * x1^2 - 0.1/3", replicates=4096))
    text = varbench("check", "base.json", "report.json", status=1).stdout
    command = text.split("rerun: ")[1].splitlines()[0]
    assert "variance +21.0%" in varbench(*shlex.split(command)[1:], status=1).stdout


@pytest.mark.parametrize("changed, finding", [
    (suite("1.001 * x1^2"), "relative bias went from"),
    (suite("sqrt(x1 - 0.01)"), "now fails"),
    # Spikes of either sign, which some 130 of the cell's 327,680 samples hit.
    (suite("x1^2 + 1e3 * ((x1 < 2e-4) - (x1 > 1 - 2e-4))"), "new heavy tail"),
    (suite(samplers=["sobol"]), "has gone missing"),
])
def test_what_fails_the_gate(varbench, changed, finding):
    update(varbench, suite())
    assert finding in check(varbench, changed, status=1)


@pytest.mark.parametrize("old, new", [(None, None), (0.8, 0.07), (0.8, None)])
def test_a_changed_value_fails_until_it_is_accepted(varbench, old, new):
    update(varbench, suite("2.4 * x1^2", old))
    text = check(varbench, suite("0.21 * x1^2", new), status=1)
    assert "0.8 to 0.07" in text and "variance" not in text.split("The smallest")[0]
    varbench("check", "base.json", "--update", "--suite", "new.json")
    varbench("check", "base.json")


def test_the_suite_file_is_run_as_it_is_today(varbench):
    varbench.write("suites/s.json", suite())
    varbench.write("gate/.keep", "")
    varbench("check", "gate/base.json", "--update", "--suite", "suites/s.json", "--seed", 5)
    varbench("run", "suites/s.json", "-o", "report.json", "--samples", 32, "--no-timing")
    varbench("check", "gate/from-report.json", "report.json", "--update")
    assert varbench.read("gate/base.json")["context"]["suite_origin"]["file"] == "../suites/s.json"
    baselines = ["gate/base.json", "gate/from-report.json", "report.json"]
    for baseline in baselines:
        assert "s.json" in varbench("check", baseline).stderr
    varbench.write("suites/s.json", suite("1.1 * x1^2"))
    for baseline in baselines:
        varbench("check", baseline, status=1)
    (varbench.folder / "suites/s.json").unlink()
    assert "s.json', which is gone" in varbench.refuses("check", "gate/base.json")
    assert "the copy of the suite" in varbench("check", "report.json").stderr


def test_less_evidence_fails(varbench):
    update(varbench, suite())
    assert "has gone missing at N = 64" in check(varbench, suite(samples=[16]), status=1)
    assert "could be judged in the baseline" in check(varbench, suite(replicates=3), status=1)
    update(varbench, suite(replicates=3))
    assert "nothing could be judged" in check(varbench, suite(replicates=3), "--junit", "g.xml", status=1)
    assert ElementTree.parse(varbench.folder / "g.xml").findall("testsuite/testcase[failure]")


def test_a_failed_update_writes_nothing_unless_forced(varbench):
    good = update(varbench, suite())
    for broken in (suite("1.1 * x1^2"), suite("sqrt(-x1)")):
        assert update(varbench, broken, status=1) == good
    assert update(varbench, suite("1.1 * x1^2"), "--force", status=1) != good
    varbench("check", "base.json")


def test_a_wrong_pdf_is_a_finding_even_where_no_bias_shows(varbench):
    def with_pdf(pdf):
        contents = suite("x1 < 0.5", 0.5, estimators=["importance"])
        contents["integrands"][0]["techniques"] = [{"name": "t", "pdf": pdf, "sample": "u1"}]
        return contents

    update(varbench, with_pdf("1"))
    wrong = with_pdf("1 + 0.1 * (x1 > 0.5)")
    assert {cell["verdict"] for cell in varbench.report(wrong, status=1)["cells"]} == {"no-bias-found"}
    assert "wrong-pdf" in check(varbench, wrong, status=1)


def test_a_variance_that_rises_from_zero_fails(varbench):
    update(varbench, suite("1/3"))
    assert "variance rose from zero at N = 64" in check(varbench, suite(), status=1)


def test_more_evaluations_fail_even_where_the_variance_falls(varbench):
    def roulette(q):
        return suite(estimators=[{"use": "roulette", "name": "r", "q": q}], samplers=["independent"])

    update(varbench, roulette(0.5))
    # It goes on 75% of the time instead of 50%.
    text = check(varbench, roulette(0.25), status=1)
    assert float(re.search(r"evaluations \+([\d.]+)%", text)[1]) == pytest.approx(50, abs=1.5)
    assert "better: variance" in text and "--update" in text


def test_hard_cells_get_honest_verdicts_and_the_gate_says_which_it_cannot_judge(varbench):
    cases = {"heavy": ("x1^-0.75", 4), "light": ("x1^-0.25", "4/3"), "never": ("x1 < 1e-12", 1e-12),
             "constant": ("0.1", 0.1)}
    hard = suite(samplers=["independent"])
    hard["integrands"] = [suite(f, exact, name)["integrands"][0] for name, (f, exact) in cases.items()]
    update(varbench, hard)
    text = check(varbench, hard, "--seed", 2, "-o", "today.json", "--junit", "gate.xml")

    strict = json.loads((varbench.folder / "today.json").read_text(), parse_constant=pytest.fail)
    found = {cell["integrand"]: [cell["verdict"], *(warning["code"] for warning in cell["warnings"])]
             for cell in strict["cells"]}
    assert found["heavy"] == ["inconclusive", "heavy-tail"]
    assert found["light"][0] == "no-bias-found" and "heavy-tail" not in found["light"]
    assert found["never"] == ["inconclusive", "rare-event"]
    assert found["constant"] == ["no-bias-found", "zero-variance"]

    assert "heavy/plain/independent: too noisy to judge" in text and "2 not judged" in text
    assert "The smallest change that could be seen" in text
    assert "2 regressed" in check(varbench, hard, "--strict", status=1)
    junit = ElementTree.parse(varbench.folder / "gate.xml").getroot()
    # All that the schema of Jenkins' xUnit plugin allows on the outer element.
    assert set(junit.attrib) <= {"name", "time", "tests", "failures", "errors"}
    assert junit.find("testsuite").get("skipped") == "2"
    skipped = junit.findall("testsuite/testcase[skipped]")
    assert [case.get("name") for case in skipped] == ["heavy/plain/independent", "never/plain/independent"]


def test_improvements_and_new_cells_pass(varbench):
    update(varbench, suite())
    text = check(varbench, suite("1/3", samplers=["independent", "sobol", "jittered"]))
    assert "variance fell to zero" in text and "2 improved, 1 new" in text


def test_a_filtered_update_keeps_the_other_cells(varbench):
    before = update(varbench, suite()).splitlines()
    after = update(varbench, suite("1/3"), "--filter", "*/sobol").splitlines()
    changed = [line for line, old in zip(after, before) if line != old and line.startswith('{"id"')]
    assert len(after) == len(before) and len(changed) == 1 and "/sobol" in changed[0]


def test_a_useless_baseline_is_never_a_pass(varbench):
    assert "no baseline 'base.json'" in varbench.refuses("check", "base.json")
    assert "--suite" in varbench.refuses("check", "base.json", "--update")
    text = update(varbench, suite())
    assert "not a complete" in varbench.refuses("check", varbench.write("cut.json", text[:-30]))
    newer = varbench.write("newer.json", text.replace('"version":3', '"version":99', 1))
    assert "upgrade" in varbench.refuses("check", newer)
    varbench.report(suite(name="other"))
    assert "no cell in common" in varbench.refuses("check", "base.json", "report.json")


def test_no_input_is_overwritten(varbench):
    text = update(varbench, suite())
    varbench.refuses("check", "base.json", "-o", "./base.json")
    varbench.refuses("check", "old.json", "--update", "--suite", "old.json")
    assert (varbench.folder / "base.json").read_text() == text and varbench.read("old.json") == suite()


def test_times_need_a_timed_baseline_from_this_cpu(varbench):
    update(varbench, suite(replicates=64))
    assert "--update --time" in varbench.refuses("check", "base.json", "--time")
    varbench("check", "base.json", "--update", "--time")
    baseline = varbench.read("base.json")
    for size in baseline["cells"][0]["sizes"]:
        size[8:] = [1e-12] * 3
    assert "time ×" in varbench("check", varbench.write("fast.json", baseline), "--time", status=1).stdout
    baseline["context"]["build_type"] = "another"
    assert "build types" in varbench.refuses("check", varbench.write("far.json", baseline), "--time")
    baseline["context"].update(cpu="another", vector_width=1)
    assert "different CPUs" in varbench.refuses("check", varbench.write("far.json", baseline), "--time")
    varbench("check", "far.json")


def test_a_baseline_of_version_1_opens_whole(varbench, root):
    fixture = root / "tools/tests/data/baseline-v1.json"
    old = json.loads(fixture.read_text())
    # Written again from what was read, it has lost nothing. It holds a cell that fails.
    varbench("check", "copy.json", fixture, "--update", "--time", "--force", status=1)
    assert varbench.read("copy.json") == {**old, "version": 3,
                                          "context": {**old["context"], "suite_origin": None}}
    done = varbench("check", fixture)
    assert "Passed: 8 cells" in done.stdout and "the copy of the suite inside" in done.stderr


def test_a_baseline_moves_with_the_point_files_that_it_names(varbench):
    varbench.write("here/points.txt", "0.25\n0.75\n")
    varbench.write("here/suite.json", suite(samples=[2], samplers=[{"use": "file", "path": "points.txt"}]))
    varbench("check", "here/base.json", "--update", "--suite", "here/suite.json")
    (varbench.folder / "here").rename(varbench.folder / "there")
    varbench("check", "there/base.json")
