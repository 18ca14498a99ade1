"""`varbench check`, as a user's CI would call it."""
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


@pytest.mark.parametrize("changed, finding", [
    (suite("1.001 * x1^2"), "relative bias went from"),
    (suite("sqrt(x1 - 0.01)"), "now fails"),
    (suite(samplers=["sobol"]), "has gone missing"),
])
def test_what_fails_the_gate(varbench, changed, finding):
    update(varbench, suite())
    assert finding in check(varbench, changed, status=1)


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
    assert "base.json" in varbench.refuses("check", "base.json")
    assert "--suite" in varbench.refuses("check", "base.json", "--update")
    text = update(varbench, suite())
    assert "not a complete" in varbench.refuses("check", varbench.write("cut.json", text[:-30]))
    newer = varbench.write("newer.json", text.replace('"version":1', '"version":2', 1))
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
    baseline["context"]["cpu"] = "another"
    assert "different CPUs" in varbench.refuses("check", varbench.write("far.json", baseline), "--time")
    varbench("check", "far.json")


def test_a_baseline_moves_with_the_point_files_that_it_names(varbench):
    varbench.write("here/points.txt", "0.25\n0.75\n")
    varbench.write("here/suite.json", suite(samples=[2], samplers=[{"use": "file", "path": "points.txt"}]))
    varbench("check", "here/base.json", "--update", "--suite", "here/suite.json")
    (varbench.folder / "here").rename(varbench.folder / "there")
    varbench("check", "there/base.json")
