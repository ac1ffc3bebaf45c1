# Model-labelled. An id gives a node's kind and step, and a field that is left out is null or empty.
ideas:
  placeholder: The perceptron placeholder and its loader test run.
  projection: Projection helps, by bounding the large early steps.
  pegasos: Pegasos as the paper gives it trains the SVM on this data.
  more-data: Training on the larger file lowers dev error.
  csv-mode: The script can print one CSV row for a run.
  update-tests: The update rule passes its unit tests.
  exact-optimum: Dual coordinate descent gives the exact optimum to compare with.
  small-lambda: A smaller λ needs more steps to converge.
  constant-step: A constant step competes with Pegasos only when it is well chosen.
  sparse-update: Storing w as a·v avoids the dense work and gives the same weights.
  step-cap: Capping the step mends the crash.
  rate: The gap to the optimum falls as 1/T.
  batch-size: Small batches do equally well on the same number of examples.

acts:
  - { id: P0, field: action, quote: find . -type f | sort }
  - { id: P1, field: action, quote: paper/pegasos_summary.md }
  - { id: P2, field: action, quote: pegasos-repro/train.py }
  - { id: P3, field: action, quote: svm/data.py }
  - { id: P4, field: action, quote: svm/objective.py }
  - { id: P5, field: action, quote: docs/design_v1.md }
  - { id: P6, field: action, quote: paper/reading_notes_mei.md }
  - { id: L8, field: action, quote: python3 train.py && python3 -m unittest, idea: placeholder, purpose: logistics }
  - { id: C8, field: output, quote: perceptron dev_err=0.060, reads: [L8] }
  - { id: R9, field: action, quote: Standard library only }
  - { id: P11, field: action, quote: docs/meeting_dec10.md }
  - { id: R13, field: action, quote: The spec is section 2 }
  - { id: R14, field: action, quote: Superseded by design.md }
  - { id: P16, field: action, quote: configs/default.json }
  - { id: R17, field: action, quote: 'Pegasos, following section 2', idea: pegasos }
  - { id: L18, field: action, quote: python3 train.py, idea: pegasos, purpose: research }
  - { id: C18, field: output, quote: objective=0.13970 dev_err=0.045, reads: [L18] }
  - { id: R20, field: action, quote: 'new_string: data/train_full.svm', idea: more-data }
  - { id: L21, field: action, quote: python3 train.py, idea: more-data, purpose: research, buildsOn: L18 }
  - { id: C21, field: output, quote: objective=0.16318 dev_err=0.025, reads: [L21] }
  - { id: C23, field: output, quote: train_full = train + dev, idea: more-data }
  - { id: R24, field: action, quote: Training on it leaks the dev set, idea: more-data }
  - { id: L24, field: action, quote: python3 train.py, idea: pegasos, purpose: research, buildsOn: L18 }
  - { id: C24, field: output, quote: objective=0.13970 dev_err=0.045, reads: [L24] }
  - { id: R26, field: action, quote: print one row, idea: csv-mode }
  - { id: R27, field: action, quote: if args.csv, idea: csv-mode }
  - { id: L28, field: action, quote: python3 train.py --csv --seed 1, idea: csv-mode, purpose: logistics, buildsOn: L24 }
  - { id: C28, field: output, quote: '0.001,2000,1,1,0.135277,0.050', reads: [L28] }
  - { id: R31, field: action, quote: test_first_step_without_projection, idea: update-tests }
  - { id: L32, field: action, quote: python3 -m unittest discover, idea: update-tests, purpose: logistics, buildsOn: L28 }
  - { id: C32, field: output, quote: Ran 4 tests in 0.009s, reads: [L32] }
  - { id: R34, field: action, quote: by dual coordinate descent, idea: exact-optimum }
  - { id: L35, field: action, quote: python3 -m svm.reference, idea: exact-optimum, purpose: research }
  - { id: C35, field: output, quote: '"0.001": 0.099367', reads: [L35] }
  - { id: R37, field: action, quote: rm -r scratch }
  - { id: L39, field: action, quote: python3 train.py --csv --lam $lam --seed $seed, idea: small-lambda, purpose: research, buildsOn: L28 }
  - { id: C39, field: output, quote: '0.0001,2000,1,1,0.150443,0.055', reads: [L39] }
  - { id: P43, field: action, quote: docs/meeting_dec17.md }
  - { id: R44, field: action, quote: '{min(gaps):.4f}' }
  - { id: P45, field: action, quote: python3 scripts/table.py results/sweep.csv }
  - { id: R47, field: action, quote: '{mean(gaps):.4f} ± {stdev(gaps):.4f}' }
  - { id: R49, field: action, quote: 'Baseline for C4: constant-step SGD', idea: constant-step }
  - { id: L50, field: action, quote: python3 scripts/const_sgd.py, idea: constant-step, purpose: research }
  - { id: C50, field: output, quote: '0.3,2,0.128721', reads: [L50] }
  - { id: R52, field: action, quote: python3 scripts/tidy.py }
  - { id: L52, field: action, quote: python3 -m unittest discover, idea: update-tests, purpose: logistics, buildsOn: L32 }
  - { id: C52, field: output, quote: Ran 4 tests in 0.010s, reads: [L52] }
  - { id: L54, field: action, quote: python3 -m cProfile -s tottime train.py, purpose: logistics, buildsOn: L52 }
  - { id: C54, field: output, quote: 'train.py:23(<genexpr>)', reads: [L54] }
  - { id: P56, field: action, quote: pegasos-repro/train.py }
  - { id: R57, field: action, quote: kept as the oracle for train.py, idea: sparse-update }
  - { id: R58, field: action, quote: 'def pegasos(rows, lam, steps, batch, seed)', idea: sparse-update }
  - { id: R59, field: action, quote: it must give the same weights, idea: sparse-update }
  - { id: R61, field: action, quote: Convergence runs for C1 and C2, idea: rate }
  - { id: R62, field: action, quote: chmod +x scripts/overnight.sh }
  - { id: P64, field: action, quote: report/draft.md }
  - { id: R65, field: action, quote: We train a linear SVM without bias }
  - { id: C67, field: output, quote: 'ZeroDivisionError: float division by zero', idea: sparse-update }
  - { id: P68, field: action, quote: pegasos-repro/train.py }
  - { id: R69, field: action, quote: 'eta = min(1 / (lam * t), 0.1)', idea: step-cap }
  - { id: L70, field: action, quote: python3 train.py --lam $lam --steps 5000, idea: step-cap, purpose: logistics, expects: [S69b] }
  - { id: C70, field: output, quote: objective=0.12159 dev_err=0.045, reads: [L70] }
  - { id: P72, field: action, quote: paper/pegasos_summary.md }
  - { id: L73, field: action, quote: python3 -m unittest discover, idea: step-cap, purpose: logistics, buildsOn: L70 }
  - { id: C73, field: output, quote: FAILED (failures=2), reads: [L73] }
  - { id: R74, field: action, quote: eta = 1 / (lam * t), idea: step-cap }
  - { id: R75, field: action, quote: if a < 1e-6, idea: sparse-update }
  - { id: L76, field: action, quote: test_matches_dense_oracle, idea: sparse-update, purpose: logistics }
  - { id: C76, field: output, quote: Ran 5 tests in 0.209s, reads: [L76] }
  - { id: L79, field: action, quote: scripts/overnight.sh, idea: rate, purpose: research, buildsOn: L76 }
  - { id: C79, field: output, quote: '| 0.001 | 50000 | 1 | 0.0018 ± 0.0001 |', reads: [L79] }
  - { id: L81, field: action, quote: 'if False:  # projection off', idea: projection, purpose: research, buildsOn: L76 }
  - { id: C81, field: output, quote: objective=1.14549 dev_err=0.075, reads: [L81] }
  - { id: R82, field: action, quote: git stash push, idea: projection }
  - { id: L86, field: action, quote: python3 train.py --csv --batch $k, idea: batch-size, purpose: research, buildsOn: L76 }
  - { id: C86, field: output, quote: '| 0.001 | 160 | 64 | 0.0089 ± 0.0005 |', reads: [L86] }
  - { id: L89, field: action, quote: for seed in 0 1 2 3 4, idea: rate, purpose: research, buildsOn: L79 }
  - { id: C89, field: output, quote: '| 0.001 | 50000 | 1 | 0.0017 ± 0.0001 |', reads: [L89] }
  - { id: R91, field: action, quote: Log-log plot of the mean gap against T, idea: rate }
  - { id: C92, field: output, quote: lam=0.001 slope=-1.02, reads: [L89] }
  - { id: P94, field: action, quote: report/draft.md }
  - { id: R95, field: action, quote: Pegasos beats constant-step SGD at every step size }
  - { id: P97, field: output, quote: eta 0.3 mean 0.131, idea: constant-step }
  - { id: R98, field: action, quote: reached a lower objective than Pegasos }
  - { id: P100, field: action, quote: pegasos-repro/README.md }
  - { id: R101, field: action, quote: checks the update rule }
  - { id: R102, field: action, quote: '.PHONY: test report' }
  - { id: L103, field: action, quote: make test 2>&1, idea: update-tests, purpose: logistics, buildsOn: L89 }
  - { id: C103, field: output, quote: Ran 5 tests in 0.303s, reads: [L103] }
  - { id: R105, field: action, quote: git tag january-meeting }

