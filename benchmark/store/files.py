"""The results folder: for each run a Parquet file of predictions, and one of provenance that vouches for it."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from benchmark.errors import InputError
from benchmark.files import atomic, private_folder, write_text

FORMAT_VERSION = 1

_TEXT = (
    "run_id setup entry status entry_key recipe role encoder head ensembler budget fingerprint images_digest "
    "score_kind device precision command failed_step error"
)
_JSON = ["definition", "parameters", "overrides", "pretrained_on", "versions", "exam"]
_JSON += ["steps", "diagnostics", "pictures", "remarks"]
RUNS = pa.schema(
    [
        *((name, pa.string()) for name in (*_TEXT.split(), *_JSON)),
        *((name, pa.int64()) for name in ("seed", "encoder_parameters", "format_version")),
        *((name, pa.float64()) for name in ("seconds", "label_fraction")),
        ("reads_ids", pa.bool_()),
        ("finished_utc", pa.timestamp("us")),
    ]
)
PREDICTIONS = pa.schema(
    [
        *((name, pa.string()) for name in ("run_id", "split", "sample_id", "patient_id", "label")),
        ("y_true", pa.int8()),
        ("score", pa.float64()),
        ("decision", pa.int8()),
        *((name, pa.string()) for name in ("source", "view", "sex")),
        ("age", pa.float64()),
    ]
)


def prediction_table(
    samples: pd.DataFrame, labels: Sequence[str], truth: np.ndarray, scores: np.ndarray, decisions: np.ndarray | None
) -> pa.Table:
    """A row for each label and sample, label by label. `truth` is NaN where a cell is ignored."""
    columns = samples.rename(columns={"id": "sample_id", "patient": "patient_id"})
    repeat = np.tile(np.arange(len(samples)), len(labels))
    arrays = {
        name: pa.array(columns[name], PREDICTIONS.field(name).type, from_pandas=True).take(repeat)
        for name in PREDICTIONS.names
        if name in columns
    }
    arrays["label"] = pa.array(labels, pa.string()).take(np.repeat(np.arange(len(labels)), len(samples)))
    arrays["y_true"] = pa.array(truth.T.ravel(), from_pandas=True).cast(pa.int8())
    arrays["score"] = pa.array(scores.T.ravel())
    arrays["decision"] = pa.nulls(len(repeat), pa.int8()) if decisions is None else pa.array(decisions.T.ravel())
    return pa.table(arrays)


@dataclass(frozen=True)
class Store:
    root: Path
    private: bool = True  # published reference predictions are not

    def predictions_file(self, run_id: str) -> Path:
        return self.root / "predictions" / f"{run_id}.parquet"

    def has(self, run_id: str) -> bool:
        """Whether the run is stored whole. If not, running it again mends it."""
        try:
            return all(
                pq.read_metadata(path).num_rows for path in (self._run_file(run_id), self.predictions_file(run_id))
            )
        except (OSError, pa.ArrowException):
            return False

    def write(self, run: dict[str, Any], predictions: pa.Table | None = None) -> None:
        """Without predictions the run is kept as a failure."""
        run_id = run["run_id"]
        failure = self._run_file(f"{run_id}-failed")
        if predictions is not None:
            ids = pa.repeat(run_id, len(predictions))
            table = predictions.append_column("run_id", ids).select(PREDICTIONS.names).cast(PREDICTIONS)
            self._write(table, self.predictions_file(run_id))
        row = run | {name: json.dumps(run.get(name), default=str) for name in _JSON}
        row["status"] = "failed" if predictions is None else "complete"
        row |= {"format_version": FORMAT_VERSION, "finished_utc": datetime.now(UTC).replace(tzinfo=None)}
        self._write(pa.Table.from_pylist([row], RUNS), failure if predictions is None else self._run_file(run_id))
        if predictions is not None:
            failure.unlink(missing_ok=True)

    def delete(self, run_id: str) -> None:
        for path in (self._run_file(run_id), self.predictions_file(run_id)):
            path.unlink(missing_ok=True)

    def make_latest(self, run_ids: Sequence[str]) -> None:
        """A stored run that is asked for again becomes the latest once more, as when an edit is undone."""
        runs = self.runs() if run_ids else []
        last_of_entry = {(run["setup"], run["entry"], run["seed"]): run for run in runs}
        last_of_setup = {run["setup"]: run for run in runs if run["status"] == "complete"}
        for run in [run for run in runs if run["run_id"] in run_ids and run["status"] == "complete"]:
            replaced = last_of_entry[run["setup"], run["entry"], run["seed"]] is not run
            if replaced or last_of_setup[run["setup"]]["exam"] != run["exam"]:
                self.write(run, self.predictions(run["run_id"]))

    def predictions(self, run_id: str) -> pa.Table:
        return self.read(self.predictions_file(run_id)).drop_columns("run_id")

    def runs(self) -> list[dict[str, Any]]:
        """Every run's provenance, oldest first."""
        return [row | {name: json.loads(row[name]) for name in _JSON} for row in self.runs_table().to_pylist()]

    def runs_table(self) -> pa.Table:
        tables = [RUNS.empty_table()]
        for path in sorted(self.root.glob("runs/*.parquet")):
            try:
                tables.append(self.read(path))
            except InputError:
                if path.exists() or path.is_symlink():  # else another run has just replaced this failure
                    raise
        return pa.concat_tables(tables).sort_by([("finished_utc", "ascending"), ("run_id", "ascending")])

    def read(self, path: Path, columns: list[str] | None = None) -> pa.Table:
        schema = RUNS if path.parent.name == "runs" else PREDICTIONS
        try:
            with pq.ParquetFile(path, page_checksum_verification=True) as file:
                table, whole, rows = file.read(columns), file.schema_arrow, file.metadata.num_rows
            # Checksums cover the values, but not the footer that says what and how many they are.
            if not whole.equals(schema) or (schema is RUNS and table["format_version"].to_pylist() != [FORMAT_VERSION]):
                raise ValueError(f"it is not in format {FORMAT_VERSION}; if it is newer, upgrade cxr-bench")
            if not 0 < rows == len(table):
                raise ValueError("rows are missing")
            return table
        except (OSError, ValueError, pa.ArrowException) as error:
            raise InputError(
                f"The result file {path} is damaged or missing ({str(error).strip()}). Restore it, or delete "
                f"{self._run_file(path.stem)} and run that entry again."
            ) from None

    def write_log(self, name: str, text: str) -> Path:
        path = self.folder("logs") / f"{name}.log"
        write_text(path, text)
        return path

    def keep_pictures(self, name: str, files: Sequence[Path]) -> str:
        for file in files:
            with atomic(self.folder("pictures") / name / file.name) as temporary:
                shutil.copyfile(file, temporary)
        return f"pictures/{name}"

    def folder(self, name: str) -> Path:
        return private_folder(private_folder(self.root) / name)

    def _run_file(self, run_id: str) -> Path:
        return self.root / "runs" / f"{run_id}.parquet"

    def _write(self, table: pa.Table, path: Path) -> None:
        if self.private:
            self.folder(path.parent.name)
        with atomic(path) as temporary:
            # No statistics: no checksum covers them, and DuckDB would skip rows on their word.
            pq.write_table(table, temporary, compression="zstd", write_page_checksum=True, write_statistics=False)
