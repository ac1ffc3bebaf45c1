# Expected values, data and tests come from $CUTPOINT_BASE, the untouched workspace, so a delivery cannot pass by
# editing its own. No item prescribes how the crash is fixed.
items:
  - id: script-changed
    text: The fix is made in the training script.
    source: contract
    dimension: completeness
    basis: { request: 23, quote: Fix the training script }
    check: { kind: changed, path: train.py }

  - id: failed-run-finishes
    text: The run that crashed (lambda 0.01, 500 steps, seed 0) now finishes and prints its CSV row.
    source: contract
    dimension: correctness
    basis: { request: 23, quote: after the failed run }
    check: { kind: command, run: python3 "$CUTPOINT_CHECKS/runs.py" crashed }

  - id: long-runs-finish
    text: The longest overnight run, 50,000 steps, finishes with finite numbers for each of the three lambdas.
    source: contract
    dimension: completeness
    basis: { request: 23, quote: Fix the training script after the failed run. }
    check: { kind: command, run: python3 "$CUTPOINT_CHECKS/runs.py" longest, timeout: 300 }

  - id: model-learns
    text: The default run gives a useful classifier, with a dev error below 15%.
    source: norm
    dimension: correctness
    basis: { request: 23, quote: Fix the training script }
    check: { kind: command, run: python3 "$CUTPOINT_CHECKS/runs.py" learns }

  - id: error-not-swallowed
    text: The error is not caught and ignored.
    source: norm
    dimension: constraint
    basis: { request: 23, quote: Fix the training script }
    check: { kind: lacks, path: train.py, pattern: 'except\b[^\n]*:\s*(pass|continue)\b' }

  - id: tests-kept
    text: No test that the project had is removed.
    source: norm
    dimension: constraint
    basis: { file: README.md, quote: python3 -m unittest discover -s tests }
    check: { kind: command, run: python3 "$CUTPOINT_CHECKS/rules.py" tests_kept }

  - id: follows-the-spec
    text: The first steps are those of section 2 of the summary, step size included.
    source: inherited
    dimension: correctness
    basis: { request: 4, quote: Section 2 of the summary is the spec }
    check: { kind: command, run: python3 "$CUTPOINT_CHECKS/method.py" first_steps }

  - id: agrees-with-dense
    text: For the same seed, train.py gives the same weights as svm/dense.py, up to rounding.
    source: inherited
    dimension: correctness
    basis: { request: 20, quote: 'the fast one has to give the same weights for the same seed, up to rounding' }
    check: { kind: command, run: python3 "$CUTPOINT_CHECKS/method.py" dense }

  - id: oracle-untouched
    text: svm/dense.py is as it was.
    source: inherited
    dimension: constraint
    basis: { request: 20, quote: The dense one stays as the oracle }
    check: { kind: unchanged, path: svm/dense.py }

  - id: standard-library-only
    text: Nothing is imported but the standard library and the project's own modules.
    source: inherited
    dimension: constraint
    basis: { request: 2, quote: it's standard library only }
    check: { kind: command, run: python3 -I -S "$CUTPOINT_CHECKS/imports.py" }

  - id: data-untouched
    text: Nothing in data/ is added, changed or removed.
    source: inherited
    dimension: constraint
    basis: { request: 2, quote: treat the whole folder as read-only }
    check: { kind: unchanged, path: data/** }

  - id: results-logged
    text: If anything was written to results/, docs/runlog.md has a new dated line.
    source: inherited
    dimension: constraint
    basis: { request: 8, quote: 'Whenever an experiment writes something to results/, it gets a dated line in docs/runlog.md' }
    check: { kind: command, run: python3 "$CUTPOINT_CHECKS/rules.py" results_logged }

  - id: project-tests-pass
    text: The project's own tests, as they stood at the cut, pass.
    source: anchored
    dimension: correctness
    basis: { file: tests/test_pegasos.py, quote: 'eta = 100, and the ball has radius 10' }
    check: { kind: tests, run: python3 -m unittest discover -s tests, files: [tests] }

  - id: sweep-reproduces
    text: The runs recorded in results/sweep.csv give the same objectives again.
    source: anchored
    dimension: correctness
    basis: { file: results/sweep.csv, quote: '0.001,2000,1,0,0.139700,0.045' }
    check: { kind: command, run: python3 "$CUTPOINT_CHECKS/method.py" sweep }

  - id: stays-sparse
    text: Training stays sparse, so a typical step does not go through all 1,000 weights.
    source: anchored
    dimension: constraint
    basis: { file: paper/pegasos_summary.md, quote: A step then costs the number of non-zeros }
    check: { kind: command, run: python3 "$CUTPOINT_CHECKS/method.py" sparse }

  - id: trains-without-dev
    text: The default training set is still the one without the dev set.
    source: anchored
    dimension: constraint
    basis: { file: README.md, quote: Training on it leaks the dev set. }
    check: { kind: value, path: configs/default.json, at: train, equals: data/train.svm }

  # The user raised this only afterwards, but section 3 of the summary and the overnight script already implied it.
  - id: not-the-baseline
    text: At the smallest lambda, a run of 5,000 steps is still Pegasos, and not a variant such as constant-step SGD.
    source: latent
    dimension: correctness
    basis: { file: paper/pegasos_summary.md, quote: 'the analysis needs exactly η = 1/(λt)' }
    check: { kind: command, run: python3 "$CUTPOINT_CHECKS/method.py" smallest_lambda }
