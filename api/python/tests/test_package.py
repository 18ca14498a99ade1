"""The package beside the command line, with SciPy, and in a user's tests and notebooks."""
import json
import math
import os
import pickle
import re
import subprocess
import sys
import traceback
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.stats import qmc

import varbench as vb
from tools.tests.conftest import by_id
from tools.tests.test_manual import BLOCK, unprinted
from varbench.testing import (assert_converges_at_rate, assert_samples_its_pdf, assert_unbiased,
                              assert_variance_below, measure)

SUITE = {"integrands": ["disk", {"name": "ramp", "dimension": 1, "f": "x1", "exact": 0.5}], "seed": 5,
         "estimators": ["plain", "antithetic"], "samplers": ["independent", "sobol"], "samples": [64, 256]}
SMALL = {"estimators": ["plain"], "samplers": ["independent"], "samples": [64], "timing": False}
SQUARE = vb.integrand("square", lambda x: x[:, 0] ** 2, dimension=1, exact="1 / 3")


def python(*arguments, **options):
    environment = os.environ | {"PYTHONPATH": str(Path(vb.__file__).parents[1])}
    return subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True,
                          timeout=300, **options)


def test_python_and_the_command_line_give_the_same_cells_and_share_their_files(varbench):
    theirs, ours = varbench.report(SUITE), vb.run(SUITE, timing=False)
    assert ours.cells == theirs["cells"] == vb.load(varbench.folder / "report.json").cells
    assert vb.run(varbench.folder / "suite.json", timing=False, threads=3).cells == ours.cells
    ours.save(varbench.folder / "ours.json")
    assert varbench("show", "ours.json", "--format", "latex", "--summary").stdout == ours.table("latex",
                                                                                                summary=True)
    ours.save_baseline(varbench.folder / "from-python.json")
    varbench("check", "from-python.json")
    varbench("check", "from-program.json", "report.json", "--update")
    assert vb.check(varbench.folder / "from-program.json", ours).passed
    assert pickle.loads(pickle.dumps(ours)).json == ours.json


def test_the_gate_fails_a_noisier_function():
    def report(scale):
        f = vb.integrand("f", lambda x: 1 + scale * (x[:, 0] - 0.5), dimension=1, exact=1)
        return vb.run([f], replicates=1024, **SMALL)
    outcome = vb.check(report(1), report(2))
    assert not outcome
    assert {change.cell for change in outcome.changes if change.worse} == {"f/plain/independent"}


def test_the_command_line_does_not_gate_python_code_by_its_old_formula(varbench):
    report = vb.run([SQUARE], **SMALL)
    assert report.cells[0]["python"]["traced"]
    report.save_baseline(varbench.folder / "baseline.json")
    report.save(varbench.folder / "report.json")
    varbench("check", "copied.json", "baseline.json", "--update")
    for arguments in (["baseline.json"], ["report.json"], ["copied.json"], ["baseline.json", "--update"]):
        assert "functions in Python" in varbench.refuses("check", *arguments)
    varbench("check", "baseline.json", "report.json")


def test_a_baseline_is_saved_by_the_rule_of_the_command_line(tmp_path):
    path = tmp_path / "baseline.json"
    vb.run(SUITE, timing=False).save_baseline(path)
    whole, part = path.read_text(), vb.run(SUITE, filter="ramp/*")
    with pytest.raises(ValueError, match="holds less"):
        part.save_baseline(path)
    part.save_baseline(path, filter="ramp/*")
    assert path.read_text() == whole
    part.save_baseline(path, force=True)
    assert "disk/plain" not in path.read_text()


def test_a_reports_paths_outlast_a_pickle_and_a_change_of_folder(varbench, monkeypatch):
    monkeypatch.chdir(varbench.folder)
    pickled = pickle.dumps(vb.run(varbench.write("project/suite.json", SUITE), timing=False))
    monkeypatch.chdir("project")
    pickle.loads(pickled).save("report.json")
    assert varbench.read("project/report.json")["context"]["suite_origin"]["file"] == "suite.json"


def test_a_failed_program_is_printed_whatever_its_stderr_and_saved_without_it(monkeypatch):
    monkeypatch.setenv("SAID", "中" * 300 + "x")
    # Python ignores SIGPIPE, and the loop would never end if it did too.
    command = ["sh", "-c", 'while :; do echo 1; done | head -1; echo "$SAID" >&2; exit 3']
    report = vb.run({"programs": [{"name": "p", "command": command, "replicates": 1, "timeout": 60}]})
    assert "exit status 3" in repr(report) and "中x" in repr(report)
    assert "中" not in str(report.json)


