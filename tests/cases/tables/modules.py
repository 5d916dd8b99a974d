"""tf.Module, and the lists and dicts that it wraps."""

from tests.cases.one_liners import one_liners
from tests.cases.table import Table

MODULE = """
def module(**attributes):
    made = tf.Module()
    for name, value in attributes.items():
        setattr(made, name, value)
    return made
"""

TREE = f"""{MODULE}
a, b, c, d, e, g, h = [tf.Variable(1.0, n != "b", name=n) for n in "abcdegh"]
inner = module(q=c, m=module(w=d))
tree = module(z=a, b=inner, c=[b, a, module(k=e)], d={{"y": g, "x": (h,)}}, s={{1}})
inner.parent = tree
"""

BARE = """
class Bare(tf.Module):
    def __init__(self):
        self.v = tf.Variable(1.0)
"""

SCOPED = """
class Scoped(tf.Module):
    @tf.Module.with_name_scope
    def make(self, name):
        return tf.Variable(1.0, name=name).name
with tf.name_scope("outer"):
    nested = Scoped()
"""

table = Table()
add_lines = one_liners(
    table,
    module=MODULE,
    tree=TREE,
    Bare=BARE,
    Scoped=SCOPED,
    nested=SCOPED,
    held=f"{MODULE}\nheld = module(items=[1, [2]], named={{'a': [1]}}, pair=(1, [2]))",
)

add_lines("""
    [type(name, (tf.Module,), {})().name for name in ("Dense", "MyHTTPLayer2D", "_Own", "a_B")]
    tf.Module("x").name, tf.Module("x").name_scope.name
    tf.Module("a b")
    tf.Module("a/b")
    tf.Module("")
    Scoped().make("v"), nested.make(name="v")
    Bare().variables, Bare().submodules
    Bare().name
    Bare().name_scope
    [v.name for v in tree.variables]
    [v.name for v in tree.trainable_variables]
    [v.name for v in tree.non_trainable_variables]
    [sorted(name for name in vars(each) if name[0] != "_") for each in tree.submodules]
    [v.name for v in copy.deepcopy(tree).variables]
    module(mixed={1: 1, "a": 2}).variables
    module(pair=Pair(1, [2])).pair.b
    held.items, held.named, str(held.items), str(held.named), str(held.pair)
    isinstance(held.items, list), isinstance(held.named, dict), isinstance(held.pair, tuple)
    held.items + [3], [3] + held.items, held.items * 2, held.items[:1], held.items + held.items
    held.items == [1, [2]], [1, [2]] == held.items, held.items != [1], held.items < [2]
    held.named == {"a": [1]}, {"a": [1]} == held.named, held.named != {}
    held.items.copy(), held.named.copy(), copy.copy(held.items), copy.deepcopy(held).items
    pickle.loads(pickle.dumps(held.items))
    held.items.append({"a": []}), held.items.extend([[3]]), held.items
    held.items.insert(0, 5), held.items.remove([2]), held.items.sort(), held.items
    held.items.pop(), held.items.index(1), held.items.count(1), 1 in held.items, len(held.items)
    list(reversed(held.items)), [*held.items], tuple(held.items), dict(held.named), {**held.named}
    held.named.keys(), held.named.items(), held.named.get("b"), held.named.pop("a"), held.named
    held.named["b"]
    hash(held.items)
    tf.nest.map_structure(str, [held.items, held.named])
    tf.nest.map_structure(max, [held.items, held.named], [[0, [5]], {"a": [0]}])
    tf.constant(module(sizes=[[1], [2]]).sizes), tf.zeros(module(sizes=[1, 2]).sizes)
    np.array(module(sizes=[[1], [2]]).sizes)
""")
