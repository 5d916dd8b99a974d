"""AutoGraph: Python's control flow, made to work on tensors that have no value yet.

A function is rewritten so that each `if`, `while` and `for` asks an object what to do. Given
Python values, the object lets the statement run as it always did. Given a tensor, it opens a
branch or a loop body, lets the statements run once inside that, and joins the results.

The statements stay where they are, in the same frame and on the same lines. So all other Python
keeps its meaning, and a traceback shows the user's own code.

| module | job |
| --- | --- |
| `source` | finds the syntax tree of a function |
| `names`, `liveness` | which names a statement assigns, and which are read later |
| `rewriting`, `expressions` | the new syntax tree |
| `conversion` | the new function, and which functions get one |
| `blocks`, `branches`, `loops`, `slots`, `operators`, `builtins` | what the rewritten code calls |
"""
