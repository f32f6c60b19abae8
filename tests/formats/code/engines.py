"""The real SQL engines, as functions from an expression and an Arrow table to the answers."""

import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from functools import reduce
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

POSTGRESQL_TYPES = {
    "double": "DOUBLE PRECISION",
    "float": "REAL",
    "int64": "BIGINT",
    "int32": "INTEGER",
    "bool": "BOOLEAN",
    "string": "TEXT",
}


def _numbered(table):
    return table.append_column("row number", pa.array(range(len(table))))


def _create(table, collation):
    def declared(kind):
        if pa.types.is_decimal(kind):
            return f"DECIMAL({kind.precision}, {kind.scale})"
        return POSTGRESQL_TYPES[str(kind)] + f" COLLATE {collation}" * (kind == pa.string())

    columns = (
        f""""{part.name.replace('"', '""')}" {declared(part.type)}""" for part in table.schema
    )
    return f"CREATE TABLE samples ({', '.join(columns)})"


def _records(table):
    return zip(*(column.to_pylist() for column in table.columns), strict=True)


def _query(expression):
    return f'SELECT {expression} FROM samples ORDER BY "row number"'


@contextmanager
def sqlite():
    def run(expression, table, *, any_case=False):
        table = _numbered(table)
        for at, part in enumerate(table.schema):
            if pa.types.is_decimal(part.type):  # SQLite stores these as floats.
                floats = [None if v is None else float(v) for v in table[at].to_pylist()]
                table = table.set_column(at, part.name, pa.array(floats, pa.float64()))
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.execute(_create(table, "NOCASE" if any_case else "BINARY"))
            marks = ", ".join("?" * table.num_columns)
            connection.executemany(f"INSERT INTO samples VALUES ({marks})", _records(table))
            return [answer for (answer,) in connection.execute(_query(expression))]

    yield run


@contextmanager
def duckdb():
    import duckdb

    def run(expression, table, *, any_case=False):
        connection.execute(f"SET default_collation = '{'NOCASE' * any_case}'")
        connection.register("samples", _numbered(table))
        return [answer for (answer,) in connection.execute(_query(expression)).fetchall()]

    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        yield run


def postgresql_program():
    """Debian keeps the server's programs off the path."""
    return str(max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default="pg_ctl"))


@contextmanager
def postgresql_server(pg_ctl):
    """A connection to a new server, which listens only on a socket in its own folder."""
    import psycopg

    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL does not run as root.
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def control(*arguments):
            command = [pg_ctl, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, capture_output=True)

        control("init", "-o", "-U tests -A trust -E UTF8 --locale=C --no-sync")
        settings = f"-k {folder} -p 5432 -c listen_addresses= -c fsync=off"
        control("start", "-l", f"{folder}/log", "-o", settings)
        try:
            with psycopg.connect(
                host=folder, port=5432, user="tests", dbname="postgres", autocommit=True
            ) as connection:
                yield connection
        finally:
            control("stop", "-m", "immediate")


@contextmanager
def postgresql(pg_ctl):
    def run(expression, table, *, any_case=False):
        table = _numbered(table)
        with connection.transaction(force_rollback=True):
            if any_case:
                rules = "provider = icu, locale = 'und-u-ks-level2', deterministic = false"
                connection.execute(f"CREATE COLLATION any_case ({rules})")
            connection.execute(_create(table, "any_case" if any_case else '"default"'))
            with connection.cursor().copy("COPY samples FROM STDIN") as copy:
                for record in _records(table):
                    copy.write_row(record)
            connection.execute("ANALYZE samples")
            return [answer for (answer,) in connection.execute(_query(expression))]

    with postgresql_server(pg_ctl) as connection:
        yield run


@contextmanager
def spark_session():
    """A session in local mode, on loopback."""
    from pyspark.sql import SparkSession

    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "localhost")
        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "OFF",
            "spark.local.dir": folder,
            "spark.sql.warehouse.dir": folder,
            # The quick compiler alone suits a short run.
            "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        }
        with SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as session:
            yield session, folder


def in_spark(session, folder, jobs):
    """Answer several pairs of an expression and a table in one query."""
    from pyspark.sql import functions
    from pyspark.sql.pandas.types import from_arrow_schema
    from pyspark.sql.types import VariantVal

    def plain(value):
        if isinstance(value, list):
            return list(map(plain, value))
        return json.loads(value.toJson()) if isinstance(value, VariantVal) else value

    parts = []
    for number, (expression, table) in enumerate(jobs):
        path, table = str(Path(tempfile.mkdtemp(dir=folder), "samples.parquet")), _numbered(table)
        pq.write_table(table, path)
        frame = session.read.schema(from_arrow_schema(table.schema)).parquet(path)
        answer = functions.expr(expression).alias(f"answer {number}")
        parts.append(frame.select(functions.lit(number).alias("job"), "row number", answer))
    whole = reduce(lambda one, other: one.unionByName(other, allowMissingColumns=True), parts)
    answers = [[] for _ in jobs]
    for row in sorted(whole.collect(), key=lambda row: row[:2]):
        answers[row[0]].append(plain(row[f"answer {row[0]}"]))
    return answers
