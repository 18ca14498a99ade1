"""The same numbers get the same judgement from every source, and no figure outruns its evidence."""
import csv
import io
import json
import shutil

import numpy as np
import pytest

from test_analyze import analyzed, codes, csv as table
from test_images import TRUTH, analyze, renders
from test_programs import awk, shell, suite, MEAN


def shown(varbench, *arguments):
    text = varbench("show", "report.json", *arguments, "--format", "csv").stdout
    return {row["estimator"]: row for row in csv.DictReader(io.StringIO(text))}


def printing(numbers, **more):
    """A program that prints these numbers in turn, and then again. It needs one thread."""
    script = 'echo >> runs; shift $((2 + ($(wc -l < runs) - 1) % COUNT)); echo "$1"'
    program = shell(script.replace("COUNT", str(len(numbers))), samples=[16], replicates=len(numbers), **more)
    return {**program, "command": program["command"] + [repr(float(number)) for number in numbers]}


NOISE = np.random.default_rng(1).standard_normal(32)


@pytest.mark.parametrize("numbers, verdict", [
    (np.full(32, 0.5), "biased"), (np.full(32, 1.0), "no-bias-found"), (np.zeros(32), "inconclusive"),
    (np.full(32, 1.03), "inconclusive"),  # It may be 0 in one run of 34.
    (1 + 0.02 * NOISE, "no-bias-found"), (0.5 + 0.01 * NOISE[:8], "biased")], ids=range(6))
def test_a_table_a_program_and_files_agree(varbench, numbers, verdict):
    status = int(verdict == "biased")
    [of_table] = analyzed(varbench, table((16, number) for number in numbers), "--exact", 1, status=status)
    [of_program] = varbench.report(suite(printing(numbers, exact=1)), "--threads", 1, status=status)["cells"]
    files = [f"{index}.npy" for index in range(len(numbers))]
    for file, number in zip(files, numbers):
        np.save(varbench.folder / file, [[number]])
    of_files = analyze(varbench, files, "--exact", 1, status=status)
    assert [cell["verdict"] for cell in (of_table, of_program, of_files)] == [verdict] * 3


def test_dark_pictures_are_biased(varbench):
    for mean, noise, count in [(0, 0, 32), (0.5, 0.01, 8)]:
        files = renders(varbench, "a", 1, np.full_like(TRUTH, mean), noise, count)
        assert analyze(varbench, files, "--exact", 1, status=1)["verdict"] == "biased"


def test_a_large_constant_beside_noise_is_no_ignored_seed(varbench):
    listed = awk(script=MEAN.replace('"%.12g\\n"', '"1e15 %.12g\\n"'))
    assert "ignores-seed" not in codes(varbench.report(suite(listed))["cells"][0])
    sunny = TRUTH.copy()
    sunny[3, 3] = 1e12
    assert "ignores-seed" not in codes(analyze(varbench, renders(varbench, "a", 1, sunny)))


@pytest.mark.parametrize("exact", [1, None])
def test_the_gate_fails_a_constant_that_fell_and_tells_by_how_much(varbench, exact):
    varbench.write("suite.json", suite(shell("echo 1.0", exact=exact), awk()))
    varbench("check", "baseline.json", "--update", "--suite", "suite.json")
    varbench("check", "baseline.json")
    varbench.write("suite.json", suite(shell("echo 0.1", exact=exact), awk()))
    assert "a relative change of -0.9 " in varbench("check", "baseline.json", status=1).stdout


@pytest.mark.parametrize("zeros", [(0, 3), (3, 0), (0, 7)])
def test_a_rare_value_on_one_side_passes_the_gate(varbench, zeros):
    for name, count in zip("ab", zeros):
        analyzed(varbench, table([(16, 0)] * count + [(16, 1.5)] * (32 - count)), output=f"{name}.json")
    varbench("check", "baseline.json", "a.json", "--update")
    varbench("check", "baseline.json", "b.json")
    old = varbench.read("baseline.json") | {"version": 2}
    old["cells"][0].pop("varied", None)
    varbench("check", varbench.write("old.json", old), "b.json")


@pytest.mark.parametrize("runs", [1, 2])
def test_a_floor_under_few_runs_is_not_passed(varbench, runs):
    # The error stalls at 6e-5, which is 38 times the standard error of the last size.
    random = np.random.default_rng(1)
    rows = [(10**k, 1 - 6e-5 + 0.5 * 10**(-k / 2) * random.standard_normal(), 0.5 * 10**(-k / 2))
            for k in range(2, 12) for _ in range(runs)]
    [cell] = analyzed(varbench, table(rows, "samples,estimate,stderr"), "--exact", 1, "--expected-bias", "*")
    assert cell["verdict"] in ("biased", "inconclusive")


@pytest.mark.parametrize("runs, sizes", [(1, 4), (4, 4), (8, 4), (1, 12), (32, 1)])
def test_a_constant_that_may_be_zero_now_and_then_is_not_biased(varbench, runs, sizes):
    rows = [(16 * 4**size, 1) for size in range(sizes)] * runs
    assert analyzed(varbench, table(rows), "--exact", 0.93)[0]["verdict"] == "inconclusive"


@pytest.mark.parametrize("sizes", [
    [(1024, 3, 2), (4096, 3, 2), (16384, 64, 1)],  # Few rows where the bias is.
    [(64, 64, 1), (256, 64, 1), (1024, 64, 1), (2048, 64, 1), (4096, 1, 2)],
    [(16, 64, 1.1), (65536, 64, 1)]], ids=range(3))  # Noise that does not fall.
def test_a_gross_bias_at_any_size_is_not_passed(varbench, sizes):
    random = np.random.default_rng(1)
    rows = [(n, mean + 0.01 * random.standard_normal()) for n, count, mean in sizes for _ in range(count)]
    [cell] = analyzed(varbench, table(rows), "--exact", 1, "--expected-bias", "*")
    assert cell["verdict"] in ("biased", "inconclusive")


