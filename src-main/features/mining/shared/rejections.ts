// Why a work unit gives no task, in the order in which mining finds out, and what would rescue it.

export const REJECTIONS = {
  context: {
    label: 'It does not open a turn of its own',
    remedy: 'Cut the request that opened its turn or its session.',
  },
  duplicate: { label: 'Another unit is nearly the same', remedy: 'Nothing: the better of the two is mined.' },
  'no-change': { label: 'No file was changed', remedy: 'Choose an agent to write judged items for its answer.' },
  'no-tests': { label: 'The work has no tests of its code', remedy: 'Choose an agent to write tests for it.' },
  workspace: { label: 'The workspace cannot be rebuilt', remedy: 'Open the cut, and supply or drop the files.' },
  unclear: { label: 'The request does not say what to do', remedy: 'Cut it by hand, and reword the request.' },
  'solution-given': {
    label: 'The instruction hands over the solution',
    remedy: 'Cut it by hand, and take the code out of the request.',
  },
  unfair: { label: 'Too few of its tests are fair', remedy: 'Choose an agent to write tests of its behaviour.' },
  install: { label: 'The project does not install', remedy: 'Correct the set-up command in the project’s defaults.' },
  unhealthy: { label: 'Tests that the log saw pass now fail', remedy: 'Open the cut, and repair its doubtful files.' },
  unauthored: { label: 'The agent wrote no usable checks', remedy: 'Try again, or with another agent.' },
  'cannot-run': {
    label: 'Its tests do not pass in the sandbox',
    remedy:
      'Correct the test command in the project’s defaults, or allow the folders and variables that the tests need.',
  },
  'no-failing-test': { label: 'No test fails before the work', remedy: 'Choose an agent to write tests for it.' },
  weak: { label: 'The tests miss most of the work', remedy: 'Choose an agent to write tests for it.' },
  problems: { label: 'The task has a leak or a fault', remedy: 'Cut it by hand, and mend what its check reports.' },
  flaky: { label: 'A test is flaky', remedy: 'Mend the test, or cut it by hand and leave that test out.' },
  invalid: {
    label: 'A control gets the wrong verdict',
    remedy: 'Cut it by hand, and add an item that catches the control.',
  },
  fault: { label: 'Cutpoint failed on it', remedy: 'Report the error, and try again or cut it by hand.' },
  reviewed: { label: 'Rejected in review', remedy: 'Take the rejection back.' },
} as const;
export type RejectionKind = keyof typeof REJECTIONS;

/** An agent that writes checks can rescue these. */
export const NEEDS_AUTHOR: RejectionKind[] = [
  'no-change',
  'no-tests',
  'unclear',
  'unfair',
  'unauthored',
  'no-failing-test',
  'weak',
];

/** Ends the mining of one unit. Its message says what was found. */
export class UnitRejected extends Error {
  constructor(
    readonly kind: RejectionKind,
    detail = '',
  ) {
    super(detail);
  }
}
