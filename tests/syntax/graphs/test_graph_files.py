import json
import math
import random
import re

import networkx as nx
import pytest

from patrec_base import InputError, LimitError, limits
from patrec_syntax import Grammar, graph_distance
from patrec_syntax.graphs.files import read_graph, read_graphs
from patrec_syntax.inputs.trees import as_tree

GXL = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE gxl SYSTEM "gxl-1.0.dtd">
<gxl xmlns:xlink="http://www.w3.org/1999/xlink"><graph id="g" edgemode="undirected">
<node id="a"><attr name="symbol"><String>É  </String></attr><attr name="x"><Integer> 7</Integer></attr></node>
<node id="b"><type xlink:href="schema.gxl#Atom"/><attr name="ring"><bool>true</bool></attr>
<attr name="pos"><tup><float>.5</float><Double>2</Double></tup></attr></node>
<edge from="a" to="b"><attr name="code"><string>007</string></attr></edge>
</graph></gxl>"""
YED = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">
<key for="node" id="d0" yfiles.type="nodegraphics"/><key for="edge" id="d1" yfiles.type="edgegraphics"/>
<key for="node" id="d2" attr.name="n" attr.type="int"><default> 4 </default></key>
<graph edgedefault="directed">
<node id="007" yfiles.foldertype="group"><data key="d2"/><data key="d0"><y:ProxyAutoBoundsNode><y:Realizers>
  <y:GroupNode><y:Geometry x="1.5" y="2"/><y:NodeLabel>open</y:NodeLabel></y:GroupNode>
  <y:GroupNode><y:Geometry x="0" y="0"/><y:NodeLabel>closed</y:NodeLabel></y:GroupNode>
  </y:Realizers></y:ProxyAutoBoundsNode></data>
  <graph edgedefault="directed"><node id="7"><port name="north"/><data key="d2">5</data></node></graph></node>
<edge source="007" target="7" targetport="north"><data key="d1">
  <y:GenericEdge><y:EdgeLabel>R<y:LabelModel/></y:EdgeLabel></y:GenericEdge></data></edge>
</graph></graphml>"""
GML = """Creator "a tool" # it's a 5" disk
graph [ directed 0
  node [ id A label 007 w Inf graphics [ x 1.0 ] ]
  node [ id 2 label "a
&amp; &#233;" tag "[]" tag 2 ]
  node [ id 3 ]
  edge [ source A target 2 directed 1 ] ]"""
JSON = """{"Directed": true, "nodes": [{"id": "a", "Label": "C"}, {"id": "b"}],
"links": [{"source": 1, "target": 0}]}"""
WRITERS = {
    ".graphml": nx.write_graphml,
    ".gml": nx.write_gml,
    ".json": lambda graph, path: path.write_text(json.dumps(nx.node_link_data(graph, edges="links"))),
    ".jsonl": lambda graph, path: path.write_text(
        json.dumps(nx.node_link_data(graph, edges="edges")) + "\n\n"
    ),
}


