import json

import networkx as nx
import pytest
from hypothesis import given
from sklearn.tree import DecisionTreeClassifier

import treekit as tk
from tests.trees import AWKWARD_LABELS, FISH, INVESTMENT, PETALS, WEATHER, dicts


def _check_round_trip(source):
    tree, graph = tk.load(source), tk.to_networkx(source)
    assert nx.is_arborescence(graph)
    for attributes in (*graph.nodes.values(), *graph.edges.values()):
        assert "label" in attributes
        assert {type(value) for value in attributes.values()} <= {str, int, float, bool}
    data = json.loads(json.dumps(nx.node_link_data(graph, edges="edges"), allow_nan=False))
    data["edges"].reverse()
    copies = [
        graph,
        data,
        tk.loads(tk.dumps(tree, "graphml")),
        tk.loads(tk.dumps(tree, "node-link")),
    ]
    assert all(tk.load(copy) == tree for copy in copies)


@given(dicts())
def test_a_graph_keeps_everything(source):
    _check_round_trip(source)


def test_a_graph_keeps_awkward_labels_and_decisions():
    labels = [*AWKWARD_LABELS, "", " a ", "a\r\nb", "missing", '["a"]', "<= 1"]
    _check_round_trip({"a": {label: label for label in labels} | {0: None}})
    _check_round_trip(tk.loads(INVESTMENT))


def _graph(nodes, edges):
    graph = nx.DiGraph()
    graph.add_nodes_from((node, {"label": label}) for node, label in nodes.items())
    graph.add_edges_from((parent, child, {"label": label}) for parent, child, label in edges)
    return graph


def test_a_graph_with_labels_alone_is_read_like_a_dict():
    nodes = {"b": "low", "root": "size", "c": "colour", "d": 1, "e": 2}
    graph = _graph(
        nodes, [("root", "b", "<= 2"), ("root", "c", "> 2"), ("c", "d", "red"), ("c", "e", "blue")]
    )
    assert tk.to_dict(graph) == {"size": {"<= 2": "low", "> 2": {"colour": {"red": 1, "blue": 2}}}}
    assert tk.apply(graph, {"size": [2, 3], "colour": ["red", "blue"]}).tolist() == ["b", "e"]


def test_edits_take_effect(iris):
    graph, flower = tk.to_networkx(iris[0]), [5, 3, 1.4, 0.9]
    graph.edges[0, 1]["label"], graph.edges[0, 2]["label"] = "<= 1", "> 1"
    graph.nodes[1]["label"] = "small"
    assert tk.classify(graph, flower) == tk.predict(graph, [flower])[0] == "small"
    graph.remove_nodes_from(nx.descendants(graph, 2))
    assert tk.to_dict(graph, "cart")["right"] == "versicolor"
    graph.nodes[1]["label"] = "scent"
    graph.add_node("new", label="rose")
    graph.add_edge(1, "new", label="sweet")
    assert tk.classify(tk.load(graph), {"petal width (cm)": 0.2, "scent": "sweet"}) == "rose"


def _edited(source, edit):
    graph = tk.to_networkx(source)
    edit(graph)
    return graph


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (_edited(FISH, lambda graph: graph.add_edge(4, 0, label=0)), "cycle through 0, 2, 4"),
        (_edited(FISH, lambda graph: graph.add_edges_from([(7, 8), (8, 7)])), "cycle through 7, 8"),
        (_edited(FISH, lambda graph: graph.add_node("x", label="y")), r"two roots \(0, 'x'\)"),
        (_edited(FISH, lambda graph: graph.add_edge(0, 4, label=2)), "node 4 has two parents"),
        (_edited(FISH, lambda graph: graph.nodes[2].clear()), "node 2: the node has no label"),
        (_edited(FISH, lambda graph: graph.edges[0, 2].clear()), "the edge to 2 has no label"),
        (_edited(FISH, lambda graph: graph.remove_nodes_from([3, 4])), "lost its branches"),
        (_edited(PETALS, lambda graph: graph.edges[0, 1].update(label="<= 3")), "both sides"),
        (nx.DiGraph(), "empty"),
        (nx.path_graph(2), "no direction"),
    ],
)
def test_bad_graphs_are_refused(graph, message):
    with pytest.raises(tk.TreekitError, match=message):
        tk.load(graph)
    with pytest.raises(tk.TreekitError, match=message):
        tk.predict(graph, [{"no surfacing": 1, "flippers": 1}])


