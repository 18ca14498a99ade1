"""Finds what a function's values may not show: that it keeps state, draws random numbers or calls C."""
from __future__ import annotations

import random
import sys
import zlib
from collections import deque
from collections.abc import Iterator
from functools import partial
from types import BuiltinFunctionType, CodeType, FunctionType, MethodDescriptorType, MethodType, ModuleType
from typing import Any

import numpy as np

# Of a large container, this many items are compared, and its length.
MOST_ITEMS = 10_000
LIBRARIES = sys.stdlib_module_names | {"numpy", "scipy", "pandas"}
RANDOM_NAMES = {"random", "default_rng", "RandomState", "rvs", "urandom", "secrets"}
MEMORY_NAMES = {"ctypes", "__array_interface__", "from_buffer", "frombuffer", "memoryview", "tobytes"}


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in LIBRARIES


def is_compiled(thing: Any) -> bool:
    """Whether it is compiled code of the user's own, or of a package that we know nothing of."""
    kind = type(thing)
    if kind.__module__ in ("ctypes", "_ctypes", "_cffi_backend"):
        return True
    if isinstance(thing, MethodDescriptorType):
        return not is_library(thing.__objclass__.__module__)
    if isinstance(thing, BuiltinFunctionType) or kind.__name__ == "cython_function_or_method":
        return not is_library(thing.__module__ or type(getattr(thing, "__self__", None)).__module__)
    return False


def parts_of(thing: Any, names: set[str]) -> list[Any]:
    """What the thing leads to. `names` gathers the globals and attributes that the code so far mentions."""
    if isinstance(thing, FunctionType):
        cells = [cell.cell_contents for cell in thing.__closure__ or () if "empty" not in repr(cell)]
        if is_library(thing.__module__):
            return cells
        own = list(names_in(thing.__code__))
        names.update(own)
        # The function may import a module itself.
        return [*cells, thing.__defaults__, thing.__kwdefaults__, vars(thing),
                *(thing.__globals__.get(name, sys.modules.get(name)) for name in own)]
    if isinstance(thing, (ModuleType, type)):
        if is_library(thing.__name__ if isinstance(thing, ModuleType) else thing.__module__):
            return []
        return [value for name, value in vars(thing).items() if name in names or name == "__call__"]
    if isinstance(thing, MethodType):
        return [thing.__func__, thing.__self__]
    if isinstance(thing, (staticmethod, classmethod, property)):
        return [thing.fget if isinstance(thing, property) else thing.__func__]
    if isinstance(thing, partial):
        return [thing.func, thing.args, thing.keywords]
    if isinstance(thing, dict):
        return list(thing.values())
    if isinstance(thing, (list, tuple, set, deque)):
        return list(thing)
    # A built-in method, such as rng.normal or calls.append, knows its object.
    return [*getattr(type(thing), "__mro__"), getattr(thing, "__dict__", None),
            getattr(thing, "__self__", None)]


def value_of(thing: Any) -> Any:
    if isinstance(thing, np.ndarray):
        return zlib.crc32(thing.tobytes())
    if isinstance(thing, np.random.Generator):
        return repr(thing.bit_generator.state)
    if isinstance(thing, np.random.RandomState):
        return [value_of(part) for part in thing.get_state()]
    if isinstance(thing, random.Random) and not isinstance(thing, random.SystemRandom):
        return thing.getstate()
    if isinstance(thing, (int, float, complex, str, np.generic)) or type(thing).__module__ == "itertools":
        return repr(thing)
    return type(thing)


class Snapshot:
    """All that a function can reach through its closure, its globals and its object, and the global seeds."""

    def __init__(self, function: Any) -> None:
        names: set[str] = set()
        known = -1
        # Code that is found late may mention more of a module or a class that was found early.
        while known < len(names):
            known = len(names)
            self.walk(function, names)
        self.mentions_randomness = not names.isdisjoint(RANDOM_NAMES)
        self.reaches_memory: bool = self.reaches_memory or not names.isdisjoint(MEMORY_NAMES)

    def walk(self, function: Any, names: set[str]) -> None:
        self.values = [random.getstate(), [value_of(part) for part in np.random.get_state()]]
        seen: dict[int, Any] = {}
        queue = deque([function])
        while queue:
            thing = queue.popleft()
            self.values.append(value_of(thing))
            if id(thing) not in seen and not isinstance(thing, (int, float, str)):
                seen[id(thing)] = thing
                parts = parts_of(thing, names)
                self.values.append([len(parts)])
                queue.extend(parts[:MOST_ITEMS])
        self.reaches_memory = any(map(is_compiled, seen.values()))