@pytest.fixture
def read(tmp_path):
    def read(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_graphs(tmp_path / name)

    return read


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_what_networkx_writes_comes_back(tmp_path, suffix, kind):
    graph = kind([(0, 1, {"weight": 1e-5}), (0, 1, {"weight": 2.0}), (1, 1, {"weight": 3.0})])
    graph.add_node(2, kind="alone")
    WRITERS[suffix](graph, tmp_path / f"g{suffix.upper()}")
    found = read_graph(tmp_path / f"g{suffix.upper()}")
    assert type(found) is kind
    assert [(int(u), int(v), data) for u, v, data in found.edges(data=True)] == list(graph.edges(data=True))
    assert [value for _, value in found.nodes(data="kind")] == [None, None, "alone"]
    assert not nx.get_node_attributes(found, "label")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_gxl_as_people_save_it(read, encoding):
    (graph,) = read("g.gxl", "\n" + GXL.replace("\n", "\r\n"), encoding)
    assert type(graph) is nx.Graph
    assert dict(graph.nodes(data=True)) == {
        "a": {"symbol": "É", "x": 7},
        "b": {"type": "Atom", "ring": True, "pos": (0.5, 2.0)},
    }
    assert list(graph.edges(data=True)) == [("a", "b", {"code": "007"})]


def test_gxl_follows_its_declared_encoding_and_is_directed_by_default(read):
    text = GXL.replace("UTF-8", "ISO-8859-2").replace("É", "Ł").replace(' edgemode="undirected"', "")
    (graph,) = read("g.gxl", text, "iso-8859-2")
    assert (graph.nodes["a"]["symbol"], graph.is_directed()) == ("Ł", True)


def test_a_list_names_its_files_and_classes(read):
    read("g.gxl", GXL)
    graphs = read("all.cxl", '<GraphCollection><x><print file="g.gxl" class="007"/></x></GraphCollection>')
    assert [(len(graph), graph.graph["class"]) for graph in graphs] == [(2, "007")]


def test_a_list_may_come_from_windows(read, tmp_path):
    (tmp_path / "data").mkdir()
    read("data/g.gxl", GXL)
    assert read("all.cxl", r'<x><print file="data\g.gxl" class=" A "/></x>')[0].graph["class"] == "A"


def test_graphml_keeps_edges_with_one_key_and_values_of_other_tools_types(read):
    edge = '<edge source="a" target="a"><data key="key">1</data><data key="at">1, 2</data></edge>'
    keys = '<key id="key" attr.type="int"/><key id="at" attr.type="vector_float"/>'
    (graph,) = read("g.graphml", f'<graphml>{keys}<graph><node id="a"/>{edge * 2}</graph></graphml>')
    assert list(graph.edges(data=True)) == [("a", "a", {"key": 1, "at": "1, 2"})] * 2


def test_graphml_defaults_nesting_and_several_graphs(read):
    first, second = read(
        "g.graphml",
        """<graphml><key id="label"><default>C</default></key>
        <graph edgedefault="undirected">
          <node id="a"><data key="label">O</data><graph><node id="inner"/></graph></node>
          <edge id="e" source="a" target="inner" directed="true"/>
          <edge id="e" source="a" target="inner" directed="1"/>
        </graph><graph/></graphml>""",
    )
    assert dict(first.nodes(data="label")) == {"a": "O", "inner": "C"}
    assert list(first.edges(data="label")) == [("a", "inner", "C")] * 2
    assert (first.is_directed(), len(second)) == (True, 0)


def test_gml_keeps_labels_and_unannounced_parallel_edges(read):
    (graph,) = read(
        "g.gml",
        'Creator "graph [" graph [ node [ id 1 label "C" x 1e-05 ] node [ id 2 label "C" ]\n'
        "edge [ source 1 target 2 ] edge [ source 2 target 1 ] ]",
    )
    assert dict(graph.nodes(data=True)) == {1: {"label": "C", "x": 1e-5}, 2: {"label": "C"}}
    assert graph.size() == 2


def test_json_may_list_graphs_and_give_probabilities(read):
    graphs = read("g.json", json.dumps([{"nodes": [{"id": [0, 1], "label": {"a": 0.5}}]}, {"nodes": []}]))
    assert [dict(graph.nodes(data="label")) for graph in graphs] == [{(0, 1): {"a": 0.5}}, {}]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.gxl", '<!DOCTYPE gxl [<!ENTITY a "aa">]><gxl><graph id="&a;"/></gxl>', "entity `a`"),
        ("g.graphml", '<!DOCTYPE g [<!ENTITY e SYSTEM "other.txt">]><graphml>&e;</graphml>', "entity `e`"),
        ("g.gxl", GXL.replace("007", "&unknown;"), "undefined entity"),
        ("g.gxl", GXL.replace('id="g"', 'id="&unknown;"'), "undefined entity"),
        ("g.gxl", GXL[:-30], "not well-formed"),
        ("g.gxl", "", "is empty"),
        ("g.gxl", "<gxl/>", "holds no graph"),
        ("g.gxl", GXL.replace('to="b"', 'to="c"'), "'c', which is not a node"),
        ("g.gxl", GXL.replace('id="b"', 'id="a"'), "2 nodes have the id"),
        ("g.gxl", GXL.replace(".5", "half"), "half"),
        ("g.gxl", GXL.replace("</graph>", '<edge from="a" to="a" isdirected="true"/></graph>'), "mixes"),
        ("g.gxl", GXL.replace("</graph>", "<rel/></graph>"), "hyperedge"),
        ("g.graphml", "<graphml><graph><hyperedge/></graph></graphml>", "hyperedge"),
        ("g.graphml", '<graphml><graph><node id="a"><data key="k"/></node></graph></graphml>', "no key k"),
        ("g.cxl", "<GraphCollection/>", "lists no graphs"),
        ("g.gml", "graph [ node [ id 1 ", "expected"),
        ("g.gml", 'graph [ node [ id 1 label "a ] ]', "never closed"),
        ("g.gml", "graph [ node [ id 1 id 2 ] ]", "one value"),
        ("g.gml", "graph [ node [ id 1 node [ id 2 ] ] ]", "within a node"),
        ("g.gml", "graph [ node 1 ]", "are lists"),
        ("g.gml", "graph [ directed 2 ]", "`directed` is 2"),
        ("g.gxl", GXL.replace('"undirected"', '"both"'), "`edgemode` is 'both'"),
        ("g.graphml", '<graphml><graph><locator href="other"/></graph></graphml>', "locator"),
        ("g.json", '{"nodes": [{}], "edges": [{"source": 0, "target": {}}]}', "text or a number"),
        ("g.json", "[" * 100_000, "nested too deeply"),
        ("g.json", '{"nodes": [1]}', "each node must be an object"),
        ("g.json", '{"nodes": [{}], "edges": [[0, 0]]}', "each edge must be an object"),
        ("g.json", '{"nodes": [], "directed": "no"}', "not one of true, false"),
        ("g.json", json.dumps(nx.adjacency_data(nx.path_graph(2))), "`adjacency`"),
        ("g.gxl", '<graphml><graph><node id="a"/></graph></graphml>', "not <gxl>"),
        ("g.graphml", GXL, "not <graphml>"),
        ("g.jsonl", '{"nodes": []}\n{"nodes": [], "links": [{"source": 0}]}', "line 2"),
        ("g.dot", "graph {}", "not a graph file"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_gets_a_message(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(name, text)


def test_graphml_from_yed_and_gephi(read):
    (graph,) = read("g.graphml", YED)
    assert dict(graph.nodes(data=True)) == {"007": {"n": 4, "label": "open", "x": 1.5, "y": 2}, "7": {"n": 5}}
    assert list(graph.edges(data="label")) == [("007", "7", "R")]
    (graph,) = read(
        "g.graphml",
        """<graphml><graph><key attr.name="Edge Label" attr.type="string" for="edge" id="edgelabel"/>
        <node id="a"/><edge source="a" target="a"><data key="edgelabel">R</data></edge></graph></graphml>""",
    )
    assert list(graph.edges(data="label")) == [("a", "a", "R")]


def test_an_edge_takes_the_direction_of_its_own_graph(read):
    text = """<graphml><graph edgedefault="undirected"><node id="a">
    <graph edgedefault="directed"><edge source="a" target="a"/></graph></node></graph></graphml>"""
    assert read("g.graphml", text)[0].is_directed()


def test_gxl_orders_children_and_leaves_the_xlink_prefix_to_its_dtd(read):
    (graph,) = read(
        "g.gxl",
        """<gxl><graph edgemode="defaultundirected"><node id="f"><type xlink:href="#T"/></node><node id="x"/>
        <node id="y"/><edge from="f" to="y" fromorder="10" isdirected="true"/>
        <edge from="f" to="x" fromorder="9" isdirected="true"/></graph></gxl>""",
    )
    assert (str(as_tree(graph)), graph.is_directed(), graph.nodes["f"]) == ("(f x y)", True, {"type": "T"})


def test_gml_from_igraph_and_gephi(read):
    (graph,) = read("g.gml", GML)
    assert list(graph.nodes.values()) == [
        {"label": "007", "w": math.inf, "graphics": {"x": 1.0}},
        {"label": "a\n& é", "tag": [[], 2]},
        {},
    ]
    assert (list(graph.edges(data=True)), graph.is_directed()) == ([("A", 2, {})], True)


@pytest.mark.parametrize("by_networkx", [True, False])
def test_the_grammar_decides_whether_gml_has_names_or_labels(read, by_networkx):
    named = nx.DiGraph([("H", "Cl", {"one": [1]})])
    (graph,) = read("g.gml", ("\n" if by_networkx else " ").join(nx.generate_gml(named)))
    assert list(graph.nodes(data="label")) == (
        [("H", None), ("Cl", None)] if by_networkx else [(0, "H"), (1, "Cl")]
    )
    assert graph_distance(graph, named).cost == (0 if by_networkx else 2)
    assert Grammar.from_text('%kind graph\nS -> "edge"(a b)').parse(graph).text == "(H Cl)"
    assert Grammar.from_text('%kind graph\nS -> "H"(a) "Cl"(b) "edge"(a b)').parse(graph)


def test_json_may_give_nodes_by_their_places(read):
    (graph,) = read("g.json", JSON)
    assert (list(graph.edges), graph.nodes["a"]) == ([("b", "a")], {"label": "C"})


def test_graphs_nest_to_any_depth_and_values_to_the_limit(read):
    inner = "".join(f'<node id="{name}"><graph>' for name in range(5000)) + "</graph></node>" * 5000
    assert len(read("g.graphml", f"<graphml><graph>{inner}</graph></graphml>")[0]) == 5000
    deep = "<seq>" * 2 * limits.nesting + "</seq>" * 2 * limits.nesting
    with pytest.raises(LimitError, match="`nesting`"):
        read("g.gxl", GXL.replace("<bool>true</bool>", deep))
    with pytest.raises(InputError, match="nested too deeply"):
        read("g.gml", "graph [ " + "a [ " * 5000)


@pytest.mark.parametrize(
    ("name", "text"),
    {"g.gxl": GXL, "g.graphml": YED, "g.gml": GML, "g.json": JSON}.items(),
    ids=lambda value: value[:9],
)
def test_a_damaged_file_is_read_or_refused(read, name, text):
    chance, refused = random.Random(0), 0
    for _ in range(150):
        pieces = re.findall(r'"[^"]*"|<[^<>]*/>|\w+|.', text, re.S)
        pieces[chance.randrange(len(pieces))] = chance.choice(["", "[]", "{}", "null", '""', *pieces])
        try:
            assert all(isinstance(graph, nx.Graph) for graph in read(name, "".join(pieces)))
        except InputError:
            refused += 1
    assert 0 < refused < 150
