"""An id leaves out options that have their default, which hides one value of a sweep. Labels show it."""

import re
from collections import defaultdict
from typing import Any, Iterable


def is_number(value: object) -> bool:
    return isinstance(value, (int, float)) and not isinstance(value, bool)


def settings(identifier: str) -> dict[str, str]:
    """`roulette(q=0.1,of=mis(beta=3))` has `q` and `of`."""
    parts, depth = [""], 0
    for letter in identifier.partition("(")[2][:-1]:
        depth += (letter in "([") - (letter in ")]")
        if letter == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += letter
    return {name: value for name, _, value in (part.partition("=") for part in parts if part)}


def without_option(label: str, option: str) -> str:
    """`mis(heuristic=power,beta=3)` without `beta` is `mis(heuristic=power)`."""
    setting = re.escape(option.rpartition(".")[2]) + r"=[^,()]*"
    return re.sub(rf"\({setting}\)|(?<=\(){setting},|,{setting}", "", label)


def spell_out_sweeps(descriptions: Iterable[dict[str, Any]]) -> None:
    """Beside `splitting(m=2)`, labels `splitting` as `splitting(m=4)`. Users' names and labels stay."""
    unnamed = [item for item in descriptions if item["label"] == item["id"] and item.get("options")
               and item["id"].partition("(")[0] == item["use"]]
    swept = defaultdict(set)
    for item in unnamed:
        for name in settings(item["id"]):
            swept[without_option(item["id"], name)].add(name)
    for item in unnamed:
        given = settings(item["id"])
        hidden = {name: f"{value:g}" for name, value in item["options"].items()
                  if name in swept[item["id"]] and name not in given and is_number(value)}
        if hidden:
            shown = [f"{name}={(given | hidden)[name]}" for name in item["options"] if name in given | hidden]
            item["label"] = f"{item['use']}({','.join(shown)})"
