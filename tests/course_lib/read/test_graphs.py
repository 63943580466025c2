import networkx
import pytest

from course_lib import read

EDGES = [("1", "2"), ("2", "10"), ("10", "1")]
SAME_EDGES = {
    "spaces": "1 2\n  2   10 \n10 1\n",
    "tabs, with a slip": "1\t2\n2 10\n10\t1\n",
    "commas": "1, 2\n2, 10\n10, 1\n",
    "semicolons and empty cells": "1;2;\n;;\n2;10;\n10;1;\n",
    "quoted": '"1","2"\n"2","10"\n"10","1"\n',
    "arrows": "1 -> 2\n2 -> 10\n10 -> 1\n",
    "comments": "# Nodes: 3\n% asym\n# From\tTo\n1\t2 # first\n\n2\t10\n  # more\n10\t1\n",
    "weights and times": "1 2 0.5 100\n2 10 -1e3 101\n10 1 2 102\n",
    "header": "source,target\n1,2\n2,10\n10,1\n",
    "header in another order": "label,To,From\nx,2,1\n,10,2\ny,1,10\n",
    "title and header": "My graph\n\nFromNodeId;ToNodeId\n1;2\n2;10\n10;1\n",
    "Excel's hint": "sep=;\n1;2\n2;10\n10;1\n",
    "two files joined": "src dst\n1 2\nsrc dst\n2 10\n10 1\n",
}
GRAPH = [("a", ["b", "c"]), ("b", ["c"]), ("c", [])]
SAME_GRAPH = {
    "spaces": "a b c\nb c\nc\n",
    "tabs": "a\tb\tc\nb\tc\nc\n",
    "padded by a spreadsheet": "a,b,c\nb,c,\n,,\nc,,\n",
    "colons": "a: b, c\nb: c\nc:\n",
    "tight colons": "a:b,c\nb:c\nc\n",
    "arrows": "a -> b c\nb -> c\nc ->\n",
    "Hadoop's": "a\tb,c\nb\tc\nc\t\n",
    "mrjob's": '"a"\t["b", "c"]\n"b"\t["c"]\n"c"\t[]\n',
    "comments": "# a graph\na b c # two\n\nb c\nc\n",
    "Excel's hint": "sep=;\na;b;c\nb;c\nc\n",
    "title and header": "My graph\nnode,targets\na,b,c\nb,c\nc\n",
    "a list in one cell": 'node,targets\na,"b,c"\nb,c\nc,\n',
    "a list with spaces in one cell": "node,neighbours\na,b c\nb,c\nc,\n",
    "a printed list in one cell": "node,links\na,\"['b', 'c']\"\nb,['c']\nc,[]\n",
}


@pytest.mark.parametrize("form", SAME_EDGES)
def test_an_edge_list_as_people_save_it_gives_the_clean_edges(save, form):
    assert list(read.edges(save(SAME_EDGES[form]))) == EDGES


@pytest.mark.parametrize("form", SAME_GRAPH)
def test_an_adjacency_list_as_people_save_it_gives_the_clean_graph(save, form):
    assert list(read.adjacency(save(SAME_GRAPH[form]))) == GRAPH


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("New York,Oslo\nOslo,Rome\n", ("New York", "Oslo")),
        ("Paris, Texas\tOslo\nOslo\tRome\n", ("Paris, Texas", "Oslo")),
        ("http://a:80/#top http://b/50%\n", ("http://a:80/#top", "http://b/50%")),
        ("Io_(moon) 007\n007 Io_(moon)\n", ("Io_(moon)", "007")),
        ("node1 node2\nnode2 node3\n", ("node1", "node2")),
        ("a b\nc d\ne f\n", ("a", "b")),
    ],
)
def test_names_stay_as_written(save, content, first):
    file = save(content)
    assert next(iter(read.edges(file))) == first
    assert next(iter(read.adjacency(file))) == (first[0], [first[1]])


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("name", [str, "page{}".format])
def test_what_networkx_writes_is_read_back(tmp_path, seed, name):
    graph = networkx.relabel_nodes(networkx.gnm_random_graph(300, 900, seed, directed=True), name)
    networkx.set_edge_attributes(graph, 0.5, "weight")
    file = tmp_path / "graph"
    for write in (networkx.write_edgelist, networkx.write_weighted_edgelist):
        write(graph, file)
        assert list(read.edges(file)) == list(graph.edges)
    networkx.write_adjlist(graph, file)
    assert dict(read.adjacency(file)) == networkx.to_dict_of_lists(graph)


