"""Open a table's file, whichever kind it is."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import BinaryIO

import pyarrow as pa

from treekit.errors import TreekitError
from treekit.files import FilePath, decode, decoding, encoding_of, open_file, read_bytes
from treekit.tables import records
from treekit.tables.arrow import FileTable, cell_text, text_cells
from treekit.tables.delimited import read_delimited
from treekit.tables.headers import ROWS_SEARCHED, Clues, best_reading, filled, find_start
from treekit.tables.names import loose

_BYTES_FOR_ENCODING = 1 << 22
_CHARACTERS_FOR_LAYOUT = 1 << 20
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARFF = re.compile(r"(?i)(?:\s|%[^\r\n]*+)*+@relation\b")
#: A declaration and the comment after it, which the library takes for part of the type.
_ARFF_COMMENT = re.compile(
    r"""(?m)^([ \t]*@(?:'(?:\\.|[^'\\\n])*+'|"(?:\\.|[^"\\\n])*+"|\{[^{}'"\n]*+\}|[^%'"\n])*+)%.*"""
)
#: Types that the library misreads: it drops an integer's fraction, and knows no dates.
_ARFF_TYPE = re.compile(
    r"""(?im)^([ \t]*@attribute[ \t]+(?>'.*?'|".*?"|\S+)[ \t]+)(?:(integer)|date)\b.*"""
)
_JSON = re.compile(r"\s*+(?:(\[)\s*+[\[\]{]|\{)")
_NOT_READ = {
    b"\x1f\x8b": "is compressed. Unpack it",
    b"ARROW1": "is in Arrow's format. Save it as Parquet",
}


def read_parts(
    source: FilePath | BinaryIO,
    features: Sequence[str],
    columns: Sequence[str] | None = None,
    encoding: str | None = None,
    *,
    exploring: bool = False,
) -> Iterator[FileTable]:
    """Yield a file's rows in parts, at least one. The other arguments are those of `Clues`."""
    clues = Clues(features, columns, exploring)
    with _on_disk(source) as path, open(path, "rb") as stream:
        start = stream.read(8)
        stream.seek(0)
        for mark, cause in _NOT_READ.items():
            if start.startswith(mark):
                raise TreekitError(f"the table {cause}.")
        try:
            if start.startswith(b"PAR1"):
                from treekit.tables.parquet import read_parquet

                yield from read_parquet(path)
            elif start.startswith(_WORKBOOKS):
                yield _workbook(stream, clues)
            else:
                # Whole lines, since half a character would rule the right encoding out.
                encoding = encoding or encoding_of(
                    stream.read(_BYTES_FOR_ENCODING) + stream.readline()
                )
                with decoding(encoding):
                    yield from _text_file(path, encoding, clues)
        except (pa.ArrowException, UnicodeError, LookupError, OSError) as error:
            raise TreekitError(f"the table cannot be read ({error}). Save it again.") from error


def _text_file(path: str, encoding: str, clues: Clues) -> Iterator[FileTable]:
    with open(path, encoding=encoding, newline="") as text:
        head = text.read(_CHARACTERS_FOR_LAYOUT).removeprefix("\ufeff")
    if opening := _JSON.match(head):
        yield from (records.read_list if opening[1] else records.read_lines)(path, encoding)
    elif _ARFF.match(head):
        yield _arff(decode(read_bytes(path), encoding))
    else:
        yield from read_delimited(path, encoding, head, clues)


@contextmanager
def _on_disk(source: FilePath | BinaryIO) -> Iterator[str]:
    """Give a path for a table. What comes through a pipe is copied, as its start is read twice."""
    if isinstance(source, str | os.PathLike) and os.path.isfile(source):
        open_file(source).close()
        yield os.fspath(source)
        return
    stream = open_file(source) if isinstance(source, str | os.PathLike) else nullcontext(source)
    with stream as pipe, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        with open(path := os.path.join(folder, "rows"), "wb") as copy:
            shutil.copyfileobj(pipe, copy)
        yield path


def joined(parts: Iterator[FileTable]) -> FileTable:
    """Return all parts as one table."""
    first, *others = parts
    if not others:
        return first
    cells = pa.concat_tables([part.cells for part in (first, *others)])
    return FileTable(
        first.names,
        cells,
        0,
        first.separator,
        typed=first.typed,
        lacks_header=first.lacks_header,
        index_width=cells.num_columns - first.width,
        is_keyed=first.is_keyed,
    )


def _workbook(stream: BinaryIO, clues: Clues) -> FileTable:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(stream)
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in book.sheet_names
        }
    except CalamineError as error:
        raise TreekitError(
            f"the workbook cannot be read ({error}). Save it again, or as CSV. Unpack a zip file."
        ) from error
    heads = {
        name: [list(map(cell_text, row)) for row in rows[:ROWS_SEARCHED]]
        for name, rows in sheets.items()
    }
    name, wanted = best_reading(heads, clues), set(map(loose, clues.features))
    suitable = [
        title
        for title, rows in heads.items()
        if wanted and any(wanted <= set(map(loose, row)) for row in rows)
    ]
    if len(suitable) > 1:
        raise TreekitError(
            f"the sheets {suitable} all have the columns needed. Save the one that is "
            "meant on its own."
        )
    start = find_start(heads[name], clues)
    rows = (list(map(cell_text, row)) for row in sheets[name][start.row :])
    return FileTable(
        start.names,
        text_cells([row for row in rows if filled(row) and row != start.names], start.width),
        lacks_header=start.lacks_header,
    )


def _arff(text: str) -> FileTable:
    import arff

    try:
        lines = "\n".join(text.removeprefix("\ufeff").splitlines())
        lines = _ARFF_COMMENT.sub(lambda found: found[1].rstrip(), lines)
        content = arff.loads(
            _ARFF_TYPE.sub(lambda found: found[1] + ("numeric" if found[2] else "string"), lines)
        )
    except (arff.ArffException, ValueError) as error:
        # The library's own str() fails where the faulty value has a percent sign.
        cause = str(getattr(error, "message", error)).replace("%d", str(getattr(error, "line", "")))
        raise TreekitError(f"the ARFF cannot be read ({cause}). Correct it there.") from None
    names = [name for name, _ in content["attributes"]]
    table = FileTable(
        names, text_cells([list(map(cell_text, row)) for row in content["data"]], len(names))
    )
    table.nominal = {
        at: kind for at, (_, kind) in enumerate(content["attributes"]) if isinstance(kind, list)
    }
    return table