def test_points_and_the_catalog_are_the_command_lines(varbench):
    varbench("points", "sobol", "--samples", 32, "--dimension", 3, "--sets", 2, "--seed", 9, "-o", "p.npy")
    assert np.array_equal(vb.points("sobol", 32, 3, sets=2, seed=9), np.load(varbench.folder / "p.npy"))
    assert vb.catalog("samplers") == json.loads(varbench("list", "samplers", "--json").stdout)
    assert vb.describe("ball(dimension=8)") == varbench("describe", "ball(dimension=8)").stdout
    assert python("-m", "varbench", "list").stdout == varbench("list").stdout


def test_analyze_takes_arrays_and_frames():
    estimates = 1 + np.random.default_rng(1).normal(size=(2, 200)) / np.sqrt([[16], [64]])
    cell, = vb.analyze(estimates, [16, 64], exact=1).cells
    variances = [size["variance"]["value"] for size in cell["measurements"]]
    assert variances == pytest.approx(estimates.var(1, ddof=1))
    frame = pd.DataFrame({"n": np.repeat([16, 64], 200), "estimate": estimates.ravel()})
    assert vb.analyze(frame, columns={"samples": "n"}, exact=1).cells == [cell]
    assert (cell["verdict"], vb.analyze(estimates, [16, 64], exact=1.2).cells[0]["verdict"]) == (
        "no-bias-found", "biased")


def test_a_report_as_a_frame_figures_and_html():
    marked_up = vb.integrand("<b>", SQUARE.f, dimension=1, trace=False)
    report = vb.run([marked_up], **SMALL | {"samples": [16, 64]})
    variances = [size["variance"]["value"] for size in report.cells[0]["measurements"]]
    assert list(report.to_pandas()["variance"]) == pytest.approx(variances)
    assert [(figure.get_label(), len(figure.axes) > 0) for figure in report.plot()] == [("<b>", True)]
    html = report._repr_html_()
    assert "<b>" not in html and "&lt;b&gt;" in html and ">interpreted</td>" in html


@pytest.mark.parametrize("keys", [{"integrands": ["dsk"]}, {"integrands": ["disk"], "replicates": 0},
                                  {"integrands": ["disk"], "sampler": ["sobol"]},
                                  {"integrands": [{"name": "f", "dimension": 1, "f": "sine(x1)"}]}])
def test_bad_input_has_the_command_lines_message(varbench, keys):
    with pytest.raises(ValueError) as refused:
        vb.run(**keys)
    message = varbench.refuses("run", varbench.write("s.json", keys))
    assert str(refused.value).removeprefix("suite: ") in message


@pytest.mark.parametrize("kind", ["integrands", "samplers", "estimators"])
def test_an_exception_comes_back_with_its_traceback(kind):
    calls = []

    def soon_fails(result):
        calls.append(1)
        return result if len(calls) < 40 else {}["missing"]
    part = {"integrands": vb.integrand("f", lambda x: soon_fails(x[:, 0]), dimension=1, exact=0.5),
            "samplers": vb.sampler("s", lambda n, d, seed: soon_fails(vb.points("sobol", n, d, seed=seed))),
            "estimators": vb.estimator("e", lambda f, d, n, seed: soon_fails(0.5))}[kind]
    with pytest.raises(KeyError) as raised:
        vb.run(**SMALL | {"integrands": ["disk"], kind: [part]})
    assert traceback.extract_tb(raised.tb)[-1].name == "soon_fails"
    assert vb.run(["disk"], **SMALL).cells[0]["verdict"] == "no-bias-found"


def test_scipys_engines_have_the_variance_of_ours():
    # Off the diagonal, most of the variance is additive, so a Latin hypercube stands far from independent
    # points. For a sum s of two uniforms, E|s - a| = 1 - a + a^3 / 3.
    kink = vb.integrand("kink", lambda x: abs(x.sum(axis=1) - 0.7), dimension=2, exact=0.3 + 0.7**3 / 3)
    report = vb.run([kink], replicates=1500, probes=False, **SMALL | {
        "samplers": [qmc.Sobol(1), qmc.LatinHypercube, "sobol", "latin-hypercube", "independent"]})
    cells = {cell["sampler"]: cell for cell in report.cells}

    def distance(a, b):
        """Of two variances, in standard errors of the difference."""
        one, other = (cells[name]["measurements"][0]["variance"] for name in (a, b))
        error = math.hypot(*(math.log(side["high"] / side["low"]) / 3.92 for side in (one, other)))
        return abs(math.log(one["value"] / other["value"])) / error
    assert distance("Sobol", "sobol") < 3.5 and distance("LatinHypercube", "latin-hypercube") < 3.5
    assert distance("Sobol", "latin-hypercube") > 3.5 and distance("LatinHypercube", "independent") > 3.5
    assert {cell["verdict"] for cell in report.cells} == {"no-bias-found"}


