"""The rows of the one table."""

import operator
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from .bench import Bench

HEADER = "| Work | Input | Measured | Result (target) |\n|---|---|---|---|"
COMPARISONS = {"≥": operator.ge, "≤": operator.le}


@dataclass
class Figure:
    name: str
    value: float
    unit: str
    comparison: str | None = None
    target: float | None = None

    @property
    def met(self) -> bool | None:
        if self.comparison is None or self.target is None:
            return None
        return bool(COMPARISONS[self.comparison](self.value, self.target))

    def __str__(self) -> str:
        digits = 0 if abs(self.value) >= 100 else 1 if abs(self.value) >= 10 else 2
        text = f"{self.name} {self.value:,.{digits}f}{self.unit}".strip()
        if self.comparison is None:
            return text
        return f"{text} ({self.comparison} {self.target:g}{'' if self.met else ', **missed**'})"


@dataclass
class Row:
    """A measurement fills its row in as it goes, so that a late fault loses nothing before it."""

    work: str
    input: str = ""
    measured: list[Figure] = field(default_factory=list)
    results: list[Figure] = field(default_factory=list)
    fault: str | None = None

    def note(self, name: str, value: float, unit: str = " s") -> float:
        self.measured.append(Figure(name, value, unit))
        return value

    def result(
        self, name: str, value: float, unit: str = "×", *, at_least: float | None = None, at_most: float | None = None
    ) -> None:
        comparison = "≥" if at_least is not None else "≤" if at_most is not None else None
        self.results.append(Figure(name, value, unit, comparison, at_most if at_least is None else at_least))

    def markdown(self) -> str:
        results = [*map(str, self.results), *([f"**not measured:** {self.fault}"] if self.fault else [])]
        cells = (self.work, self.input, "; ".join(map(str, self.measured)), "; ".join(results))
        return "| " + " | ".join(" ".join(cell.replace("|", "\\|").split()) for cell in cells) + " |"

    def as_dict(self) -> dict[str, Any]:
        return asdict(self) | {"results": [asdict(figure) | {"met": figure.met} for figure in self.results]}


class Measurement(NamedTuple):
    work: str
    run: Callable[[Bench, Row], None]
