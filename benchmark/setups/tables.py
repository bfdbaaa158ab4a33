"""Reads CSV, Excel and Parquet tables as text, keeping row numbers for messages."""

import csv
import gzip
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmark.errors import InputError, listing, unknown

MAX_BYTES = 2**30
_EXCEL = (".xlsx", ".xlsm", ".xls", ".ods")
Row = tuple[str, ...]  # not lists, which the garbage collector would walk again and again


def fold(name: str) -> str:
    """A heading, label or keyword without its letter case and spacing."""
    return re.sub(r"[\s_]+", " ", name).strip().casefold()


@dataclass
class Table:
    """Cells are stripped text. The index is the row number that a spreadsheet shows."""

    path: Path
    cells: pd.DataFrame

    def __contains__(self, name: str) -> bool:
        return fold(name) in map(fold, self.cells.columns)

    def __getitem__(self, name: str) -> pd.Series:
        places = [i for i, heading in enumerate(self.cells.columns) if fold(heading) == fold(name)]
        if not places:
            raise unknown("column", name, self.cells.columns, f" in {self.path}")
        if len(places) > 1:
            raise InputError(f"{self.path}: columns {listing(i + 1 for i in places)} are all headed {name!r}.")
        return self.cells.iloc[:, places[0]]

    def parse(self, name: str, parser: Callable[[str], Any]) -> pd.Series:
        """Convert a column. `parser` raises ValueError with the cause, and is called once for each distinct text."""
        column = self[name]
        codes, texts = pd.factorize(column)
        values, faults = [], {}
        for text in texts:
            try:
                values.append(parser(text))
            except ValueError as error:
                faults[text] = error
        if faults:
            bad = column[column.isin(list(faults))]
            self.refuse((row, f"column {column.name!r}: {text!r} {faults[text]}") for row, text in bad.items())
        return pd.Series(values, dtype=None if values else object).take(codes).set_axis(column.index)

    def filled(self, name: str, parser: Callable[[str], str] | None = None) -> pd.Series:
        column = self.parse(name, parser) if parser else self[name]
        self.refuse((row, f"column {self[name].name!r} is empty") for row in column.index[column == ""])
        return column

    def refuse_repeats(self, values: pd.Series, what: str) -> None:
        repeated = values[values.duplicated()]
        first = {value: row for row, value in values[values.isin(repeated)][::-1].items()}
        self.refuse((row, f"{what} {value!r} is repeated from row {first[value]}") for row, value in repeated.items())

    def refuse(self, faults: Iterable[tuple[Any, str]]) -> None:
        """Raise for these (row, cause) pairs, if there are any."""
        lines = [f"{self.path}, row {row}: {cause}" for row, cause in faults]
        if lines:
            raise InputError(listing(lines, separator="\n"))


