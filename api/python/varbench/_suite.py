"""Turns a suite with Python objects in it into JSON, and the code that api/python/own_code.cpp registers."""
from __future__ import annotations

import json
import math
import os
import threading
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arrays import Array
from ._parts import Estimator, Integrand, Sampler, Technique, is_engine, sampler
from ._tracing import Function, examine, real_numbers, trial_uniforms

LISTS_OF_PARTS = ("integrands", "estimators", "samplers")
# The keys of an integrand's entry that belong to the suite, and not to the function.
SUITE_KEYS = ("label", "samples", "replicates", "bias_tolerance", "reference", "estimators", "samplers")


class Way(NamedTuple):
    """How an integrand runs, or one of its techniques."""

    integrand: str
    technique: str
    traced: bool
    reason: str


class CalledTechnique(NamedTuple):
    name: str
    uniforms: int
    sample: Function
    pdf: Function


class CalledIntegrand(NamedTuple):
    name: str
    # A formula's entry as JSON, with all that was traced. Its f is a stand-in, unless `f` is None.
    entry: str
    f: Function | None
    single_precision: bool
    techniques: list[CalledTechnique]


class CalledSampler(NamedTuple):
    name: str
    make: Callable[[int, int, int], Array]
    deterministic: bool
    single_precision: bool


class CalledEstimator(NamedTuple):
    name: str
    estimate: Callable[..., float]
    expected_bias: bool


@dataclass
class Code:
    ways: list[Way] = field(default_factory=list)
    integrands: list[CalledIntegrand] = field(default_factory=list)
    samplers: list[CalledSampler] = field(default_factory=list)
    estimators: list[CalledEstimator] = field(default_factory=list)
    # By kind and name: the user's object, and its entry in the suite.
    known: dict[tuple[str, str], tuple[Any, Any]] = field(default_factory=dict)

    def json(self, value: Any) -> str:
        return json.dumps(self.plain(value))

    def plain(self, value: Any, key: str = "") -> Any:
        """The value as a suite file would have it under this key."""
        if key == "samplers" and is_engine(value):
            value = self.engine_sampler(value)
        if isinstance(value, (Integrand, Sampler, Estimator)):
            return self.entry_of(value, key)
        if isinstance(value, (np.generic, np.ndarray)):
            return self.plain(value.tolist(), key)
        if isinstance(value, str):
            is_id = key in LISTS_OF_PARTS and "(" in value
            return json.loads(_core.parse_spec(value)) if is_id else value
        if isinstance(value, Mapping):
            return {name: self.plain(item, name) for name, item in value.items() if item is not None}
        if isinstance(value, Iterable):
            return [self.plain(item, key) for item in value]
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, (int, float)):
            return value if isinstance(value, int) or math.isfinite(value) else str(value)
        remedy = (f"wrap it in varbench.{key[:-1]}(name, ...)" if key in LISTS_OF_PARTS else
                  "give numbers, text, lists and dicts")
        raise ValueError(f"{key}: a suite cannot hold {value!r}; {remedy}")

    def engine_sampler(self, engine: Any) -> Sampler:
        name = (engine if isinstance(engine, type) else type(engine)).__name__
        if self.known.setdefault(("engine", name), (engine, sampler(name, engine)))[0] is not engine:
            raise ValueError(f"two engines are called '{name}'; name them with varbench.sampler")
        made: Sampler = self.known["engine", name][1]
        return made

    def entry_of(self, part: Integrand | Sampler | Estimator, key: str) -> Any:
        kind = type(part).__name__.lower()
        if key != kind + "s":
            raise ValueError(f"{key}: '{part.name}' is a Python {kind}; it can stand only in {kind}s")
        if (kind, part.name) not in self.known:
            entry: Any = {"use": f"python:{part.name}", "name": part.name}
            if isinstance(part, Integrand):
                entry = self.add_integrand(part, entry)
            elif isinstance(part, Sampler):
                self.samplers.append(called_sampler(part))
            else:
                called = CalledEstimator(part.name, partial(estimate, part), part.expected_bias)
                self.estimators.append(called)
            self.known[kind, part.name] = part, entry
        if self.known[kind, part.name][0] is not part:
            raise ValueError(f"two {kind}s are called '{part.name}'; give one of them another name")
        return self.known[kind, part.name][1]

    def add_integrand(self, part: Integrand, own_entry: dict[str, Any]) -> Any:
        keys = self.plain(part.keys)
        settings = {key: keys.pop(key) for key in SUITE_KEYS if key in keys}
        entry: dict[str, Any] = {"name": part.name, "f": "1", **keys}
        if isinstance(entry.get("dimension"), list) or "parameters" in entry:
            raise ValueError(f"integrand '{part.name}': make a sweep in Python, as a list of integrands")
        dimension = _core.dimension_of(json.dumps(entry))
        points = _core.into_domain(json.dumps(entry), np.ascontiguousarray(trial_uniforms(dimension).T)).T

        called_f = None
        if isinstance(part.f, str):
            entry["f"] = part.f
        else:
            f = examine(Function(part.f, f"the integrand '{part.name}'"), points, "x", self.obstacle(part))
            self.note(part.name, "", f.title, [f])
            entry["f"], called_f = (f.formulas[0], None) if f.formulas else ("1", f)

        formulas, called = [], []
        for item in part.techniques:
            made = self.add_technique(part, item, points) if isinstance(item, Technique) else self.plain(item)
            if isinstance(made, CalledTechnique):
                called.append(made)
            else:
                formulas.append(made)
        entry |= {"techniques": formulas} if formulas else {}
        if called_f is None and not called:
            return entry | settings
        single_precision = called_f is not None and called_f.single_precision
        self.integrands.append(
            CalledIntegrand(part.name, json.dumps(entry), called_f, single_precision, called))
        return own_entry | settings

    def add_technique(self, owner: Integrand, part: Technique, points: Array) -> Any:
        title, dimension = f"the technique '{part.name}' of '{owner.name}'", points.shape[1]
        u, obstacle = trial_uniforms(part.uniforms or dimension), self.obstacle(owner)
        sample = examine(Function(part.sample, f"the sample of {title}", dimension), u, "u", obstacle)
        pdf = examine(Function(part.pdf, f"the pdf of {title}"), points, "x", obstacle)
        self.note(owner.name, part.name, title, [sample, pdf])
        if sample.formulas and pdf.formulas:
            return {"name": part.name, "sample": sample.formulas, "pdf": pdf.formulas[0]}
        return CalledTechnique(part.name, u.shape[1], sample, pdf)

    def obstacle(self, part: Integrand) -> str:
        return "" if part.trace else "was given with trace=False"

    def note(self, integrand: str, technique: str, title: str, functions: list[Function]) -> None:
        called = next((function for function in functions if not function.formulas), None)
        reason = (f"{called.title} is interpreted, as it {called.obstacle}." if called else
                  f"{title} is traced, and runs without the interpreter.")
        self.ways.append(Way(integrand, technique, called is None, "T" + reason[1:]))


