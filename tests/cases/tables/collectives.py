"""Groups of one. tests/devices has the larger ones, which need threads."""

from tests.cases.table import Table, floats

table = Table()
GROUP = "input=x, group_size=1, group_key=1"

for key, (merge, final) in enumerate([("Add", "Div"), ("Max", "Id")], 1):
    table.add(
        "CollectiveReduce",
        f"tf.stop_gradient(tf.raw_ops.CollectiveReduce({GROUP}, instance_key={key}, "
        f"merge_op='{merge}', final_op='{final}', subdiv_offsets=[0]))",
        x=floats(2, 3),
    )
table.add(
    "CollectiveGather",
    f"tf.stop_gradient(tf.raw_ops.CollectiveGather({GROUP}, instance_key=3, shape=None))",
    x=floats(2, 3),
)
