"""An update of a baseline loses nothing unasked, and a baseline or a report finds its own suite."""
import math
import os
import shutil
import subprocess

import pytest

from tools.tests.test_check import check, suite, update
from tools.tests.test_processes import wait_until
from tools.tests.test_programs import awk, shell

WORSE = suite("1.1 * x1^2")


@pytest.mark.parametrize("options, words", [
    (["--filter", "*/sobol"], "'f/plain/independent' is missing"),
    (["--shard", "1/2", "--replicates", 4096], "is missing"),
    ([], "has 256 replicates in place of 4096"),
    (["--samples", 16, "--replicates", 4096], "lacks N = 64")])
def test_a_report_with_less_evidence_replaces_a_baseline_only_by_force(varbench, options, words):
    before = update(varbench, suite())
    varbench.report(suite(), *options)
    assert words in varbench.refuses("check", "base.json", "report.json", "--update")
    assert (varbench.folder / "base.json").read_text() == before
    varbench("check", "base.json", "report.json", "--update", "--force")
    assert (varbench.folder / "base.json").read_text() != before


def test_a_filtered_report_updates_the_cells_of_the_same_filter(varbench):
    update(varbench, suite())
    before = varbench.read("base.json")["cells"]
    varbench.report(suite("1/3"), "--filter", "*/sobol", "--replicates", 4096)
    varbench("check", "base.json", "report.json", "--update", "--filter", "*/sobol")
    after = varbench.read("base.json")["cells"]
    assert len(after) == 2 and after[0] == before[0] and after[1] != before[1]


@pytest.mark.parametrize("where", ["suite", "integrand", "program"])
def test_a_looser_tolerance_fails_until_it_is_accepted(varbench, where):
    def contents(tolerance, factor):
        key = {"bias_tolerance": tolerance}
        if where == "program":
            return {"samples": 256, "programs": [awk(result=f"{factor} * s / n", **key)]}
        whole = suite(f"{factor} * x1^2")
        (whole if where == "suite" else whole["integrands"][0]).update(key)
        return whole

    update(varbench, contents(1e-4, 1))
    check(varbench, contents(1e-5, 1))
    assert "bias_tolerance rose from 0.0001 to 0.5" in check(varbench, contents(0.5, 0.9), status=1)
    update(varbench, contents(0.5, 1))
    check(varbench, contents(0.5, 0.9))


def test_a_looser_tolerance_in_todays_analysis_hides_no_change(varbench):
    for name, mean, tolerance in (("old", 1, 1e-6), ("new", 1.1, 0.5)):
        rows = "".join(f"16,{mean + math.sin(i) / 100}\n" for i in range(64))
        varbench("analyze", varbench.write(f"{name}.csv", "samples,estimate\n" + rows), "-o", f"{name}.json",
                 "--bias-tolerance", tolerance)
    assert "changed" in varbench("check", "old.json", "new.json", status=1).stdout


def test_updates_at_the_same_time_all_count(varbench):
    names = "abcdef"
    # No update ends before all have read the baseline.
    script = 'touch "up.$3"; until [ -e go ]; do sleep 0.01; done; echo "$1.$(cat go)"'
    programs = [shell(script, name=name, replicates=2) for name in names]
    for program in programs:
        program["command"].append(program["name"])
    varbench.write("go", "0")
    update(varbench, {"samples": 1, "programs": programs})
    for path in [varbench.folder / "go", *varbench.folder.glob("up.*")]:
        path.unlink()
    updates = [subprocess.Popen([varbench.path, "check", "base.json", "--update", "--seed", "2", "--filter",
                                 f"{name}/*"], cwd=varbench.folder) for name in names]
    wait_until(lambda: len(list(varbench.folder.glob("up.*"))) == len(names))
    varbench.write("go", "0")
    assert [one.wait(60) for one in updates] == [0] * len(names)
    together = varbench.read("base.json")["cells"]
    varbench("check", "base.json", "--update")
    assert together == varbench.read("base.json")["cells"]


@pytest.mark.parametrize("command", ["run suite.json --no-timing -o", "check --update --suite suite.json"])
def test_a_copy_of_a_project_checks_its_own_suite(varbench, command):
    varbench.write("original/suite.json", suite())
    (varbench.folder / "original/gate").mkdir()
    varbench(*command.replace("suite.json", "original/suite.json").split(), "original/gate/old.json")
    shutil.copytree(varbench.folder / "original", varbench.folder / "copy")
    os.symlink("copy/gate/old.json", varbench.folder / "link.json")
    varbench("check", "link.json")
    varbench.write("copy/suite.json", WORSE)
    varbench("check", "original/gate/old.json")
    varbench("check", "copy/gate/old.json", status=1)
    varbench("check", "link.json", status=1)


def test_an_update_through_a_link_holds_for_the_file_itself(varbench):
    varbench.write("project/points.txt", "0.25\n0.75\n")
    varbench.write("project/suite.json", suite(samples=[2], samplers=[{"use": "file", "path": "points.txt"}]))
    os.symlink("project/base.json", varbench.folder / "link.json")
    varbench("check", "link.json", "--update", "--suite", "project/suite.json")
    assert varbench.read("project/base.json")["suite"]["directory"] == "."
    varbench("check", "project/base.json")
    varbench("run", "link.json")


def test_the_absolute_path_in_an_old_report_is_not_followed_out_of_its_folder(varbench):
    report = varbench.report(suite())
    report["context"]["suite_origin"]["file"] = str(varbench.folder / "suite.json")
    varbench("check", varbench.write("old.json", report))
    assert "another copy" in varbench.refuses("check", varbench.write("copy/old.json", report))
    varbench("check", "copy/old.json", "--suite", "suite.json")


def test_no_output_tells_where_the_project_lies(varbench):
    varbench.write("points.txt", "0.25\n0.75\n")
    contents = suite(samples=[1, 2], samplers=[{"use": "file", "path": "points.txt"}],
                     programs=[awk(), {"name": "gone", "command": ["./gone"]}])
    varbench.report(contents, status=1)
    varbench("check", "base.json", "report.json", "--update", "--force", status=1)
    varbench("plot", "report.json", "--baseline", "base.json", "--format", "html", "-o", ".")
    for name in ("report.json", "base.json", "index.html"):
        assert varbench.folder.name not in (varbench.folder / name).read_text(), name
