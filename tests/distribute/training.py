"""A small model with dense and sparse gradients, trained under any strategy."""

import numpy as np

import tfnb as tf

BATCH = 7  # so that the replicas' shares are unequal


def train(strategy, traced=False, seed=0, by_merge_call=False):
    """The weights after three steps, and the sum of the losses."""
    data, start = np.random.RandomState(1), np.random.RandomState(seed)
    batch = data.randint(0, 5, BATCH), data.randn(BATCH).astype("float32")
    with strategy.scope():
        table, w = weights = [
            tf.Variable(start.randn(*s).astype("float32")) for s in [(5, 3), (3,)]
        ]
        total = tf.Variable(0.0, synchronization=3, aggregation=tf.VariableAggregation.SUM)

    def descend(variable, gradient):
        variable.assign_add(-gradient)

    def apply(strategy, pairs):
        sums = strategy.extended.batch_reduce_to("SUM", pairs)
        for gradient, (_, variable) in zip(sums, pairs, strict=True):
            strategy.extended.update(variable, descend, args=(gradient,), group=False)

    def replica_step(ids, targets):
        with tf.GradientTape() as tape:
            errors = tf.reduce_sum(tf.tanh(tf.gather(table, ids)) * w, 1) - targets
            loss = tf.nn.compute_average_loss(0.1 * errors**2, global_batch_size=BATCH)
            loss += tf.nn.scale_regularization_loss(0.01 * w**2)
        gradients, replica = tape.gradient(loss, weights), tf.distribute.get_replica_context()
        assert isinstance(gradients[0], tf.IndexedSlices)
        if by_merge_call:
            replica.merge_call(apply, args=(list(zip(gradients, weights, strict=True)),))
        else:
            list(map(descend, weights, replica.all_reduce("SUM", gradients)))
        total.assign_add(loss)

    def share(context):
        rows = slice(context.replica_id_in_sync_group, None, context.num_replicas_in_sync)
        return [tf.constant(each[rows]) for each in batch]

    def step(shares):
        strategy.run(replica_step, args=shares)

    step = tf.function(step) if traced else step
    for _ in range(3):
        step(strategy.experimental_distribute_values_from_function(share))
    copies = [strategy.experimental_local_results(each) for each in weights]
    assert all(np.array_equal(copy, each[0]) for each in copies for copy in each)
    return [x for each in (*weights, total) for x in np.ravel(each.numpy()).tolist()]
