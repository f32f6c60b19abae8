"""A scikit-learn tree, with one flower's path. The data is Fisher's, as scikit-learn ships it."""

from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeClassifier

import treekit as tk

iris = load_iris()
model = DecisionTreeClassifier(max_depth=3, random_state=0).fit(iris.data, iris.target)

tk.draw(
    model,
    feature_names=iris.feature_names,
    class_names=iris.target_names,
    title="Which iris is it?",
    noun="flower/flowers",
    highlight=iris.data[60],
).save("iris.png")
print("Wrote iris.png")
