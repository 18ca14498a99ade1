"""Scales and ticks for the figures. Plain text keeps matplotlib's slow typesetting of formulas out of it."""

import math
from typing import Sequence

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
MOST_TICKS = 8


def log_limits(values: Sequence[float], below: float = 0.06) -> tuple[float, float]:
    """With margins that are shares of the span, which is at least a factor of two."""
    low, high = min(values), max(values)
    span = max(high / low, 2)
    spare = math.sqrt(span / (high / low))
    return low / spare / span ** below, high * spare * span ** 0.06


def decimal_label(digit: float, power: int) -> str:
    return f"{digit * 10.0 ** power:g}"


def power_label(digit: float, power: int) -> str:
    if power == 0:
        return str(digit)
    return ("10" if digit == 1 else f"{digit}×10") + str(power).translate(SUPERSCRIPTS)


def seconds_label(digit: float, power: int) -> str:
    if not -9 <= power <= 3:
        return power_label(digit, power) + " s"
    thousands = min(power // 3, 0)
    return f"{digit * 10 ** (power - 3 * thousands):g} {('s', 'ms', 'µs', 'ns')[-thousands]}"


def log_ticks(low: float, high: float, in_seconds: bool = False) -> dict[float, str]:
    label = seconds_label if in_seconds else decimal_label if 0.003 < low and high < 3e4 else power_label
    powers = range(math.floor(math.log10(low)), min(math.ceil(math.log10(high)), 307) + 1)
    for digits in ((1,), (1, 3), (1, 2, 5), (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)):
        ticks = [(digit * 10.0 ** power, label(digit, power)) for power in powers for digit in digits
                 if low <= digit * 10.0 ** power <= high]
        if len(ticks) >= 3:
            break
    return thinned(ticks)


def count_ticks(counts: Sequence[float]) -> dict[float, str]:
    """At the sizes that were measured."""
    def label(count: int) -> str:
        is_large_power = count > 99_999 and count.bit_count() == 1
        return "2" + str(count.bit_length() - 1).translate(SUPERSCRIPTS) if is_large_power else str(count)

    return thinned([(count, label(int(count))) for count in sorted(set(counts))])


def thinned(ticks: list[tuple[float, str]]) -> dict[float, str]:
    return dict(ticks[::math.ceil(len(ticks) / MOST_TICKS) or 1])
