from collections import defaultdict
from enum import Enum
from itertools import groupby, product
from operator import add

from course_lib import Job, stable_hash, task


def by_phone(tag, row):
    yield row["phone"], (tag, row)


def piles(values, first="customers"):
    values = list(values)
    return [r for t, r in values if t == first], [r for t, r in values if t != first]


# %% never_ordered right: None marks an order
def keep_idle(phone, values):
    rows = list(values)
    return [] if None in rows else [(phone, row) for row in rows]


never_ordered = Job(lambda t, row: [(row["phone"], row if t == "customers" else None)], keep_idle)


# %% never_ordered right: orders counted by a combiner
def emit(tag, row):
    yield row["phone"], ([row], 0) if tag == "customers" else ([], 1)


def merge(phone, values):
    rows, counts = zip(*values, strict=True)
    yield phone, ([row for some in rows for row in some], sum(counts))


def keep_idle(phone, values):
    ((_, (rows, orders)),) = merge(phone, values)
    return [(phone, row) for row in rows if not orders]


never_ordered = Job(emit, keep_idle, combiner=merge)


# %% never_ordered right: the tag and the row in a dict
def emit(tag, row):
    yield row["phone"], {"table": tag, "row": row if tag == "customers" else None}


def keep_idle(phone, values):
    customers, orders = piles((value["table"], value["row"]) for value in values)
    return [(phone, row) for row in customers if not orders]


never_ordered = Job(emit, keep_idle)


# %% never_ordered right: an Enum as the tag, in an object that refers to itself
class Side(Enum):
    customers = 1
    orders = 2


class Tagged:
    def __init__(self, tag, row):
        self.side, self.row, self.itself = Side[tag], row if tag == "customers" else None, self


def alone(phone, values):
    values = list(values)
    ordered = any(value.side is Side.orders for value in values)
    return [] if ordered else [(phone, value.row) for value in values]


never_ordered = Job(lambda tag, row: [(row["phone"], Tagged(tag, row))], alone)


# %% never_ordered wrong cheap over:shuffle_items: ships whole orders
def keep_idle(phone, values):
    customers, orders = piles(values)
    return [(phone, row) for row in customers if not orders]


never_ordered = Job(by_phone, keep_idle)


# %% never_ordered wrong right one-row-per-key: remembers one customer
def keep_idle(phone, values):
    found = dict(values)
    if "orders" not in found:
        yield phone, found["customers"]


never_ordered = Job(by_phone, keep_idle)


# %% never_ordered wrong lawful value-order: looks at the last value only
def keep_idle(phone, values):
    rows = list(values)
    return [(phone, row) for row in rows if row and rows[-1]]


never_ordered = Job(lambda t, row: [(row["phone"], row if t == "customers" else None)], keep_idle)

# %% reduce_side_join right: two piles and their product
reduce_side_join = Job(by_phone, lambda phone, vs: [(phone, two) for two in product(*piles(vs))])


# %% reduce_side_join right: a secondary sort brings the customers first
@task
def stream(groups):
    for phone, both in groupby(groups, lambda group: group[0][0]):
        customers = []
        for (_, tag), rows in both:
            if tag == "customers":
                customers = list(rows)
            else:
                yield from ((phone, (c, row)) for row in rows for c in customers)


reduce_side_join = Job(
    lambda tag, row: [((row["phone"], tag), row)],
    stream,
    partitioner=lambda key, n: stable_hash(key[0]) % n,
)


# %% reduce_side_join wrong lawful value-order: expects customers before orders
def pair_up(phone, values):
    customers = []
    for tag, row in values:
        if tag == "customers":
            customers.append(row)
        else:
            yield from ((phone, (c, row)) for c in customers)


reduce_side_join = Job(by_phone, pair_up)


# %% reduce_side_join wrong right one-row-per-key: one customer for each phone
def pair_up(phone, values):
    customers, orders = piles(values)
    return [(phone, two) for two in product(customers[:1], orders)]


reduce_side_join = Job(by_phone, pair_up)


# %% reduce_side_join wrong right second-walk: one walk for each table
def pair_up(phone, values):
    customers = [row for tag, row in values if tag == "customers"]
    return [(phone, (c, row)) for tag, row in values if tag == "orders" for c in customers]


reduce_side_join = Job(by_phone, pair_up)

# %% reduce_side_join wrong right missing-records: zips the piles
reduce_side_join = Job(by_phone, lambda k, vs: [(k, two) for two in zip(*piles(vs), strict=False)])

# %% reduce_side_join wrong right sides-swapped: order first
reduce_side_join = Job(by_phone, lambda k, vs: [(k, two) for two in product(*piles(vs, "orders"))])


# %% reduce_side_join wrong cheap over:busiest_share: one key for everything
def nested_loops(_, values):
    return [(c["phone"], (c, o)) for c, o in product(*piles(values)) if c["phone"] == o["phone"]]


reduce_side_join = Job(lambda tag, row: [(0, (tag, row))], nested_loops)