def test_entities_are_never_expanded():
    with pytest.raises(tk.TreekitError, match="entities"):
        tk.loads('<!DOCTYPE graphml [<!ENTITY a "aaaa">]><graphml>&a;</graphml>')


@pytest.mark.parametrize("source", [FISH, WEATHER, {"a<b": {'"x" & y': " \n", "": True, 2: 1.5}}])
def test_networkx_reads_these_files_and_writes_ones_that_are_read(source):
    tree, graph = tk.load(source), tk.to_networkx(source)
    data = json.loads(tk.dumps(tree, "node-link"))
    assert nx.utils.graphs_equal(nx.node_link_graph(data, edges="edges"), graph)
    assert tk.load(nx.parse_graphml(tk.dumps(tree, "graphml"))) == tree
    assert tk.loads("\n".join(nx.generate_graphml(graph, prettyprint=False))) == tree


DRAWN = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="urn:yed">
<key id="n" for="node" yfiles.type="nodegraphics"/>
<key id="e" for="edge" yfiles.type="edgegraphics"/>
<key id="l" for="node" attr.name="label"><default>rest</default></key>
<key id="m" for="edge" attr.name="missing" attr.type="boolean"><default>true</default></key>
<graph edgedefault="directed">
<node id="a"><data key="n"><y:ShapeNode><y:NodeLabel>wind</y:NodeLabel></y:ShapeNode></data></node>
<node id="b"><data key="l">play</data></node><node id="c"/>
<edge source="a" target="b"><data key="m">false</data>
<data key="e"><y:ArcEdge><y:EdgeLabel>weak</y:EdgeLabel></y:ArcEdge></data></edge>
<edge source="a" target="c"><data key="e"><y:ArcEdge><y:EdgeLabel>strong</y:EdgeLabel></y:ArcEdge>
</data></edge></graph></graphml>"""


def test_graphml_with_defaults_and_an_editors_labels():
    assert tk.to_dict(tk.loads(DRAWN)) == {"wind": {"weak": "play", ("strong", None): "rest"}}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"directed"', '"undirected"', "no direction"),
        ('target="c"', 'target="c" directed="false"', "no direction"),
        ('target="c"', 'target="b"', "two edges lead from 'a' to 'b'"),
        ('key="l"', 'key="z"', "it lacks 'z'"),
        (">false<", ">maybe<", "neither true nor false"),
        ("</graphml>", "", "line 12"),
    ],
)
def test_faulty_graphml(old, new, words):
    with pytest.raises(tk.TreekitError, match=words):
        tk.loads(DRAWN.replace(old, new))


@pytest.mark.parametrize("answers", [(1, 2), (0.5, -2.25), (True, "maybe")])
def test_answers_that_an_editor_has_turned_to_text(answers):
    tree = tk.load({"wind": dict(zip(("weak", "strong"), answers, strict=True))})
    graph = tk.to_networkx(tree)
    for _, attributes in graph.nodes(data=True):
        attributes["label"] = str(attributes["label"])
    assert tk.load(graph) == tree


@pytest.mark.parametrize(("labels", "side"), [(("<= 0.2", "> 0.2"), 0), (("< 0.7", ">= 0.7"), 1)])
def test_a_typed_threshold_keeps_its_own_number_on_its_side(labels, side):
    model, number = DecisionTreeClassifier().fit([[0], [1]], [0, 1]), float(labels[0][-3:])
    graph = tk.to_networkx(model)
    graph.edges[0, 1]["label"], graph.edges[0, 2]["label"] = labels
    assert tk.classify(graph, [number]) == tk.load(graph).classify([number]) == side


def test_a_short_threshold_of_the_source_stays_exact():
    model = DecisionTreeClassifier().fit([[0], [1]], [0, 1])
    model.tree_.threshold[0] = 0.2
    assert tk.loads(tk.dumps(model, "graphml")) == tk.load(model)
    assert tk.classify(tk.to_networkx(model), [0.2]) == model.predict([[0.2]])[0] == 1


def test_a_split_may_be_relabelled_with_a_further_position():
    graph = tk.to_networkx({"idx": 0, "value": 1, "left": "low", "right": "high"})
    graph.nodes[0]["label"] = 5
    assert tk.load(graph).classify({"x5": 2}) == "high"
