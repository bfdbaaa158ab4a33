"""Tells what a table's columns hold, from their headings and cells."""

import re
from collections.abc import Iterable

from benchmark import IMAGE_SUFFIXES, NOTHING, Table, fold, parse_label

_HEADINGS = {
    "image": r"(image|img|file|dicom|dcm)?(path|file|filename|name|index)|image(id)?|img",
    "accession": r"acc(ession)?(number|no|nr|num|id)?",
    "study_uid": r"study(instance)?uid",
    "patient": r"(patient|pat|pt|subject)(id|number|no|nr|num)?|pid|mrn",
    "split": r"split|set|subset|partition",
    "view": r"view(position)?|projection",
    "age": r"(patient)?age(years|yrs)?",
    "sex": r"(patient)?(sex|gender)",
    "classes": r"class|label|labels|diagnosis|findings?|findinglabels|category",
}


def headed(table: Table, role: str) -> list[str]:
    """The columns whose heading says that they play this role."""
    return [name for name in table.cells if re.fullmatch(_HEADINGS[role], re.sub(r"[\W_]", "", name.casefold()))]


def image_column(table: Table) -> str | None:
    for name in filter(None, table.cells):
        if "mask" not in name.casefold() and table[name].str.lower().str.endswith(IMAGE_SUFFIXES).mean() > 0.5:
            return name
    return next((name for name in headed(table, "image") if fold(name) != "name"), None)


def label_share(table: Table, name: str) -> float:
    """The share of a column's filled cells that are labels."""
    counts = {text: count for text, count in table[name].value_counts().items() if fold(text) not in NOTHING}
    return sum(count for text, count in counts.items() if _is_label(text)) / max(1, sum(counts.values()))


def _is_label(text: str) -> bool:
    try:
        parse_label(text)
    except ValueError:
        return False
    return True


def findings(classes: Iterable[str]) -> tuple[list[str], str]:
    """Which classes to score, and why: all but the one that means healthy."""
    healthy = ("normal", "healthy", "negative", "neg", "control", "no finding", "none", "no", "0")
    return [
        name for name in classes if fold(name) not in healthy
    ], "every class but the healthy one, each against the rest"
