"""Kills saves at random moments: `python -m tests.formats.killing FOLDER COUNT`.

It is a program of its own because it forks, which a process that has threads may not.
"""

import os
import random
import signal
import sys
import time

import tfnb as tf


def new_state():
    return tf.train.Checkpoint(parts=[tf.Variable(tf.zeros(n, tf.int32)) for n in (1, 9, 20_000)])


def save_for_ever(folder, overwrites, finished):
    state = new_state()
    manager = tf.train.CheckpointManager(state, folder, max_to_keep=1)
    manager.restore_or_initialize()
    while True:
        for part in state.parts:
            part.assign_add(tf.ones_like(part))
        manager.save(0 if overwrites else None)
        os.write(finished, b".")


def saved_step(folder):
    state = new_state()
    state.restore(tf.train.latest_checkpoint(folder)).assert_consumed()
    [step] = set(tf.concat(list(state.parts), 0).numpy().tolist())
    return step


def main(root, count):
    chance, steps = random.Random(0), {False: 0, True: 0}
    new_state().write(f"{root}/warm")
    for number in range(count):
        overwrites = number % 2 == 1
        folder, (heard, told) = f"{root}/{overwrites}", os.pipe()
        if not (child := os.fork()):
            try:
                save_for_ever(folder, overwrites, told)
            finally:
                os._exit(1)
        os.close(told)
        with os.fdopen(heard, "rb", buffering=0) as pipe:
            finished = len(pipe.read(1))
            time.sleep(chance.uniform(0, 0.02))
            os.kill(child, signal.SIGKILL)
            assert os.waitpid(child, 0)[1] == signal.SIGKILL
            finished += len(pipe.read())
        step = saved_step(folder)
        assert step - steps[overwrites] in (finished, finished + 1)
        steps[overwrites] = step
    print(f"survived {count} kills")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
