"""Pegasos with four switches, on the workspace's data and configuration. Every variant sees as many examples."""
import argparse
import json
import math
import os
import random

from svm.data import DIM, load
from svm.objective import primal
from svm.sparse import dot

parser = argparse.ArgumentParser()
for switch in ("--project", "--average", "--last-half"):
    parser.add_argument(switch, action="store_true")
parser.add_argument("--batch", type=int, default=1)
args = parser.parse_args()
with open("configs/default.json") as f:
    config = json.load(f)

rows, lam, steps = load(config["train"]), config["lam"], config["steps"] // args.batch
rng = random.Random(int(os.environ["CUTPOINT_REPEAT"]))
first = steps // 2 if args.last_half else 0
w, total = [0.0] * DIM, [0.0] * DIM
for t in range(1, steps + 1):
    drawn = [rows[rng.randrange(len(rows))] for _ in range(args.batch)]
    violators = [(x, y) for x, y in drawn if y * dot(w, x) < 1]
    w = [(1 - 1 / t) * wi for wi in w]
    for x, y in violators:
        for i, value in x:
            w[i] += y * value / (lam * t * args.batch)
    excess = math.hypot(*w) * math.sqrt(lam) if args.project else 1
    if excess > 1:
        w = [wi / excess for wi in w]
    if args.average and t > first:
        total = [a + b for a, b in zip(total, w)]
if args.average:
    w = [a / (steps - first) for a in total]

# Rounded, so that another Python's last digits do not change the hash.
with open("weights.txt", "w") as f:
    f.writelines(f"{round(wi, 4) + 0.0}\n" for wi in w)
print(f"objective={primal(w, rows, lam):.5f}")
