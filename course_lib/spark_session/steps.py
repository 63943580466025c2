"""Turn Spark's graph of a stage's JVM RDDs back into the Python calls that made them."""

import html
import re
from collections import defaultdict
from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from course_lib.spark_session.lineage import Note

Storage = Literal["", "cached", "from cache", "from checkpoint"]
Edge = tuple[int, int]
Call = tuple[int, int]  # sorts as data flows: (0, RDD id) in the JVM, (1, call number) in Python


@dataclass(frozen=True)
class Step:
    """One call, such as `join`, or the part of it that lies in one stage."""

    name: str
    inputs: tuple[int, ...]  # positions of earlier steps in the same stage
    shuffles: tuple[int | None, ...]  # ids of the stages that it reads; None ran before this run
    partitioner: str | None  # of its output, such as "hash(2)"
    storage: Storage


@dataclass(frozen=True)
class StageGraph:
    """The JVM RDDs of one stage, by id."""

    names: dict[int, str]
    cached: frozenset[int]
    edges: tuple[Edge, ...]


def parse_graph(dot: str) -> StageGraph:
    """Read the Graphviz text that the Spark UI draws a stage from."""
    names, cached, scopes = {}, set(), [""]
    for line in map(str.strip, dot.splitlines()):
        if scope := re.fullmatch(r'label="(?!Stage \d)(.*)";', line):
            scopes.append(scope[1])
        elif line == "}" and len(scopes) > 1:
            scopes.pop()
        elif node := re.match(r'(\d+) \[id=.*? label="(.*?) \[\1\](.*?)<br>', line):
            own = html.unescape(node[2])
            names[int(node[1])] = own if own.endswith("CheckpointRDD") else scopes[-1] or own
            if "[Cached]" in node[3]:
                cached.add(int(node[1]))
    edges = re.findall(r"^\s*(\d+)->(\d+);", dot, re.MULTILINE)
    return StageGraph(names, frozenset(cached), tuple((int(a), int(b)) for a, b in edges))


def steps(
    graph: StageGraph,
    notes: "Mapping[int, Note]",
    shuffles: Mapping[int, int | None],
    stored: Set[int],
) -> tuple[Step, ...]:
    """The stage's steps, in the order they were called.

    `shuffles` maps each RDD that reads a shuffle to the stage that wrote it. `stored` are the
    RDDs in the cache when the stage began: what leads up to them did not run, and is left out.
    """
    storage: dict[int, Storage] = dict.fromkeys(graph.cached, "cached")
    storage |= dict.fromkeys(graph.cached & stored, "from cache")
    for before, after in graph.edges:
        if graph.names[before].endswith("CheckpointRDD"):
            storage[after] = "from checkpoint"
    loaded = {rdd for rdd, how in storage.items() if how != "cached"}
    sources = _sources(graph, loaded)
    chains = _chains(graph, notes, sources, loaded)

    facts: dict[Call, tuple[str, str | None]] = {}
    inputs: dict[Call, set[Call]] = defaultdict(set)
    reads: dict[Call, list[int | None]] = defaultdict(list)
    kept: dict[Call, Storage] = {}
    for rdd, chain in sorted(chains.items()):
        earlier = [chains[source][-1][0] for source in sources[rdd]]
        for call, name, partitioner in chain:
            facts[call] = name, partitioner
            inputs[call].update(one for one in earlier if one != call)
            earlier = [call]
        if rdd in shuffles and rdd not in loaded:
            reads[chain[0][0]].append(shuffles[rdd])
        if rdd in storage:
            kept[chain[-1][0]] = storage[rdd]
    position = {call: i for i, call in enumerate(sorted(facts))}
    return tuple(
        Step(
            facts[call][0],
            tuple(sorted(position[one] for one in inputs[call])),
            tuple(reads[call]),
            facts[call][1],
            kept.get(call, ""),
        )
        for call in position
    )


def _sources(graph: StageGraph, loaded: Set[int]) -> dict[int, list[int]]:
    """What each RDD that the stage needed was computed from."""
    before = defaultdict(list)
    for source, rdd in graph.edges:
        if rdd not in loaded:
            before[rdd].append(source)
    sources = {}
    waiting = list(graph.names.keys() - {source for source, _ in graph.edges})
    while waiting:
        if (rdd := waiting.pop()) not in sources:
            sources[rdd] = before[rdd]
            waiting += before[rdd]
    return sources


def _chains(
    graph: StageGraph, notes: "Mapping[int, Note]", sources: dict[int, list[int]], loaded: Set[int]
) -> dict[int, list[tuple[Call, str, str | None]]]:
    """For each JVM RDD, the calls that run inside it, with their names and partitioners."""
    chains: dict[int, list[tuple[Call, str, str | None]]] = {}
    for rdd in sources.keys() & notes.keys():
        note: Note | None = notes[rdd]
        while note:
            chains.setdefault(rdd, []).insert(0, ((1, note.call), note.method, note.partitioner))
            note = None if rdd in loaded else note.fused
    # An RDD that Python never saw is part of the call that it leads to, or else follows from.
    for rdd in sorted(sources, reverse=True):
        for source in sources[rdd]:
            if rdd in chains and source not in chains:
                chains[source] = chains[rdd][:1]
    for rdd in sorted(sources.keys() - chains.keys()):
        name = graph.names[rdd]
        last = [chains[source][-1] for source in sources[rdd] if source in chains]
        same = [link for link in last if link[0][0] or link[1] == name]
        chains[rdd] = [max(same, key=lambda link: link[0])] if same else [((0, rdd), name, None)]
    return chains
