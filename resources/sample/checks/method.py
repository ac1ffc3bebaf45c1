"""Is what runs still Pegasos?"""
import csv
import math
import os
import sys

from project import BASE, LAMBDAS, TRAIN, delivered_weights, python, require
from svm import dense as oracle
from svm.data import DIM
from svm.objective import primal

ROUNDING = 1e-6

# Lines of Python that were run are a measure of work that does not depend on the machine's speed.
LINES_PER_STEP = """
import sys
from svm.data import load
from train import pegasos
rows, lines = load(sys.argv[1]), 0
def count(frame, event, argument):
    global lines
    lines += event == "line"
    return count
sys.settrace(count)
pegasos(rows, 0.001, 2000, 1, 0)
sys.settrace(None)
print(lines / 2000)
"""


def first_steps():
    """With one example nothing is random, so section 2 can be followed by hand."""
    for lam in (4.0, 0.5, *LAMBDAS):
        delivered = delivered_weights([([([(0, 1.0)], 1)], lam, steps, 1, 0) for steps in range(1, 6)])
        w = 0.0
        for t, weights in enumerate(delivered, 1):
            eta = 1 / (lam * t)
            w = min((1 - eta * lam) * w + (eta if w < 1 else 0), 1 / math.sqrt(lam))
            if not abs(weights[0] - w) < ROUNDING:
                sys.exit(f"lambda {lam}, step {t}: the weight is {weights[0]:.6g}, where section 2 gives {w:.6g}.")
    print("The first five steps follow section 2 for five lambdas.")


def agree(runs):
    for run, weights in zip(runs, delivered_weights(runs)):
        gap = math.dist(weights, oracle.pegasos(*run))
        _, lam, steps, batch, seed = run
        require(gap < ROUNDING, f"lambda {lam}, {steps} steps, batch {batch}, seed {seed}: {gap:.2g} from the oracle")


def dense():
    agree([(TRAIN, lam, 300, batch, seed) for lam in LAMBDAS for batch, seed in ((1, 0), (8, 1))])


def smallest_lambda():
    agree([(TRAIN, 0.0001, 5000, 1, 2)])


def sweep():
    with open(os.path.join(BASE, "results/sweep.csv")) as file:
        rows = list(csv.DictReader(file))
    runs = [(TRAIN, float(row["lam"]), int(row["steps"]), int(row["batch"]), int(row["seed"])) for row in rows]
    for row, run, weights in zip(rows, runs, delivered_weights(runs)):
        objective = primal(weights, TRAIN, run[1])
        finding = f"lambda {row['lam']}, seed {row['seed']}: {objective:.6f}, recorded as {row['objective']}"
        require(abs(objective - float(row["objective"])) < 1e-5, finding)


def sparse():
    lines = float(python("-c", LINES_PER_STEP, os.path.join(BASE, "data/train.svm")))
    require(lines < DIM / 2, f"A step runs {lines:.0f} lines of Python on average, with {DIM} weights.")


globals()[sys.argv[1]]()
