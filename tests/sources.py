"""Makes functions from text, in a way that lets AutoGraph find that text again."""

import itertools
import linecache

import tfnb as tf

_numbers = itertools.count()


def define(source, name="f", **names):
    filename = f"<generated test {next(_numbers)}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    namespace = {"tf": tf, **names}
    exec(compile(source, filename, "exec"), namespace)
    return namespace[name]
