"""Time stamps, such as 1:02, 00:01:02.500 and 3:04 PM."""

import re

# Patterns without groups, to build others from. Teams writes 0:0:5.120.
HALF_DAY = r"[AaPp]\.?\s?[Mm]\b\.?"
STAMP = rf"(?:\d{{1,3}}:\d\d?:\d\d?|\d{{1,3}}:\d\d)(?:[.,]\d{{1,9}})?(?!\d)(?:\s?{HALF_DAY})?"


def stamp_seconds(stamp: str, *, time_of_day: bool = False) -> float:
    """The seconds of a `STAMP`. Two numbers are minutes and seconds, unless they tell the time of day.

    >>> stamp_seconds("1:02"), stamp_seconds("1:02 am")
    (62.0, 3720.0)
    """
    parts = [float(number.replace(",", ".")) for number in re.findall(r"\d+(?:[.,]\d+)?", stamp)]
    half_day = re.search("[ap]", stamp.lower())
    if len(parts) == 2:
        parts = [*parts, 0.0] if half_day or time_of_day else [0.0, *parts]
    hours, minutes, seconds = parts
    if half_day and hours <= 12:
        hours = hours % 12 + (12 if half_day[0] == "p" else 0)
    return round(hours * 3600 + minutes * 60 + seconds, 3)
