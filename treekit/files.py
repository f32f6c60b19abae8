"""Bytes in, whole files out."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from treekit.errors import TreekitError, show

FilePath: TypeAlias = str | os.PathLike[str]

MAX_FILE_BYTES = 1 << 30
#: With a Korean, Cyrillic or Western code page among them, words such as 是 and 否 are misread.
#: Python's codecs of the same names lack some characters that Windows saves.
_CODECS = {"GBK": "gb18030", "Big5": "cp950", "Shift_JIS": "cp932"}
_CODECS |= {name: name for name in ("UTF-8", "UTF-8-SIG", "UTF-16LE", "UTF-16BE")}


def open_file(path: FilePath) -> BinaryIO:
    """Open a file for reading."""
    try:
        return open(path, "rb")
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise TreekitError(f"cannot be read ({reason}). Check the path.") from error


def read_bytes(path: FilePath) -> bytes:
    """Return a file's content."""
    with open_file(path) as stream:
        _check_size(size := os.fstat(stream.fileno()).st_size)
        return stream.read() if size else read_stream(stream)  # A pipe tells no size.


def read_stream(stream: BinaryIO) -> bytes:
    """Return a stream's content, stopping at the size limit."""
    blocks: list[bytes] = []
    size = 0
    while block := stream.read(1 << 24):
        blocks.append(block)
        size += len(block)
        _check_size(size)
    return b"".join(blocks)


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise TreekitError("is larger than the limit of 1 GiB. Check that it is the right file.")


def encoding_of(data: bytes) -> str:
    """Return the encoding that turbohtml finds, by the method of Firefox, or else UTF-8."""
    from turbohtml.detect import Detection, detect

    # Not its `codec`, which replaces faulty bytes and cannot read a stream.
    found = detect(data, Detection(allowed=frozenset(_CODECS), threshold=0.01))
    return _CODECS[found.encoding or "UTF-8"]


@contextmanager
def decoding(encoding: str) -> Iterator[None]:
    """Put a failure to decode into words."""
    advice = "Save it as UTF-8, or name its encoding, such as cp1252."
    try:
        yield
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, "ignore")[-20:]
        raise TreekitError(
            f"is not {encoding} text, at the byte {error.object[error.start]:#04x} after "
            f"{show(before)}. {advice}"
        ) from error
    except (UnicodeError, LookupError) as error:
        raise TreekitError(f"is not readable as text ({error}). {advice}") from error


def decode(data: bytes, encoding: str | None = None) -> str:
    """Turn bytes into text."""
    with decoding(encoding := encoding or encoding_of(data)):
        return data.decode(encoding)


@contextmanager
def whole_file(path: FilePath) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is complete."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".treekit-{os.urandom(8).hex()}.tmp")
    try:
        if Path(path).is_char_device() or Path(path).is_fifo():
            with open(path, "wb") as device:  # One such as /dev/null must not be replaced.
                yield device
            return
        try:
            with open(draft, "xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise TreekitError(
            f"{path}: cannot be written ({error.strerror}). Nothing was changed. "
            "Check the folder, its permissions and its free space."
        ) from error


def write_whole(path: FilePath, content: bytes) -> None:
    """Write a file whole, or leave what was there."""
    with whole_file(path) as stream:
        stream.write(content)