def test_estimates_may_span_more_than_a_double(varbench):
    [cell] = analyzed(varbench, table([(16, 1.7e308), (16, -1.7e308)] * 2), "--exact", 0)
    assert cell["verdict"] != "biased"


def test_no_target_below_a_bias_is_reached(varbench):
    bond = {"name": "bond", "dimension": 1, "f": "0.991 * 2 * x", "exact": 1, "bias_tolerance": 0.01}
    for cell in varbench.report({"integrands": [bond], "estimators": "plain"})["cells"]:
        assert [target["samples"] is not None for target in cell["time_to_error"]] == [True, False, False]
    # Halved, the mean has half of the noise too.
    half = awk("half", "s / n / 2", integrand="mean", expected_bias=True)
    half, _ = varbench.report(suite(half, awk(), target_errors=[0.1]))["cells"]
    assert half["measurements"][-1]["rmse"]["value"] == pytest.approx(0.25, abs=0.02)
    assert [shown(varbench)[name]["rank"] for name in ("mean", "half")] == ["1", ""]


def test_a_bias_that_falls_is_named_so_and_one_that_stays_is_not_excused(varbench):
    random = np.random.default_rng(1)
    rows = [(n, 1 + 20 / n + 0.1 * random.standard_normal() / n**0.5) for n in (16, 64, 256) * 32]
    [cell] = analyzed(varbench, table(rows), "--exact", 1, status=1)
    assert "`expected_bias`" in cell["warnings"][0]["message"]
    for exact, status in [(0.5, 0), (0.2, 1)]:
        ramp = {"name": "f", "dimension": 1, "f": "x", "exact": exact,
                "techniques": [{"name": "t", "pdf": "0.5 + x"}]}
        report = varbench.report({"integrands": [ramp], "estimators": "self-normalized"}, status=status)
        assert {cell["expected_bias"] for cell in report["cells"]} == {not status}


def test_a_suspected_bias_that_is_expected_keeps_its_rank(varbench):
    # Six standard errors are beyond the noise, and within the allowance.
    rows = [(16, 1 + 0.01 * (value - NOISE.mean() + 6 * NOISE.std(ddof=1) / 32**0.5)) for value in NOISE]
    for arguments, rank in [([], ""), (["--expected-bias", "*"], "1")]:
        [cell] = analyzed(varbench, table(rows), "--exact", 1, *arguments)
        assert cell["verdict"] == "inconclusive"
        assert shown(varbench, "--target", 0.1)["outside"]["rank"] == rank


def test_a_ratio_needs_two_cells_that_can_be_trusted(varbench):
    rare = {"name": "f", "dimension": 1, "f": "x < 1e-5", "exact": 1e-5,
            "techniques": [{"name": "t", "pdf": "5e4 * (x < 2e-5)", "sample": "2e-5 * u1"}]}
    plain, _ = varbench.report({"integrands": [rare], "estimators": ["plain", "importance"],
                                "samplers": "independent"})["cells"]
    assert plain["verdict"] == "inconclusive" and plain["measurements"][-1]["variance"]["value"] > 0
    assert {row["variance_reduction"] for row in shown(varbench).values()} == {""}


def test_one_size_gives_a_bound(varbench):
    smooth = {"integrands": ["exponential"], "estimators": "plain", "samplers": "sobol"}
    truths = varbench.report(smooth)["cells"][0]["time_to_error"]
    [cell] = varbench.report({**smooth, "samples": 256, "probes": False})["cells"]
    for truth, bound in zip(truths, cell["time_to_error"]):
        assert bound["samples_low"] <= truth["samples"] <= bound["samples"]
    assert "≤256" in varbench("show", "report.json").stdout


def test_a_mean_that_may_be_zero_has_no_relative_error(varbench):
    [cell] = analyzed(varbench, table([(1000, 0.3), (1000, 1.7), (1000, 0.4), (1000, 1.6)]))
    assert codes(cell) == ["no-scale"] and not any(target["samples"] for target in cell["time_to_error"])
    assert shown(varbench)["outside"]["rank"] == ""


def test_error_bars_are_checked_at_each_size(varbench):
    sizes = np.repeat([256, 16384, 65536, 262144], 500)
    shares = np.random.default_rng(1).binomial(sizes, 0.005) / sizes
    rows = zip(sizes, shares, np.sqrt(shares * (1 - shares) / sizes))
    [cell] = analyzed(varbench, table(rows, "samples,estimate,stderr"), "--exact", 0.005)
    # 0.995^256, or 28%, of the smallest runs see nothing, and state an error of 0.
    assert "at N = 256" in cell["warnings"][-1]["message"]


def test_files_of_version_2_open_whole_and_gate(varbench, root):
    shutil.copytree(root / "tools/tests/version_2", varbench.folder, dirs_exist_ok=True)
    assert "Passed: 4 cells" in varbench("check", "baseline.json").stdout
    varbench("check", "baseline.json", "report.json")
    varbench("check", "copy.json", "baseline.json", "--update")
    assert varbench.read("copy.json") == {**varbench.read("baseline.json"), "version": 3}
    # The near-perfect technique has the bound that version 2 gave it only if its warning is read.
    aimed = shown(varbench)["importance(technique=t)"]
    assert "rare-departures" in aimed["notes"] and aimed["samples_to_target_high"] == "1465"
    changed = (varbench.folder / "suite.json").read_text().replace("s / n, ", "1.2 * s / n, ")
    varbench.write("suite.json", json.loads(changed))
    assert "number 1 of the list" in varbench("check", "baseline.json", status=1).stdout