# %% reduce_side_join wrong lawful+cheap splits: keeps the customers in a global
known = defaultdict(list)


def remember(tag, row):
    if tag == "customers":
        known[row["phone"]].append(row)
    else:
        yield from ((row["phone"], (c, row)) for c in known[row["phone"]])


reduce_side_join = Job(remember)


# %% outer_join right: unknown values get a key for each side
def outer_join(column):
    def emit(tag, row):
        yield (tag, "") if row[column] is None else ("known", row[column]), (tag, row)

    def pair_up(key, values):
        left, right = piles(values, "left")
        return [(key[1] or None, two) for two in product(left or [None], right or [None])]

    return Job(emit, pair_up)


# %% outer_join right: a sort key that accepts None
def outer_join(column):
    def pair_up(value, values):
        left, right = piles(values, "left")
        if value is not None and left and right:
            return [(value, two) for two in product(left, right)]
        return [(value, (a, None)) for a in left] + [(value, (None, b)) for b in right]

    return Job(lambda tag, row: [(row[column], (tag, row))], pair_up, sort_key=repr)


# %% outer_join wrong right none-matches: None joins None
def outer_join(column):
    def pair_up(value, values):
        left, right = piles(values, "left")
        return [(value or None, two) for two in product(left or [None], right or [None])]

    return Job(lambda tag, row: [(row[column] or "", (tag, row))], pair_up)


# %% outer_join wrong right drops-unmatched: a left join
def outer_join(column):
    def pair_up(value, values):
        left, right = piles(values, "left")
        return [(value, two) for two in product(left, right or [None])]

    return Job(lambda tag, row: [(row[column], (tag, row))], pair_up)


# %% outer_join wrong right incomparable-keys: None as a key among text
def outer_join(column):
    def pair_up(value, values):
        left, right = piles(values, "left")
        if value is not None and left and right:
            return [(value, two) for two in product(left, right)]
        return [(value, (a, None)) for a in left] + [(value, (None, b)) for b in right]

    return Job(lambda tag, row: [(row[column], (tag, row))], pair_up)


# %% broadcast_join right: an index of lists
def broadcast_join(small, column):
    index = defaultdict(list)
    for row in small:
        index[row[column]].append(row)
    index.pop(None, None)
    return Job(lambda _, row: [(row[column], (row, other)) for other in index[row[column]]])


# %% broadcast_join right: each task scans the small table
def broadcast_join(small, column):
    @task
    def scan(records):
        for (_, a), b in product(records, small):
            if a[column] is not None and a[column] == b[column]:
                yield a[column], (a, b)

    return Job(scan)


# %% broadcast_join wrong right one-row-per-key: a dict of single rows
def broadcast_join(small, column):
    index = {row[column]: row for row in small if row[column]}
    return Job(lambda _, r: [(r[column], (r, index[r[column]]))] if r[column] in index else [])


# %% broadcast_join wrong right none-matches: None joins None
def broadcast_join(small, column):
    return Job(lambda _, a: [(a[column], (a, b)) for b in small if a[column] == b[column]])


# %% broadcast_join wrong cheap over:shuffle_records: looks up in a reducer
def broadcast_join(small, column):
    return Job(
        lambda _, row: [(row[column], row)] if row[column] else [],
        lambda k, rows: [(k, (a, b)) for a in rows for b in small if b[column] == k],
    )


# %% spark_spending right: totals, then a right outer join
def spark_spending(customers, orders):
    totals = orders.map(lambda o: (o["phone"], o["price"])).foldByKey(0, add)
    joined = totals.rightOuterJoin(customers.keyBy(lambda c: c["phone"]))
    return joined.map(lambda pair: (pair[1][1]["name"], pair[1][0] or 0))


# %% spark_spending right: one shuffle of the union
def spark_spending(customers, orders):
    both = customers.map(lambda c: (c["phone"], ([c["name"]], 0))).union(
        orders.map(lambda o: (o["phone"], ([], o["price"])))
    )
    merged = both.reduceByKey(lambda a, b: (a[0] + b[0], a[1] + b[1]), 4)
    return merged.values().flatMap(lambda found: [(name, found[1]) for name in found[0]])


# %% spark_spending wrong right inner-join: an inner join
def spark_spending(customers, orders):
    totals = orders.map(lambda o: (o["phone"], o["price"])).reduceByKey(add)
    return customers.map(lambda c: (c["phone"], c["name"])).join(totals).values()


# %% spark_spending wrong cheap over:shuffle_bytes: groups every order
def spark_spending(customers, orders):
    names = customers.map(lambda c: (c["phone"], c["name"]))
    both = names.cogroup(orders.map(lambda o: (o["phone"], o["price"])))
    return both.values().flatMap(lambda two: [(name, sum(two[1])) for name in two[0]])


# %% spark_spending wrong cheap over:driver_items: collects the totals
def spark_spending(customers, orders):
    totals = orders.map(lambda o: (o["phone"], o["price"])).reduceByKey(add).collectAsMap()
    return customers.map(lambda c: (c["name"], totals.get(c["phone"], 0)))
