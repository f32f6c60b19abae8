"""skops files, which hold estimators without holding code."""

import io
import zipfile

from skops import io as skops_io

from treekit.errors import TreekitError, listing
from treekit.files import MAX_FILE_BYTES
from treekit.formats import registry
from treekit.formats.options import ReadOptions
from treekit.model.forest import Model

#: skops leaves these to the caller. treekit only reads a tree's arrays, and checks them first.
_HARMLESS = {
    "sklearn.tree._tree.Tree",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    # Histogram boosting with categories keeps its check of the input as a partial function.
    "functools.partial",
    "sklearn.utils.validation.check_array",
    "numpy.dtype",
    "numpy.asarray",
    "numpy.dot",
    "sklearn.utils.extmath.safe_sparse_dot",
    "builtins.object",
    "sklearn.compose._column_transformer._RemainderColsList",
}


def read_bytes(data: bytes, options: ReadOptions) -> Model:
    """Return the tree or forest in a skops file."""
    try:
        if (
            sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist())
            > MAX_FILE_BYTES
        ):
            raise ValueError("it unpacks to more than 1 GiB")
        needed = skops_io.get_untrusted_types(data=data)
        unknown = [name for name in needed if name not in _HARMLESS]
        source = None if unknown else skops_io.loads(data, trusted=needed)
    except Exception as error:  # A damaged archive can raise any kind.
        raise TreekitError(
            f"the file is an archive, but not a whole skops file ({error!r:.200}). Save it "
            "again or, if it is a workbook, give it as the rows rather than the tree."
        ) from error
    if unknown:
        raise TreekitError(
            f"the file needs {listing(unknown)}, which could run code. If you trust it, load it "
            "yourself: treekit.load(skops.io.load(path, trusted=[...]))."
        )
    return registry.for_object(source, options).from_object(source, options)
