"""Time forests, each beside the library that trained it, with every core for both."""

import pickle
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import lightgbm as lgb
import numpy as np
import pandas as pd
import xgboost as xgb
from sklearn import ensemble
from sklearn.base import clone
from sklearn.datasets import make_classification

import treekit as tk
from benchmarks.timing import compare

_ROWS, _TRAINING = 100_000, 10_000


def _data() -> tuple[Any, Any, Any]:
    rows, labels = make_classification(
        _ROWS + _TRAINING, 20, n_informative=12, flip_y=0.15, random_state=0
    )
    rows = rows.astype(np.float32)
    return rows[_ROWS:], labels[_ROWS:], rows[:_ROWS]


def _models() -> Iterator[tuple[str, str, Any]]:
    """Yield 100-tree models with their default settings, and their libraries."""
    yield (
        "random forest",
        "scikit-learn",
        ensemble.RandomForestClassifier(n_jobs=-1, random_state=0),
    )
    yield "gradient boosting", "scikit-learn", ensemble.GradientBoostingClassifier(max_features=4)
    binned = ensemble.HistGradientBoostingClassifier(early_stopping=False)
    yield "histogram boosting", "scikit-learn", binned
    yield "XGBoost", "XGBoost", xgb.XGBClassifier(enable_categorical=True)
    yield "LightGBM", "LightGBM", lgb.LGBMClassifier(verbose=-1)


def _predict(work: str, name: str, library: str, model: Any, rows: Any) -> None:
    forest = tk.load(model)
    assert np.array_equal(forest.predict(rows), model.predict(rows))
    compare(work, name, partial(forest.predict, rows), {library: partial(model.predict, rows)})


def _untidy(rows: Any) -> pd.DataFrame:
    """Return rows as a frame with gaps, in which two columns are categories of text."""
    frame = pd.DataFrame(rows.astype(np.float64)).add_prefix("x")
    names = np.random.default_rng(0).permutation([f"kind {at}" for at in range(30)])
    for column in ("x0", "x1"):
        frame[column] = pd.Categorical.from_codes((frame[column] * 3 % 30).astype(int), names)
    return frame.mask(np.random.default_rng(0).random(frame.shape) < 0.05)


def forests() -> None:
    """100 trees on 100,000 rows, and on a few."""
    train, labels, rows = _data()
    for name, library, model in _models():
        model.fit(train, labels)
        _predict("100 trees, 100,000 rows", name, library, model, rows)
        ours = lambda model=model: tk.load(model).predict(rows)  # noqa: E731
        compare("the same, loading it too", name, ours, {library: partial(model.predict, rows)})
        _predict("the same, loaded, 10 rows", name, library, model, rows[:10])
        if library == name:
            model.fit(_untidy(train), labels)
            _predict("100,000 rows with gaps and text", name, library, model, _untidy(rows))


def forest_files() -> None:
    """Load 1,000 trees."""
    train, labels, _ = _data()
    deep = xgb.XGBRegressor(n_estimators=1000, learning_rate=0.02).fit(train, labels)
    light = lgb.LGBMRegressor(n_estimators=1000, verbose=-1).fit(train, labels).booster_
    untidy = _untidy(train)
    deep_untidy = clone(deep).set_params(enable_categorical=True).fit(untidy, labels)
    light_untidy = lgb.LGBMRegressor(n_estimators=1000, verbose=-1).fit(untidy, labels).booster_
    with tempfile.TemporaryDirectory() as folder:
        for name, library, model, reader in (
            ("model.json", "XGBoost", deep, xgb.Booster),
            ("model.ubj", "XGBoost", deep, xgb.Booster),
            ("model.txt", "LightGBM", light, lgb.Booster),
            ("gaps-and-text.ubj", "XGBoost", deep_untidy, xgb.Booster),
            ("gaps-and-text.txt", "LightGBM", light_untidy, lgb.Booster),
        ):
            model.save_model(path := Path(folder, name))
            peer = {library: partial(reader, model_file=path)}
            compare("Load 1,000 trees", f"{library}'s {name}", partial(tk.load, path), peer)
    grown = ensemble.RandomForestRegressor(1000, max_depth=8, max_features=2, n_jobs=-1)
    peer = {
        "unpickling": partial(pickle.loads, pickle.dumps(grown.fit(train[:2000], labels[:2000])))
    }
    compare("Load 1,000 trees", "a live random forest", partial(tk.load, grown), peer)
