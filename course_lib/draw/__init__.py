"""Pictures of runs and of their results.

flow(result)                         records through splits, mappers, the shuffle and reducers
loads({"before": r1, "after": r2})   records per reducer, on one scale; also one result or list
table(rows, columns)                 the first rows of tuples or dicts, or the items of a dict
bars({name: n})                      horizontal bars, in order; also {series: {name: n}}
histogram({bin start: count})        columns on a numeric axis
curves({name: {x: y} or [y, ...]})   lines, with logx= and logy=; a list counts x from 1
graph({node: targets}, ranks)        nodes sized by rank; top=25 keeps the best of a large graph
graphs(adjacency, {step: ranks})     several rankings side by side, on one layout
matrix({(row, column): value})       numbers or a heat plot; block=, highlight=; keys may be words
matrices({"A": a, "B": b})           side by side; shapes= and highlight= go by name
stages(measure(rdd))                 a Spark action's stages and shuffles; also {label: measured}

All take `title=`. `table` returns a `Table`, and the rest a `Picture`, which has `.svg`, `.html`
and `.save(path)`. Either shows itself as the last expression of a cell.

search_box(search, query, columns)   a text box, over a table of the rows of search(text)
"""

from course_lib.draw.charts import bars, curves, histogram
from course_lib.draw.flow import flow
from course_lib.draw.graph import graph, graphs
from course_lib.draw.loads import loads
from course_lib.draw.matrix import matrices, matrix
from course_lib.draw.picture import Picture
from course_lib.draw.search_box import search_box
from course_lib.draw.stages import stages
from course_lib.draw.table import Table, table

__all__ = [
    "Picture",
    "Table",
    "bars",
    "curves",
    "flow",
    "graph",
    "graphs",
    "histogram",
    "loads",
    "matrices",
    "matrix",
    "search_box",
    "stages",
    "table",
]