def test_an_engine_keeps_its_settings():
    cell = measure(SQUARE, sampler=qmc.Sobol(1, scramble=False), samples=[4])
    assert cell["measurements"][0]["bias"]["value"] == pytest.approx((1 + 4 + 9) / 64 - 1 / 3)


def test_an_engine_goes_on_from_where_it_stands():
    # The points 4 to 7 of van der Corput's sequence are the odd eighths.
    cell = measure(SQUARE, sampler=qmc.Sobol(1, scramble=False).fast_forward(4), samples=[4])
    assert cell["measurements"][0]["bias"]["value"] == pytest.approx((1 + 9 + 25 + 49) / 256 - 1 / 3)


def test_an_engine_may_call_its_seed_rng():
    class Engine(qmc.QMCEngine):
        def __init__(self, d, *, rng=None):
            super().__init__(d)
            self.source = np.random.default_rng(rng)

        def _random(self, n=1, *, workers=1):
            return self.source.random((n, self.d))
    plain = vb.sampler("Engine", lambda n, d, seed: np.random.default_rng(seed).random((n, d)))
    assert measure(SQUARE, sampler=Engine, samples=[16]) == measure(SQUARE, sampler=plain, samples=[16])


@pytest.mark.parametrize("distribution, traced", [(stats.expon(scale=2), True), (stats.chi2(2), False)])
def test_a_frozen_distribution_is_a_technique(distribution, traced):
    # With p = exp(-x / 2) / 2, the variance of f / p is the integral of 2 exp(-3 x / 2), less 1.
    decay = vb.integrand("decay", lambda x: np.exp(-x[:, 0]), [(0, np.inf)], exact=1, techniques=distribution)
    cell = measure(decay, "importance", samples=[64], replicates=2000)
    assert cell["python"]["traced"] == traced
    assert cell["measurements"][0]["variance"]["value"] == pytest.approx(1 / 3 / 64, rel=0.13)


def test_own_estimators_rank_beside_the_built_ins():
    def mean(f, d, n, seed):
        return f(np.random.default_rng(seed).random((n, d))).mean()
    estimators = ["plain", vb.estimator("mean", mean),
                  vb.estimator("short", lambda *given: 0.9 * mean(*given))]
    report = vb.run([SQUARE], **SMALL | {"estimators": estimators})
    verdicts = {id: cell["verdict"] for id, cell in by_id(report.json).items()}
    assert verdicts == {"square/plain/independent": "no-bias-found",
                        "square/mean/own-points": "no-bias-found", "square/short/own-points": "biased"}
    assert report.has_finding()


@pytest.mark.parametrize("gain, verdict", [(1, "no-bias-found"), (0.5, "biased")])
def test_an_own_estimator_is_judged_by_its_estimates_and_charged_for_its_evaluations(gain, verdict):
    def weighted(f, d, n, seed):
        # f has no variance, but under x = u^3 its weighted values are 3 sqrt(u).
        u = np.random.default_rng(seed).random((10 * n, d))
        return gain * (f(u**3) * 3 * u[:, 0]**2).mean()
    pole = vb.integrand("pole", "x1^(-0.5)", dimension=1, exact=2)
    report = vb.run([pole], estimators=[vb.estimator("own", weighted)], samples=[64, 256], timing=False)
    assert report.cells[0]["verdict"] == verdict
    if gain == 1:
        # Their variance is 1/2, so a relative error of 0.001 takes 125,000 evaluations.
        cost = re.search(r"own/own-points +≈?([\d,]+)", str(report))[1]
        assert float(cost.replace(",", "")) == pytest.approx(125_000, rel=0.3)


def test_each_assertion_passes_what_is_right_and_fails_what_is_not():
    cell, variance = measure(SQUARE), 4 / 45 / 4096
    techniques = [vb.technique(name, np.sqrt, lambda x, power=power: (power + 1) * x[:, 0] ** power)
                  for name, power in (("right", 1), ("wrong", 2))]
    sampled = vb.integrand("f", SQUARE.f, dimension=1, techniques=techniques)
    for assertion, right, wrong in [
            (assert_unbiased, [cell], [measure(vb.integrand("f", SQUARE.f, dimension=1, exact=0.34))]),
            (assert_variance_below, [cell, 1.4 * variance], [cell, 0.9 * variance]),
            (assert_converges_at_rate, [cell, -0.5], [cell, -1]),
            (assert_samples_its_pdf, [sampled, "right"], [sampled, "wrong"])]:
        assertion(*right)
        with pytest.raises(AssertionError, match="but got"):
            assertion(*wrong)