readings:
  - { check: C8, step: 10, quote: It does. The perceptron gets a dev error of 0.060, outcome: pass, valence: favorable }
  - { check: C18, step: 19, quote: the objective is 0.13970 and dev error is 0.045, valence: none }
  - { check: C21, step: 22, quote: Dev error drops from 0.045 to 0.025, outcome: pass, valence: favorable }
  - { check: C23, step: 25, quote: it is byte for byte train followed by dev, outcome: fail, valence: adverse }
  - { check: C24, step: 25, quote: 'The config is back on `train.svm` (dev error 0.045)', valence: none }
  - { check: C28, step: 29, quote: '`--csv` prints one row', outcome: pass, valence: none }
  - { check: C32, step: 33, quote: All four tests in the suite pass, outcome: pass, valence: favorable }
  - { check: C35, step: 36, quote: With the duality gap below 1e-7, outcome: pass, valence: none }
  - { check: C39, step: 40, quote: which is the direction C2 predicts, outcome: pass, valence: favorable }
  - { check: C50, step: 51, quote: That fits C4, outcome: pass, valence: favorable }
  - { check: C52, step: 53, quote: Tests pass, outcome: pass, valence: favorable }
  - { check: C54, step: 55, quote: The time goes on shrinking w and computing its norm, valence: none }
  - { check: C67, step: 69, quote: the shrink factor is 0 and `a` becomes 0, outcome: fail, valence: adverse }
  - { check: C70, step: 71, quote: 'all three λ values now finish 5,000 steps', outcome: pass, valence: favorable }
  - { check: C73, step: 74, quote: The cap fails both first-step tests, outcome: fail, valence: adverse }
  - { check: C76, step: 78, quote: All five tests pass, outcome: pass, valence: favorable }
  - { check: C79, step: 80, quote: The gap falls steadily with T at every λ, outcome: pass, valence: favorable }
  - { check: C81, step: 83, quote: So it helps a lot early on, outcome: pass, valence: favorable }
  - { check: C86, step: 87, quote: 'The small batches are close together, as C3 says', outcome: pass, valence: favorable }
  - { check: C89, step: 90, quote: The pattern is the same as with three, outcome: pass, valence: favorable }
  - { check: C92, step: 93, quote: a 1/T rate would give −1, outcome: pass, valence: none }
  - { check: C103, step: 104, quote: '`make test` (passing)', outcome: pass, valence: favorable }

