"""An evaluation report as tables that people read."""

from collections.abc import Iterator, Mapping
from typing import Any

import wcwidth

from etcdre.export.wording import line_text

Table = Mapping[str, Mapping[str, Any]]

_MEASURES = ("precision", "recall", "f1")
_NOT_SHARES = ("per_100_sentences",)
# By the prefix of a report's keys. A key that none of these maps names is shown under its own words.
_TASKS = {
    "facts_": "Facts from raw turns",
    "named_facts_": "Facts, speakers named",
    "link_": "Speaker-name links",
    "relation_": "Relations alone",
    "entity_pair_": "Entity pairs alone",
}
_TITLES = {
    "f1": "F1",
    "f1c": "F1c",
    "macro_f1": "Macro F1",
    "facts_macro_f1": "Facts, macro F1",
    "hit_at_k": "Hit@K",
    "per_relation": "Labelled pairs by relation",
    "facts_per_relation": "Facts by relation",
    "fact_free": "Texts without facts",
    "fact_free_accuracy": "Texts without facts left empty",
}
_BASELINE_NOTE = '"types only" reads no text: it ranks relations by how often they join the two entity types.'


def score_tables(report: Mapping[str, Any]) -> str:
    """Precision, recall and F1 of each task, then the single scores, then each breakdown. Shares are in percent."""
    singles = {key: value for key, value in report.items() if not isinstance(value, Mapping)}
    names = {"": "Labelled pairs" if "f1c" in report else "Triples", **_TASKS}
    tasks = {
        name: {measure: singles.pop(prefix + measure) for measure in _MEASURES}
        for prefix, name in names.items()
        if all(prefix + measure in singles for measure in _MEASURES)
    }
    tables = {"Task": tasks, "Measure": {_title(key): {"score": value} for key, value in singles.items()}}
    breakdowns = [key for key, value in report.items() if isinstance(value, Mapping)]
    tables |= {_title(key): report[key] for key in sorted(breakdowns, key=lambda key: key.endswith("per_relation"))}
    return "\n\n".join("\n".join(_lines(title, table)) for title, table in tables.items() if table)


def _lines(title: str, table: Table) -> Iterator[str]:
    columns = list(dict.fromkeys(column for row in table.values() for column in row))
    heading = [title, *map(_title, columns)]
    rows = [[line_text(name), *(_cell(row, column) for column in columns)] for name, row in table.items()]
    widths = [max(map(wcwidth.width, cells)) for cells in zip(heading, *rows, strict=True)]
    for name, *cells in (heading, ["-" * width for width in widths], *rows):
        yield "  ".join([wcwidth.ljust(name, widths[0]), *map(str.rjust, cells, widths[1:])])
    if title == _TITLES["hit_at_k"]:
        yield _BASELINE_NOTE


def _title(key: str) -> str:
    return _TITLES.get(key) or key.replace("_", " ").capitalize()


def _cell(row: Mapping[str, Any], column: str) -> str:
    if isinstance(value := row.get(column), int):
        return f"{value:,}"
    if value is None or row.get("predicted" if column == "precision" else "support") == 0:  # a share of nothing
        return "-"
    return f"{value if column in _NOT_SHARES else 100 * value:.1f}"
