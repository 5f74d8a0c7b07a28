"""A column of times, as tables, JSON files and chat logs write them, into seconds."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime
from itertools import pairwise

from etcdre.time_stamps import HALF_DAY, STAMP, stamp_seconds
from etcdre.transcripts.faults import warn

DATE = r"\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4}\.?"
CLOCK = rf"(?:[上下]午|오[전후] |午[前後])?\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?{HALF_DAY})?"
BETWEEN = r",?\s{1,3}(?:(?:at|à|às|um|kl\.?) )?"

_DATED = re.compile(rf"(?P<date>{DATE})(?:{BETWEEN}(?P<clock>{CLOCK}))?")
_CLOCK_FIRST = re.compile(rf"(?P<clock>{CLOCK}), (?P<date>{DATE})")
_NUMBER = re.compile(r"-?\d{1,16}(?:[.,]\d{1,20})?(?= ?s?$)")
_STAMP = re.compile(rf"[\[(]?({STAMP})(?: ?(?:-->|[-–]) ?{STAMP})?[\])]?")
_ORDERS = {"day first": (2, 1, 0), "month first": (2, 0, 1), "year first": (0, 1, 2)}  # places of year, month, day
_EPOCH_SECONDS = 10**8  # a number above this is a Unix time, and one a thousand times higher is that in milliseconds


def is_time(value: str) -> bool:
    return bool(_NUMBER.match(value) or _STAMP.fullmatch(value) or _dated(value) or _iso_seconds(value) is not None)


def column_seconds(values: Sequence[object], *, milliseconds: bool = False) -> list[float | None]:
    """Seconds for each value. Dates count from the earliest one. What cannot be read is left out, with a warning."""
    texts = ["" if value is None else str(value).strip() for value in values]
    distinct = [text for text in dict.fromkeys(texts) if text]
    moments = _date_seconds({text: match for text in distinct if (match := _dated(text))})
    offsets: dict[str, float] = {}
    for text in distinct:
        if number := _NUMBER.match(text):
            seconds = float(number[0].replace(",", "."))
            seconds /= 1000 if milliseconds or seconds > 1000 * _EPOCH_SECONDS else 1
            (moments if seconds > _EPOCH_SECONDS else offsets)[text] = seconds
        elif stamp := _STAMP.fullmatch(text):
            offsets[text] = stamp_seconds(stamp[1])
        elif text not in moments and (moment := _iso_seconds(text)) is not None:
            moments[text] = moment
    earliest = min(moments.values(), default=0.0)
    known = {text: round(seconds, 3) for text, seconds in offsets.items()}
    known |= {text: round(seconds - earliest, 3) for text, seconds in moments.items()}
    if unread := [text for text in distinct if text not in known]:
        warn(f"left out {len(unread)} times such as {unread[0][:40]!r}; write seconds, h:mm:ss or 2024-05-31 14:30")
    return [known.get(text) for text in texts]


def _dated(text: str) -> re.Match[str] | None:
    return _DATED.fullmatch(text) or _CLOCK_FIRST.fullmatch(text)


def _iso_seconds(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _date_seconds(dated: dict[str, re.Match[str]]) -> dict[str, float]:
    """One order of day and month holds for a whole file: that in which every date exists and time runs forwards."""
    days = list(dict.fromkeys(match["date"] for match in dated.values()))
    readings = {order: ordinals for order in _ORDERS if (ordinals := _ordinals(days, order))}
    if len(readings) > 1:
        readings.pop("year first", None)  # rare with a year of two digits
    if not readings:
        return {}

    def steps_back(order: str) -> int:
        return sum(later < earlier for earlier, later in pairwise(readings[order]))

    best, *others = sorted(readings, key=lambda order: (steps_back(order), max(readings[order]) - min(readings[order])))
    for other in others:
        shifts = {one - another for one, another in zip(readings[best], readings[other], strict=True)}
        if steps_back(other) == steps_back(best) and len(shifts) > 1:
            warn(f"dates such as {days[-1]} could be day first or month first; the turns' times take them as {best}")
    ordinal = dict(zip(days, readings[best], strict=True))
    return {text: ordinal[match["date"]] * 86400 + _clock_seconds(match["clock"]) for text, match in dated.items()}


def _ordinals(days: list[str], order: str) -> list[int] | None:
    ordinals = []
    for text in days:
        year, month, day = (int(re.findall(r"\d+", text)[place]) for place in _ORDERS[order])
        try:
            ordinals.append(date(year + 2000 if year < 100 else year, month, day).toordinal())
        except ValueError:
            return None
    return ordinals


def _clock_seconds(clock: str | None) -> float:
    if clock is None:
        return 0.0
    half_day = " pm" if re.search("下午|오후|午後", clock) else " am" if not clock[0].isdigit() else ""
    return stamp_seconds(re.sub(r"(?<=\d)\.(?=\d)", ":", clock) + half_day, time_of_day=True)