def points_of(part: Sampler, n: int, d: int, seed: int) -> Array:
    points = real_numbers(part.make(n, d, seed), f"the sampler '{part.name}'")
    if points.shape != (n, d) and (d > 1 or points.shape != (n,)):
        raise ValueError(f"the sampler '{part.name}' returned the shape {points.shape}; it must return {n} "
                         f"points of {d} axes, as {(n, d)}")
    return np.ascontiguousarray(points, float)


def called_sampler(part: Sampler) -> CalledSampler:
    """Tries whether it ignores its seed, and whether its points are coarse enough to cause a bias."""
    for d in (2, 1, 3, 4, 5, 6):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                sets = np.array([points_of(part, 64, d, seed) for seed in range(3)])
        except Exception:
            continue  # It may serve some dimensions alone. The run reports what matters.
        coarse = (sets * 2.0 ** 32 % 1 == 0).all() or (sets.astype(np.float32) == sets).all()
        return CalledSampler(part.name, partial(points_of, part), bool((sets == sets[0]).all()), bool(coarse))
    return CalledSampler(part.name, partial(points_of, part), False, False)


def estimate(part: Estimator, evaluate: Callable[[Array], Array], d: int, n: int, seed: int) -> float:
    lock, running = threading.Lock(), True

    def f(u: Any) -> Array:
        """The integrand as a function on the unit cube, at an (m, d) array of points."""
        points = np.asarray(u, float)
        if points.shape[1:] != (d,) and (d > 1 or points.ndim != 1):
            raise ValueError(f"f was given the shape {points.shape}; give it a row of {d} for each point")
        if points.size and not 0 <= points.min() <= points.max() <= 1:
            raise ValueError("f was given a point outside the unit cube; it maps that cube to the domain")
        with lock:
            if not running:
                raise ValueError("f was called after its estimate had been returned; use each call's own f")
            return evaluate(np.ascontiguousarray(points.reshape(-1, d).T))

    try:
        value = real_numbers(part.estimate(f, d, n, seed), f"the estimator '{part.name}'")
    finally:
        with lock:
            running = False
    if value.size != 1:
        raise ValueError(f"the estimator '{part.name}' returned the shape {value.shape}; it must return one "
                         "number")
    return float(value.item())
