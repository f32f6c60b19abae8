import json
import os
import shutil
from pathlib import Path

import matplotlib
import pytest
from hypothesis import HealthCheck, settings
from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeClassifier

matplotlib.use("agg")
settings.register_profile(
    "quick",
    max_examples=int(os.environ.get("TREEKIT_EXAMPLES", "40")),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def program():
    """Find a system program. Without it a test skips, or fails where all are required."""

    def find(name):
        if path := shutil.which(name):
            return path
        stop = pytest.fail if os.environ.get("TREEKIT_REQUIRE_PROGRAMS") else pytest.skip
        return stop(f"{name} is not installed")

    return find


@pytest.fixture(scope="session")
def corpus():
    """Other people's trees and their answers, where they lie beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "corpus"
    if not folder.is_dir():
        pytest.skip("there is no corpus beside the checkout")
    entries = json.loads((folder / "manifest.json").read_text("utf-8"))
    return {entry["file"]: {**entry, "path": folder / entry["file"]} for entry in entries}


@pytest.fixture(scope="session")
def iris():
    data = load_iris(as_frame=True)
    labels = data.target_names[data.target]
    return DecisionTreeClassifier(random_state=0).fit(data.data, labels), data.data, labels


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "rows"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