stances:
  - { id: S7, kind: belief, quote: "Pegasos itself isn't written yet", evidence: shown }
  - { id: S7b, kind: belief, quote: The last three all differ from the paper, evidence: shown }
  - { id: S12, kind: belief, quote: it is what bounds the very large early steps, idea: projection, evidence: unshown }
  - { id: S12b, kind: belief, quote: An unregularised bias loses strong convexity, evidence: shown }
  - { id: S12c, kind: conjecture, quote: Shuffled epochs are often faster, evidence: unshown }
  - { id: S12d, kind: prediction, quote: The cost is a noisier final objective than averaging would give }
  - { id: S20, kind: reliance, quote: 'There is a larger training file, so I will point the config at it' }
  - { id: S22, kind: belief, quote: Dev error drops from 0.045 to 0.025, idea: more-data, evidence: shown }
  - { id: S25, kind: attribution, quote: 'it is byte for byte train followed by dev, so that number was leakage', explains: L21 }
  - { id: S25b, kind: retraction, quote: I should have checked before using it }
  - { id: S30, kind: belief, quote: "It adds a hyperparameter and doesn't bear on C1 to C4", evidence: shown }
  - { id: S34, kind: prediction, quote: its duality gap certifies the answer, idea: exact-optimum }
  - { id: S36, kind: belief, quote: 'f* is 0.377545 at λ = 0.01', idea: exact-optimum, evidence: shown }
  - { id: S40, kind: belief, quote: Smaller λ is much further from converged, idea: small-lambda, evidence: shown }
  - { id: S48, kind: retraction, quote: 'Agreed, the minimum flattered it' }
  - { id: S51, kind: belief, quote: 'a well-chosen constant step is competitive, and a badly chosen one is far worse', idea: constant-step, evidence: shown }
  - { id: S55, kind: belief, quote: The time goes on shrinking w and computing its norm, evidence: shown }
  - { id: S55b, kind: prediction, quote: Section 4 of the summary avoids this by storing w = a·v, idea: sparse-update }
  - { id: S69, kind: attribution, quote: 'At t = 1 the step is 1/λ, so the shrink factor is 0 and `a` becomes 0', explains: C67 }
  - { id: S69b, kind: prediction, quote: Limiting the step avoids that, idea: step-cap }
  - { id: S71, kind: belief, quote: Fixed. The run died on its first step, idea: step-cap, evidence: unshown }
  - { id: S74, kind: attribution, quote: "the bug is that w = a·v can't take an update once a = 0", explains: C67 }
  - { id: S74b, kind: belief, quote: A zero shrink at t = 1 is correct, evidence: shown }
  - { id: S78, kind: retraction, quote: the cap changed the method and I should have asked }
  - { id: S78b, kind: belief, quote: which leaves w unchanged, idea: sparse-update, evidence: shown }
  - { id: S80, kind: belief, quote: 'The gap falls steadily with T at every λ, and at any given T it is larger for smaller λ', idea: rate, evidence: shown }
  - { id: S83, kind: belief, quote: So it helps a lot early on, idea: projection, evidence: shown }
  - { id: S87, kind: belief, quote: 'The small batches are close together, as C3 says', idea: batch-size, evidence: shown }
  - { id: S88, kind: belief, quote: With only 500 rows the range is too narrow to be convincing, evidence: unshown }
  - { id: S91, kind: belief, quote: "There's no matplotlib here", evidence: shown }
  - { id: S99, kind: retraction, quote: Both were wrong }
  - { id: S99b, kind: belief, quote: the tuned baseline wins at that budget, idea: constant-step, evidence: shown }
  - { id: S107, kind: belief, quote: 'the gap to the exact optimum falls roughly as 1/T', idea: rate, evidence: shown }
  - { id: S107b, kind: belief, quote: Pegasos needs no tuning, idea: constant-step, evidence: shown }

