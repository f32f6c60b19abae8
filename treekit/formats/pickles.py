"""Pickles of plain dicts, read without running any code from them."""

import io
import pickle
import re
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from treekit.errors import TreekitError, show
from treekit.formats import dicts
from treekit.formats.options import ReadOptions
from treekit.model.tree import Tree

#: How to load a pickle that the user trusts.
_TRUSTED = 'If you trust the file, load it yourself: treekit.load(joblib.load("model.pkl")).'
_PLAIN_TYPE = re.compile(r"[biufU]\d{1,5}")


class _DataType:
    """Stands in for `numpy.dtype`, to decode the NumPy scalars that keys so often are."""

    __slots__ = ("code", "order")

    def __init__(self, code: str) -> None:
        self.code, self.order = code, "="

    def __setstate__(self, state: Any) -> None:
        self.order = state[1]


def _scalar(kind: _DataType, data: bytes | str) -> Any:
    if not _PLAIN_TYPE.fullmatch(kind.code) or kind.order not in ("<", ">", "=", "|"):
        raise ValueError(f"it holds a NumPy value of type {show(kind.code)}")
    raw = data if isinstance(data, bytes) else data.encode("utf-8", "surrogateescape")
    return np.frombuffer(raw, kind.order + kind.code).item() if raw else ""


def _shallow(load: Callable[[Any], None]) -> Callable[[Any], None]:
    """Refuse tuples in tuples in tuples: hashing deep or shared ones can crash or never end."""

    def checked(self: Any) -> None:
        load(self)
        inner = [part for part in self.stack[-1] if isinstance(part, tuple | frozenset)]
        if len(inner) > 8 or any(
            isinstance(part, tuple | frozenset) for each in inner for part in each
        ):
            raise ValueError("its tuples are nested deeper than any tree's")

    return checked


class _PlainUnpickler(pickle._Unpickler):
    """The Python unpickler, as the C one allocates whatever a file claims to need."""

    dispatch: ClassVar[dict[int, Any]] = dict(pickle._Unpickler.dispatch)
    for _code in pickle.BYTEARRAY8 + pickle.EXT1 + pickle.EXT2 + pickle.EXT4:
        del dispatch[_code]
    for _code in pickle.TUPLE + pickle.TUPLE1 + pickle.TUPLE2 + pickle.TUPLE3 + pickle.FROZENSET:
        dispatch[_code] = _shallow(dispatch[_code])

    def find_class(self, module: str, name: str) -> Any:
        """Import nothing. A few harmless names get stand-ins, made anew so none can be altered."""
        stand_ins: dict[str, Any] = {
            "collections.OrderedDict": lambda pairs=(): dict(pairs),
            "collections.defaultdict": lambda *_: {},
            "builtins.dict": lambda: {},
            "__builtin__.dict": lambda: {},
            "_codecs.encode": lambda text, _: text.encode("latin-1"),
            "numpy.dtype": lambda code, *_: _DataType(code),
            "numpy.core.multiarray.scalar": lambda kind, data: _scalar(kind, data),
        }
        full = f"{module.replace('numpy._core', 'numpy.core')}.{name}"
        if full not in stand_ins:
            raise TreekitError(
                f"the pickle holds a {show(full)}, and loading that would run code. {_TRUSTED}"
            )
        return stand_ins[full]


def read_bytes(data: bytes, options: ReadOptions) -> Tree:
    """Return the tree in a pickle, from Python 2 or 3."""
    if data.startswith((b"\x78", b"\x1f\x8b")):
        raise TreekitError(
            f"the file is compressed, as joblib writes estimators. Unpack it. {_TRUSTED}"
        )
    if data.startswith(b"(d"):
        data = data.replace(b"\r\n", b"\n")  # Python 2 on Windows wrote these as text.
    unpickler = _PlainUnpickler(
        io.BytesIO(data), encoding=options.encoding or "utf-8", errors="surrogateescape"
    )
    try:
        source = unpickler.load()
    except TreekitError:
        raise
    except Exception as error:  # A damaged pickle can raise any kind.
        raise TreekitError(
            f"the pickle is damaged or cut short ({error!r:.200}). Save it again."
        ) from error
    return dicts.from_object(source, options)