@pytest.mark.parametrize(
    ("reader", "content", "message"),
    [
        (read.edges, "1 2\n3\n", "line 2: expected a source and a target in '3'"),
        (read.edges, "1,2\n,3\n", "line 2: expected a source and a target"),
        (read.edges, "1 2\n" * 300 + "3,4\n", "line 301: expected a source and a target"),
        (read.edges, "1 2\n2 3 4\n", "line 2: '2 3 4' has 3 cells, but line 1 has 2"),
        (read.edges, "a b c\nb c a\n", "line 1: only numbers may follow"),
        (read.edges, "a, b\nb c\n", "line 1: 'a,' does not look like one node's name"),
        (read.edges, "(1, 2)\n(2, 3)\n", "line 1: '(1' does not look like"),
        (read.edges, "1 2 0,5\n2 3 1,5\n", "line 1: '1 2 0' does not look like"),
        (read.edges, "1,2\n#REF!,3\n", "line 2: the spreadsheet error #REF!"),
        (read.edges, "%%MatrixMarket matrix\n2 2 1\n", "line 1: this is a Matrix Market file"),
        (read.adjacency, "a b\nb c\na c\n", "line 3: node 'a' has a second line"),
        (read.adjacency, "source,target\na,b\n", "line 1: this is an edge list's header"),
        (read.adjacency, "```\na b\n```\n", "line 1: '```' does not look like"),
        (read.adjacency, "a,b\n,a\n", "line 2: the node's name is missing"),
        (read.adjacency, "a: b\nb: a\nc a\n", "line 3: expected ': ' after the node"),
        (read.adjacency, "1: 2, 3\n2: 3 1\n3: 1, 2\n", "line 2: '3 1' does not look like"),
        (read.adjacency, '{"a": ["b"],\n"b": []}\n', "line 1: '{\"a' does not look like"),
    ],
)
def test_a_fault_is_named_with_its_line(refusal, reader, content, message):
    assert refusal(reader, content).startswith(message)


@pytest.mark.parametrize("reader", [read.edges, read.adjacency])
@pytest.mark.parametrize("body", ["1,2\n3,4\n", "ann,bo\nbo,cy\n"])
def test_an_unknown_header_is_not_guessed_at(save, refusal, reader, body):
    content = "follower,followed\n" + body
    assert "Pass header=True" in refusal(reader, content)
    assert list(reader(save(content), header=True)) == list(reader(save(body, "body")))
    assert next(iter(reader(save(content), header=False)))[0] == "follower"


def test_a_first_edge_is_no_header_if_its_nodes_come_up_far_below(save):
    file = save("ann bo\n" + "".join(f"cy n{n}\n" for n in range(500)) + "cy bo\n")
    assert next(iter(read.edges(file))) == ("ann", "bo")


def test_a_title_is_told_from_a_node_without_links(save, refusal):
    assert "header=True" in refusal(read.adjacency, "Graph\n\na b\nb a\n")
    assert list(dict(read.adjacency(save("alone\na b\nb a\n")))) == ["alone", "a", "b"]


def test_a_skipped_line_takes_no_edge_with_it(save):
    assert list(read.edges(save("3 2\n1 2\n3 2\n"), header=True)) == [("1", "2"), ("3", "2")]
    assert list(read.edges(save("Weights\n1 2 0.5\n"), header=True)) == [("1", "2")]


def test_options_overrule_what_would_be_guessed(save):
    assert list(read.edges(save("#a #b\n"), comments="")) == [("#a", "#b")]
    assert list(read.edges(save("a, b;\n"), delimiter=" ")) == [("a,", "b;")]
    assert list(read.adjacency(save("a\tNew York\n"), delimiter="\t")) == [("a", ["New York"])]
    with pytest.raises(ValueError, match="header must be True, False or None, not 0"):
        read.edges(save("a b\n"), header=0)


@pytest.mark.parametrize("content", ["", "# nothing yet\n", "source,target\n"])
def test_a_graph_may_have_no_edges(save, content):
    assert list(read.edges(save(content))) == []