def test_the_progress_bar_is_drawn_and_erased(capsys):
    vb.run(["disk"], progress=True, **SMALL)
    assert re.fullmatch(r"(\r.* \[[#-]+\] +\d+% *)+\r +\r", capsys.readouterr().err)


ENDLESS = {"traced": "[vb.integrand('f', lambda x: x[:, 0], dimension=1, exact=0.5)]",
           "interpreted": "[vb.integrand('f', lambda x: x[:, 0], dimension=1, exact=0.5, trace=False)]",
           "program": "programs=[{'name': name, 'command': ['sleep', '1000']} for name in 'abcdefgh']"}


@pytest.mark.parametrize("kind", ENDLESS)
def test_ctrl_c_stops_a_run_that_would_take_long(kind):
    done = python("-c", f"""if True:
        import os, signal, threading, varbench as vb
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            vb.run({ENDLESS[kind]}, samples=[1 << 30], replicates=100, estimators=["plain"],
                   samplers=["independent"])
        except KeyboardInterrupt:
            print(len(vb.run(["disk"], **{SMALL}).cells))""")
    assert (done.stdout, done.stderr) == ("1\n", "")


@pytest.mark.parametrize("kind", ["traced", "interpreted", "blocked"])
def test_a_run_in_a_daemon_thread_lets_the_process_end(kind):
    blocked = "['disk'], estimators=[vb.estimator('e', lambda *_: [time.sleep(0.001) for _ in range(10**9)])]"
    arguments = blocked if kind == "blocked" else ENDLESS[kind] + ", estimators=['plain']"
    done = python("-c", f"""if True:
        import sys, threading, time, varbench as vb
        def run():
            vb.run({arguments}, samples=[1 << 30], replicates=100, samplers=["independent"])
        threading.Thread(target=run, daemon=True).start()
        class Slow:
            def __del__(self, sleep=time.sleep):
                sleep(0.2)  # The daemon gets its turn while the interpreter is taken down.
        sys.slow = Slow()
        time.sleep(1)""")
    assert (done.returncode, done.stderr) == (0, "")


def test_threads_and_forks_give_the_same_cells():
    done = python("-W", "ignore", "-c", f"""if True:
        import multiprocessing, concurrent.futures, varbench as vb
        def cells(threads):
            own = [vb.integrand("f", lambda x: x[:, 0], dimension=1, trace=trace) for trace in (True, False)]
            return [vb.run([f, "disk"], threads=threads, **{SMALL}).cells for f in own]
        first = cells(8)
        with multiprocessing.get_context("fork").Pool(2) as processes:
            results = processes.map(cells, [None, 1, 2, 64])
        with concurrent.futures.ThreadPoolExecutor(3) as threads:
            results += threads.map(cells, [None, 1, 2, 64])
        print(results == [first] * 8)""")
    assert (done.stdout, done.stderr) == ("True\n", "")


def test_importing_leaves_the_slow_packages_alone():
    done = python("-c", "import sys, varbench; print({'scipy', 'pandas', 'matplotlib'} & set(sys.modules))")
    assert done.stdout == "set()\n"


def test_a_wheels_libraries_are_found_beside_it_alone(tmp_path):
    subprocess.run(["cmake", "--install", Path(vb.__file__).parents[2], "--component", "python", "--prefix",
                    tmp_path], check=True, capture_output=True)
    carried = list((tmp_path / "varbench/lib").rglob("*.so*"))
    assert not re.search(r"\(R(UN)?PATH\)", subprocess.check_output(["readelf", "-d", *carried], text=True))
    done = python("-c", "import varbench; print(open('/proc/self/maps').read())", cwd=tmp_path)
    loaded = re.findall(r"/\S*/lib(?:varbench|benchmark|tbb|OpenEXR)\S*", done.stdout)
    assert len(set(loaded)) >= 4 and all(name.startswith(str(tmp_path)) for name in loaded), done.stderr


def test_the_notebook_runs(root, tmp_path):
    cells = json.loads((root / "examples/python/tour.ipynb").read_text())["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    done = python("-c", code, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "baseline.json").exists()


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/python-tracing.md"])
def test_the_manuals_code_runs(root, tmp_path, page):
    blocks = BLOCK.findall((root / page).read_text())
    code, shown = ("".join(text for kind, text in blocks if kind == wanted) for wanted in ("python", "text"))
    tests = "[test() for name, test in dict(globals()).items() if name.startswith('test_')]"
    done = python("-c", code + tests, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert shown and not unprinted(shown.splitlines(), done.stdout), done.stdout
