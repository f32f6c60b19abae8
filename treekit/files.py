"""Bytes in, whole files out."""

import os
import shutil
from pathlib import Path
from typing import BinaryIO, TypeAlias

from treekit.errors import TreekitError

FilePath: TypeAlias = str | os.PathLike[str]

MAX_FILE_BYTES = 1 << 30


def read_bytes(path: FilePath) -> bytes:
    """Return a file's content."""
    try:
        with open(path, "rb") as stream:
            _check_size(os.fstat(stream.fileno()).st_size)
            return read_stream(stream)
    except TreekitError:
        raise
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise TreekitError(f"cannot be read ({reason}). Check the path.") from error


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


def decode(data: bytes, encoding: str | None = None) -> str:
    """Turn bytes into text, in the named encoding or else the one that chardet finds."""
    import chardet

    # These two spell other scripts in plain ASCII, so they would rewrite ASCII labels.
    escapes = ("hz", "utf-7")
    name = (
        encoding
        or chardet.detect(data, max_bytes=len(data) + 1, exclude_encodings=escapes)["encoding"]
    )
    try:
        return data.decode(name or "utf-8")
    except (UnicodeError, LookupError) as error:
        raise TreekitError(
            f"is not readable as text ({error}). Save it as UTF-8, or name its encoding."
        ) from error


def write_whole(path: FilePath, content: bytes) -> None:
    """Write a file whole, or leave what was there."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".treekit-{os.urandom(8).hex()}.tmp")
    try:
        if Path(path).is_char_device() or Path(path).is_fifo():
            Path(path).write_bytes(content)  # A device such as /dev/null must not be replaced.
            return
        with open(draft, "xb") as stream:
            try:
                if target.exists():
                    shutil.copymode(target, draft)
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
                stream.close()
                os.replace(draft, target)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise TreekitError(
            f"{path}: cannot be written ({error.strerror}). Nothing was changed. "
            "Check the folder, its permissions and its free space."
        ) from error