def read_table(
    path: Path,
    columns: Sequence[str] = (),
    *,
    header_row: int | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8-sig",
) -> Table:
    """`columns` are the headings that it must have. Empty rows are left out."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is past the limit of 1 GiB for a table.")
        rows = _rows(path, sheet, encoding, columns)
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"There is no file {path}.") from None
    except UnicodeError:
        raise InputError(f"{path} is not {encoding.removesuffix('-sig')} text. Save it as 'CSV UTF-8'.") from None
    except Exception as error:  # each format's library has errors of its own
        raise InputError(f"{path} cannot be read as a table: {error}") from error

    numbered = [(n, row) for n, row in enumerate(rows, 1) if n >= (header_row or 1) and "".join(row).strip()]
    if len(numbered) < 2:
        raise InputError(f"{path} has no rows under a header.")
    _refuse_title(path, numbered[:50], columns)
    (_, header), *body = numbered
    width = len(header)
    for number, row in body:
        if len(row) > width and "".join(row[width:]).strip():
            raise InputError(f"{path}, row {number}: {len(row)} cells, but the header has {width}.")
    even = [row if len(row) == width else (row + ("",) * width)[:width] for _, row in body]
    cells = pd.DataFrame(np.array(even, dtype=object), index=[n for n, _ in body], dtype=str)
    table = Table(path, cells.apply(lambda column: column.str.strip()).set_axis([h.strip() for h in header], axis=1))
    for name in columns:
        table[name]
    return table


def _refuse_title(path: Path, rows: list[tuple[int, Row]], columns: Sequence[str]) -> None:
    wanted = set(map(fold, columns))
    filled = [sum(bool(cell.strip()) for cell in row) for _, row in rows]
    if wanted:
        fits = [len(wanted & set(map(fold, row))) for _, row in rows]
    else:
        fits = [count > 1 and 2 * count >= max(filled) for count in filled]
    best = fits.index(max(fits))
    if best:
        header = rows[best][0]
        raise InputError(
            f"{path}, row {rows[0][0]}: this looks like a title above the header, which is in row {header}. "
            f"Delete the rows above the header, or set `header_row: {header}` for the dataset."
        )


def _rows(path: Path, sheet: str | None, encoding: str, columns: Sequence[str]) -> list[Row]:
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        frame = pd.read_parquet(path, dtype_backend="pyarrow")
        frame = frame.reset_index(drop=frame.index.name is None)
        cells = (_texts(frame.iloc[:, i]) for i in range(frame.shape[1]))
        return [tuple(map(_text, frame.columns)), *zip(*cells, strict=True)]
    if suffix in _EXCEL:
        return [tuple(map(_text, row)) for row in _sheet(path, sheet, columns)]
    with (gzip.open if suffix == ".gz" else open)(path, "rt", encoding=encoding, newline="") as file:
        text = file.read()
    stated = re.match(r"sep=(.)(?=[\r\n])", text)  # Excel's way to name the separator
    separator = stated[1] if stated else max(",;\t|", key=lambda mark: _evenness(text[:20_000], mark))
    text = text[stated.end() :] if stated else text
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[Row] = []
    try:
        rows.extend(map(tuple, reader))
    except csv.Error as error:
        raise InputError(f"{path}, row {len(rows) + 1}: a quotation mark is out of place ({error}).") from None
    return rows


def _evenness(sample: str, separator: str) -> tuple[int, int]:
    """How many lines the separator cuts into one same number of cells, and that number."""
    widths = [len(row) for row in csv.reader(io.StringIO(sample, newline=""), delimiter=separator)]
    return max(((widths.count(width), width) for width in set(widths) if width > 1), default=(0, 0))


def _sheet(path: Path, name: str | None, columns: Sequence[str]) -> list[list[Any]]:
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_path(path)
    if name is not None and name not in book.sheet_names:
        raise unknown("sheet", name, book.sheet_names, f" in {path}")
    names = [name] if name else book.sheet_names
    merges = path.suffix.lower() != ".ods"  # the library finds none there
    sheets = {title: _unmerged(book.get_sheet_by_name(title, load_merged_cells=merges)) for title in names}
    wanted = set(map(fold, columns))
    fitting = [t for t, rows in sheets.items() if any(wanted <= {fold(_text(c)) for c in row} for row in rows[:50])]
    if len(fitting) > 1:
        raise InputError(f"{path} has several sheets that could be meant: {listing(fitting)}. Name one with `sheet`.")
    return sheets[(fitting or names)[0]]


def _unmerged(sheet: Any) -> list[list[Any]]:
    """A merged cell's value stands in each cell that it covers, but not in a row with nothing else, as a title's."""
    rows = sheet.to_python(skip_empty_area=False)
    merged = sheet.merged_cell_ranges or ()
    bare = [list(row) for row in rows] if merged else []
    for (top, left), (bottom, right) in merged:
        for row, before in zip(rows[top : bottom + 1], bare[top : bottom + 1], strict=True):
            if left < len(row) and any(map(_text, before[:left] + before[right + 1 :])):
                row[left : right + 1] = [bare[top][left]] * len(row[left : right + 1])
    return rows


def _texts(column: pd.Series) -> list[str]:
    """`_text` of each value. Arrow writes the same digits for a plain fraction, in a third of the time."""
    if column.dtype.kind != "f":
        return list(map(_text, column.to_numpy(object).tolist()))
    values = column.to_numpy(float, na_value=np.nan)
    texts = pa.array(values).cast(pa.string()).to_numpy(zero_copy_only=False)
    plain = (abs(values) > 1e-4) & (abs(values) < 1e6) & (values != np.floor(values))
    texts[~plain] = list(map(_text, values[~plain].tolist()))
    return texts.tolist()


def _text(value: Any) -> str:
    if isinstance(value, float):  # spreadsheets keep the id 7 as 7.0
        return "" if value != value else str(int(value)) if value.is_integer() else repr(value)
    return "" if value is None or value is pd.NA else str(value)