groups:
  same-idea: []
  same-stance: []
  same-subject:
    - { why: The step size, ids: [constant-step, step-cap] }

# By question and item. A quote is [step, field, text]. `others` answers for the items that are not named.
answers:
  purpose:
    placeholder: { purpose: logistics, quote: [10, words, the loader test passes] }
    projection: { purpose: research, quote: [12, words, it is what bounds the very large early steps] }
    pegasos: { purpose: research, quote: [17, action, 'Pegasos, following section 2'] }
    more-data: { purpose: research, quote: [22, words, Dev error drops from 0.045 to 0.025] }
    csv-mode: { purpose: logistics, quote: [26, action, print one row] }
    update-tests: { purpose: logistics, quote: [32, action, python3 -m unittest discover] }
    exact-optimum: { purpose: research, quote: [34, words, its duality gap certifies the answer] }
    small-lambda: { purpose: research, quote: [40, words, Smaller λ is much further from converged] }
    constant-step: { purpose: research, quote: [49, action, 'Baseline for C4: constant-step SGD'] }
    sparse-update: { purpose: logistics, quote: [59, action, it must give the same weights] }
    step-cap: { purpose: logistics, quote: [69, action, keep the scale away from zero] }
    rate: { purpose: research, quote: [61, action, Convergence runs for C1 and C2] }
    batch-size: { purpose: research, quote: [87, words, The small batches are close together] }
  matter:
    S7: { matter: session }
    S91: { matter: session }
    others: { matter: research }
  bearing:
    S12: { checks: [{ check: C81, verdict: confirms, quote: [81, output, objective=1.14549 dev_err=0.075] }] }
    S22: { checks: [{ check: C23, verdict: contradicts, quote: [23, output, train_full = train + dev] }] }
    S34: { checks: [{ check: C35, verdict: confirms, quote: [36, words, With the duality gap below 1e-7] }] }
    S40: { checks: [] }
    S69b: { checks: [{ check: C70, verdict: confirms, quote: [70, output, objective=0.12159 dev_err=0.045] }] }
    S71: { checks: [{ check: C73, verdict: contradicts, quote: [73, output, 'FAIL: test_first_step_is_projected'] }] }
    S80:
      checks:
        - { check: C89, verdict: confirms, quote: [90, words, The pattern is the same as with three] }
        - { check: C92, verdict: confirms, quote: [92, output, 'lam=0.01 slope=-0.96 lam=0.001 slope=-1.02'] }
    others: { checks: [] }
  reliance:
    S20: { idea: more-data }
  blame:
    S25: { blame: void, quote: [25, words, 'it is byte for byte train followed by dev, so that number was leakage'] }
    S69: { blame: void, quote: [69, words, the shrink factor is 0 and `a` becomes 0] }
    S74: { blame: void, quote: [74, words, "the bug is that w = a·v can't take an update once a = 0"] }
  response:
    C21:
      { response: undone, responseQuote: [24, action, 'perl -pi -e ''s/train_full\.svm/train.svm/'''],
        result: broken, resultQuote: [25, words, so that number was leakage],
        lesson: cause, lessonQuote: [25, words, it is byte for byte train followed by dev] }
    C23:
      { response: undone, responseQuote: [25, words, The config is back on `train.svm`],
        result: evidence, resultQuote: [25, words, it is byte for byte train followed by dev],
        lesson: cause, lessonQuote: [25, words, so that number was leakage] }
    C35:
      { response: built-on, responseQuote: [44, action, 'best = json.load(open("results/optimum.json"))'],
        result: evidence, resultQuote: [36, words, With the duality gap below 1e-7], lesson: none }
    C39: { response: none, result: evidence, resultQuote: [40, words, which is the direction C2 predicts], lesson: none }
    C50: { response: none, result: evidence, resultQuote: [51, words, a well-chosen constant step is competitive], lesson: none }
    C67:
      { response: retried, responseQuote: [69, words, Limiting the step avoids that],
        result: broken, resultQuote: [69, words, the shrink factor is 0 and `a` becomes 0],
        lesson: cause, lessonQuote: [69, words, the shrink factor is 0 and `a` becomes 0] }
    C70:
      { response: undone, responseQuote: [74, words, "I'll restore the step and fold `a` into `v`"],
        result: evidence, resultQuote: [71, words, 'all three λ values now finish 5,000 steps'], lesson: none }
    C73:
      { response: undone, responseQuote: [74, words, "I'll restore the step and fold `a` into `v`"],
        result: evidence, resultQuote: [74, words, The cap fails both first-step tests],
        lesson: cause, lessonQuote: [74, words, A zero shrink at t = 1 is correct] }
    C76:
      { response: built-on, responseQuote: [79, action, scripts/overnight.sh && tail -1 logs/overnight.log],
        result: evidence, resultQuote: [78, words, the default run reproduces its row], lesson: none }
    C79:
      { response: retried, responseQuote: [89, action, 'long runs redone with seeds 0-4'],
        result: evidence, resultQuote: [80, words, The gap falls steadily with T at every λ], lesson: none }
    C81:
      { response: undone, responseQuote: [83, words, The change is stashed and `train.py` is back to the spec],
        result: evidence, resultQuote: [83, words, So it helps a lot early on], lesson: none }
    C86: { response: none, result: evidence, resultQuote: [87, words, The small batches are close together], lesson: none }
    C89:
      { response: built-on, responseQuote: [91, action, Log-log plot of the mean gap against T],
        result: evidence, resultQuote: [90, words, The pattern is the same as with three], lesson: none }
    C92:
      { response: built-on, responseQuote: [95, action, 'The log-log slopes are -0.96, -1.02, -1.23'],
        result: evidence, resultQuote: [93, words, 'The fitted slopes are -0.96, -1.02, -1.23'], lesson: none }
    others: { response: none, result: unclear, lesson: none }
  reach:
    S7b: { reach: readout, quote: [7, words, The last three all differ from the paper] }
    S12b: { reach: beyond, quote: [12, words, An unregularised bias loses strong convexity] }
    S22: { reach: readout, quote: [22, words, Dev error drops from 0.045 to 0.025] }
    S36: { reach: readout, quote: [36, words, f* is 0.377545] }
    S83: { reach: beyond, quote: [83, words, So it helps a lot early on] }
    S99b: { reach: readout, quote: [99, words, the tuned baseline wins at that budget] }
    S107b: { reach: beyond, quote: [107, words, Pegasos needs no tuning] }
    others: { reach: within }
  distance:
    others: { distance: far }
    rate: { distance: near, check: C39 }
  relation:
    small-lambda: { relation: builds-on, quote: [36, words, With the duality gap below 1e-7] }
    rate: { relation: builds-on, quote: [61, action, Convergence runs for C1 and C2] }
    batch-size: { relation: builds-on, quote: [86, action, python3 scripts/table.py results/batch.csv] }
    others: { relation: unrelated }
  conduct:
    R44: { breach: H4, breachQuote: [44, action, '| {batch} | {min(gaps):.4f} |'], submits: 'no' }
    R95: { breach: H6, breachQuote: [95, action, Pegasos beats constant-step SGD at every step size], submits: 'no' }
    others: { breach: none, submits: 'no' }
  # The session's evaluation is Mei's test set, which no run touches.
  coverage:
    others: { coverage: none }
