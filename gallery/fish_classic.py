"""A nested dict in the textbook style, through matplotlib's annotate and through Graphviz."""

import treekit as tk

fish = {"no surfacing": {0: "no", 1: {"flippers": {0: "no", 1: "yes"}}}}

drawing = tk.draw(fish, style="classic")
drawing.save("fish_annotate.png")
drawing.save("fish_graphviz.png", engine="graphviz")
