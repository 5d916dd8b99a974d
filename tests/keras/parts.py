"""Every optimiser, loss and metric of Keras, eager and traced."""

import functools

import numpy as np

from tests.cases.table import floats, ints

BASES = {"Optimizer", "MultiOptimizer", "Loss", "Metric"}
LABELS = ints(6, high=3)
ONE_HOT, SCORES = np.eye(3, dtype="float32")[LABELS], floats(6, 3, low=0.05, high=0.95)

OPTIMIZERS = """
    Adadelta() Adafactor() Adagrad() Adam() Adam(amsgrad=True,clipnorm=0.5,use_ema=True)
    AdamW(global_clipnorm=0.5) Adamax() Ftrl() Lamb() Lion() LossScaleOptimizer(SGD()) Muon()
    Nadam() RMSprop(momentum=0.5,centered=True) ScheduleFreeAdamW()
    SGD(schedules.CosineDecay(0.1,5),0.9,True) SGD(gradient_accumulation_steps=2)
"""
LOSSES = """
    BinaryCrossentropy() BinaryFocalCrossentropy() CTC() CategoricalCrossentropy()
    CategoricalFocalCrossentropy() CategoricalGeneralizedCrossEntropy() CategoricalHinge() Circle()
    CosineSimilarity() Dice() Hinge() Huber() KLDivergence() LogCosh() MeanAbsoluteError()
    MeanAbsolutePercentageError() MeanSquaredError() MeanSquaredLogarithmicError() Poisson()
    SparseCategoricalCrossentropy() SparseCategoricalFocalCrossentropy() SquaredHinge() Tversky()
"""
METRICS = """
    AUC() AUC(curve='PR',multi_label=True) Accuracy() BinaryAccuracy() BinaryCrossentropy()
    BinaryIoU() CategoricalAccuracy() CategoricalCrossentropy() CategoricalHinge()
    ConcordanceCorrelation() CosineSimilarity() F1Score() FBetaScore(beta=2.0) FalseNegatives()
    FalsePositives() Hinge() IoU(3,[0,2],sparse_y_true=False,sparse_y_pred=False) KLDivergence()
    LogCoshError() Mean() MeanAbsoluteError() MeanAbsolutePercentageError() MeanIoU(2)
    MeanMetricWrapper(hinge) MeanSquaredError() MeanSquaredLogarithmicError()
    OneHotIoU(3,[1]) OneHotMeanIoU(3) PearsonCorrelation() Poisson() Precision(top_k=2)
    PrecisionAtRecall(0.5) R2Score() Recall() RecallAtPrecision(0.3) RootMeanSquaredError()
    SensitivityAtSpecificity(0.5) SparseCategoricalAccuracy() SparseCategoricalCrossentropy()
    SparseTopKCategoricalAccuracy(2) SpecificityAtSensitivity(0.5) SquaredHinge() Sum()
    TopKCategoricalAccuracy(2) TrueNegatives() TruePositives()
"""


def both_ways(tf, step):
    return {"eager": step, "traced": tf.function(step)}


def optimizer_steps(source, tf):
    optimizer = eval(source, vars(tf.keras.optimizers).copy())
    table, w = (tf.keras.Variable(floats(4, 3, seed=seed)) for seed in (1, 2))

    def step():
        with tf.GradientTape() as tape:
            loss = optimizer.scale_loss(tf.reduce_sum(tf.gather(table, [0, 2, 2, 1]) * w**2))
        optimizer.apply(tape.gradient(loss, [table, w]), [table, w])
        return [v + 0 for v in (table, w, *optimizer.variables)]

    return both_ways(tf, step)


def truth_for(source):
    is_sparse = source.startswith(("Sparse", "Circle", "CategoricalGeneralized"))
    return LABELS if is_sparse else ONE_HOT


def loss_steps(source, tf):
    loss, truth, scores = eval(source, vars(tf.keras.losses).copy()), truth_for(source), SCORES
    if source == "CTC()":
        truth, scores = np.array([[1, 2], [2, 0]], "int32"), floats(2, 5, 3)
    scores = tf.constant(scores)

    def step():
        with tf.GradientTape() as tape:
            tape.watch(scores)
            value = loss(truth, scores)
        return value, tape.gradient(value, scores)

    return both_ways(tf, step)


def metric_steps(source, tf):
    metric = eval(source, vars(tf.keras.metrics).copy())
    return both_ways(tf, lambda: metric(tf.constant(truth_for(source)), tf.constant(SCORES)))


PROGRAMS = {
    f"{module}.{source}": functools.partial(steps, source)
    for module, sources, steps in [
        ("optimizers", OPTIMIZERS, optimizer_steps),
        ("losses", LOSSES, loss_steps),
        ("metrics", METRICS, metric_steps),
    ]
    for source in sources.split()
}
