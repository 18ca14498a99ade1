"""index.html. Jinja writes the answers; the scripts draw the rest from JSON as it comes into view."""

import json
import math
from collections import defaultdict
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from . import overview
from .data import Data, Entry, Integrand, Json
from .labels import is_number
from .model import ALL_LINES, CHOSEN_LINES, Plot, rounded
from .style import Palette, family


def script_json(value: object) -> Markup:
    """Without a `<`, no text can end the script element that holds it."""
    text = json.dumps(value, default=vars, ensure_ascii=False, separators=(",", ":"))
    return Markup(text.replace("<", "\\u003c"))


def table_row(entry: Entry) -> Json:
    latest, cell = entry.latest or {}, entry.cell
    row = {name: rounded(latest[name]["value"])
           for name in ("rmse", "bias", "variance", "seconds", "efficiency") if latest.get(name)}
    if latest.get("bias"):
        row["margin"] = rounded((latest["bias"]["high"] - latest["bias"]["low"]) / 2)
    if latest.get("predicted_variance") is not None:
        row["predicted"] = rounded(latest["predicted_variance"])
    if cell["rate"]:
        row["rate"] = rounded(cell["rate"]["value"])
    standings = [[item["rank"], item["tied"], item["cost"] and rounded(item["cost"]), item["cost_text"],
                  item["speed_up_text"], item["notes"]] for item in entry.standings]
    return {**row, "id": cell["id"], "name": entry.name, "label": entry.label, "standings": standings,
            "reasons": overview.reasons(cell), "regressed": entry.regressed}


def picture(description: Json) -> Json | None:
    if not description.get("picture"):
        return None
    layers = [{"name": layer["name"], "values": [value and rounded(value) for value in layer["values"]]}
              for layer in description["picture"]["layers"]]
    return {"axes": description["picture"]["axes"], "layers": layers}


def integrand_json(integrand: Integrand, convergence: Plot, sweeps: list[int]) -> Json:
    cell = integrand.entries[0].cell
    return {
        **{key: integrand.description.get(key) for key in ("summary", "formula", "tags", "dimension")},
        "options": [f"{name} = {value}" for name, value in integrand.description["options"].items()
                    if is_number(value) and name not in ("dimension", "exact", "bias_tolerance")],
        "id": cell["integrand"],
        "exact": cell["exact"], "exact_error": cell["exact_error"], "picture": picture(integrand.description),
        "rankings": [{key: item[key] for key in ("caption", "by_time", "reference")}
                     for item in integrand.rankings],
        "convergence": convergence, "sweeps": sweeps, "rows": [table_row(item) for item in integrand.entries],
    }


def skipped_by_reason(report: Json) -> list[tuple[str, list[str]]]:
    ids = defaultdict(list)
    for skipped in report["skipped"]:
        ids[skipped["reason"]].append(skipped["id"])
    return sorted(ids.items(), key=lambda group: -len(group[1]))


def suite_text(suite: object) -> str:
    """A suite file, with a line for each entry."""
    def text(value: object) -> str:
        if isinstance(value, list) and any(isinstance(item, dict) for item in value):
            return "[\n" + ",\n".join(f"    {text(item)}" for item in value) + "\n  ]"
        return json.dumps(value, ensure_ascii=False)

    if not isinstance(suite, dict):
        return text(suite)
    return "{\n" + ",\n".join(f"  {text(key)}: {text(value)}" for key, value in suite.items()) + "\n}"


def bar_width(speed_up: float | None, largest: float) -> int:
    """In percent, on a log scale."""
    return round(100 * math.log(max(speed_up or 1, 1)) / math.log(max(largest, 10)))


def page_text(data: Data, palette: Palette, convergence: dict[Integrand, Plot],
              sweeps: dict[Integrand, list[Plot]]) -> str:
    entries = [entry for integrand in data.integrands for entry in integrand.entries]
    targets = range(len(data.targets))
    shared_sweeps = {id(plot): plot for plots in sweeps.values() for plot in plots}
    sweep_index = {key: index for index, key in enumerate(shared_sweeps)}
    environment = Environment(loader=FileSystemLoader(Path(__file__).parent / "web"), autoescape=True,
                              undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(script_json=script_json, bar_width=bar_width, skipped=skipped_by_reason,
                               suite_text=suite_text)
    return environment.get_template("index.html").render(
        data=data,
        cells=len(entries),
        winners=[[overview.winners(integrand, target) for integrand in data.integrands]
                 for target in targets],
        problems=overview.problems(data),
        grave=overview.GRAVE_PROBLEMS,
        places={entry.cell["id"]: index for index, item in enumerate(data.integrands)
                for entry in item.entries},
        setup={
            "integrands": [integrand.label for integrand in data.integrands],
            "targets": data.targets,
            "estimators": {name: palette.colours[name] for name in (family(e.estimator) for e in entries)},
            "samplers": {name: palette.dashes[name] for name in (family(e.sampler) for e in entries)},
            "all_lines": ALL_LINES, "chosen_lines": CHOSEN_LINES,
        },
        comparisons=[{"heat_map": overview.heat_map(data, target),
                      "profile": overview.profile_plot(data, target, palette)} for target in targets],
        integrands=[integrand_json(item, convergence[item], [sweep_index[id(plot)] for plot in sweeps[item]])
                    for item in data.integrands],
        sweeps=list(shared_sweeps.values()),
        plotly=Markup(get_plotlyjs()),
    )
