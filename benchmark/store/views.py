"""The DuckDB views over a results folder."""

from typing import Any

import pyarrow as pa

from benchmark.errors import InputError
from benchmark.store.files import PREDICTIONS, Store

_LATEST = """
    CREATE VIEW latest_runs AS SELECT * FROM runs WHERE status = 'complete'
    QUALIFY row_number() OVER (PARTITION BY setup, entry, seed ORDER BY finished_utc DESC, run_id DESC) = 1
"""
_PREDICTIONS = """
    CREATE VIEW predictions AS
    SELECT r.setup, r.entry, r.seed, p.* EXCLUDE (run_id), r.run_id, r.fingerprint
    FROM stored_predictions p JOIN latest_runs r USING (run_id)
"""


def connect(store: Store) -> Any:
    import duckdb

    # Nothing is fetched, and nothing spills outside the private folder.
    config: dict[str, Any] = {"autoinstall_known_extensions": False, "temp_directory": str(store.root / "predictions")}
    connection = duckdb.connect(config=config)
    connection.register("runs", store.runs_table())
    connection.execute(_LATEST)
    ids = [run_id for (run_id,) in connection.execute("SELECT run_id FROM latest_runs ORDER BY run_id").fetchall()]
    files = [store.predictions_file(run_id) for run_id in ids]
    for path in files:
        store.read(path)  # DuckDB does not look at checksums, and would return a damaged score
    if files:
        # DuckDB takes a path as a pattern, and a folder's name may hold brackets.
        patterns = ["".join(f"[{mark}]" if mark in "[*?" else mark for mark in str(path)) for path in files]
        connection.read_parquet(patterns, hive_partitioning=False).create_view("stored_predictions")
    else:
        connection.register("stored_predictions", PREDICTIONS.empty_table())
    connection.execute(_PREDICTIONS)
    return connection


def query(store: Store, text: str) -> pa.Table:
    import duckdb

    try:
        with connect(store) as connection:
            result = connection.sql(text)
            return pa.table({} if result is None else result)
    except duckdb.Error as error:
        raise InputError(str(error).strip()) from None
