"""What the page shows of a program whose result is a picture: its mean, noise and tiles that differ."""

from .data import Integrand, Json

# So many tiles are named below a picture, the surest first; all are outlined.
MOST_TILES_NAMED = 5


def displayed(value: float) -> int:
    """A linear value as a screen shows it."""
    return round(255 * float(min(max(value, 0), 1) ** (1 / 2.2)))


def grey_or_colour(values: list[float], channels: int, white: float) -> list[int]:
    """Red, green and blue for each pixel. Of fewer than three channels the first is shown."""
    picked = (0, 1, 2) if channels >= 3 else (0, 0, 0)
    return [displayed(values[first + channel] / white)
            for first in range(0, len(values), channels) for channel in picked]


def bright_level(values: list[float]) -> float:
    """A lamp would leave the rest black, so the brightest twentieth may burn out."""
    return sorted(values)[len(values) * 19 // 20] or max(values) or 1


def tile_text(tile: Json) -> str:
    channel = {"all": "The mean", "noise": "The noise"}.get(tile["channel"], tile["channel"])
    return (f"{channel} in {tile['width']} × {tile['height']} pixels "
            f"from ({tile['x']}, {tile['y']}), at N = {tile['samples'] or 'any'}: "
            f"{tile['expected']:.10g} expected, {tile['found']:.10g} found")


def render_views(integrand: Integrand, gate: Json | None) -> list[Json]:
    gated = {item["id"]: item["differences"] for item in gate["tiles"]} if gate else {}
    images = [(entry, size) for entry in integrand.entries for size in entry.cell["measurements"]
              if size["image"] and size["image"]["thumbnail"]]
    if not images:
        return []
    # One scale for all of the integrand's programs, so that they can be compared by eye.
    white, noisy = (max(bright_level(size["image"]["thumbnail"][part]) for _, size in images)
                    for part in ("mean", "deviation"))
    views = []
    for entry, size in images:
        image, small = size["image"], size["image"]["thumbnail"]
        tiles = (entry.cell["differences"] or []) + (gated.get(entry.cell["id"], []) if entry.old else [])
        tiles.sort(key=lambda tile: -tile["strength"])
        views.append({
            "name": entry.name, "samples": size["samples"],
            "columns": small["columns"], "rows": small["rows"],
            "width": image["width"], "height": image["height"],
            "mean": grey_or_colour(small["mean"], len(small["mean"]) // len(small["deviation"]), white),
            "noise": grey_or_colour(small["deviation"], 1, noisy),
            "white": f"{white:.3g}", "noisy": f"{noisy:.3g}",
            "tiles": tiles, "findings": [tile_text(tile) for tile in tiles[:MOST_TILES_NAMED]],
        })
    return views
