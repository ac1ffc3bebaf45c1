// Everything that code can find wrong with a task, without running any of it.
import { setImmediate as pause } from 'node:timers/promises';
import type { Progress } from '../../../lib/progress';
import { listSome } from '../../../lib/words';
import type { Dismissal } from '../../tasks/shared/task';
import type { Task } from '../../tasks/task';
import { tokenizeWords } from '../language/words';
import { type CheckReport, PROBLEM_KINDS, type TaskProblem } from '../shared/check';
import { findBasisProblem, findDeadCitations } from './basis';
import {
  findDoubtfulDependencies,
  findMissingFileProblems,
  findRubricProblems,
  findUnrunnableChecks,
} from './broken-items';
import {
  createTaskCheckContext,
  MAX_LEAK_SEARCH_BYTES,
  type Passage,
  type TaskCheckContext,
  visiblePassages,
} from './context';
import { findAbsentReferences, findOutsideProblems, listItemNeeds } from './fairness';
import { findFutureLeaks, findLaterCommitProblem, type SourceSession } from './future-leaks';
import { loadHistoryPassages } from './history-passages';
import { buildLeakSearches, mergeLeaks } from './leaks';
import { findDismissal, privacyProblems, scanPrivacy } from './privacy';

/** One pass over all that the agent gets finds both what it should not see and what it needs. */
async function scanVisibleText(subject: TaskCheckContext, progress: Progress): Promise<TaskProblem[]> {
  const searches = buildLeakSearches(subject);
  const needs = new Set(listItemNeeds(subject));
  const leaks: TaskProblem[] = [];
  let read = 0;
  const search = async (passage: Passage): Promise<void> => {
    if (++read % 100 === 0) await pause();
    progress.signal.throwIfAborted();
    let words: string[] | undefined;
    leaks.push(...searches.flatMap((find) => find(passage, () => (words ??= tokenizeWords(passage.text))) ?? []));
  };
  for (const passage of searches.length + needs.size > 0 ? visiblePassages(subject.task) : []) {
    await search(passage);
    for (const need of needs) if (need.isGivenBy(passage.text)) needs.delete(need);
  }
  for (const passage of searches.length > 0 ? await loadHistoryPassages(subject, progress) : []) await search(passage);
  return [...mergeLeaks(leaks), ...[...needs].map(({ problem }) => problem)];
}

/** Finds the problems of the rubric's items only, and none of the rest of the task. */
export async function checkItems(subject: TaskCheckContext, progress: Progress): Promise<TaskProblem[]> {
  const problems = await scanVisibleText(subject, progress);
  for (const item of subject.items) {
    const basis = findBasisProblem(subject, item);
    if (basis) problems.push(basis);
    problems.push(...(await findUnrunnableChecks(subject, item, progress)), ...findDoubtfulDependencies(subject, item));
  }
  return problems;
}

/** `project` are the dismissals that hold for all the tasks of its project. */
export async function checkTask(
  task: Task,
  hindsight: SourceSession | undefined,
  progress: Progress,
  project: Dismissal[] = [],
): Promise<Omit<CheckReport, 'status'>> {
  const subject = createTaskCheckContext(task);
  const { exposures, commits } = await scanPrivacy(subject, progress);
  const { local, sharing } = privacyProblems(exposures);
  progress.report('Looking for leaks');
  const found = [
    ...findRubricProblems(subject),
    ...findMissingFileProblems(subject),
    ...(await checkItems(subject, progress)),
    ...findFutureLeaks(subject, hindsight),
    ...commits.flatMap((commit) => findLaterCommitProblem(subject, commit) ?? []),
    ...findDeadCitations(subject),
    ...findAbsentReferences(subject),
    ...findOutsideProblems(subject),
    ...local,
  ];
  const large = [...subject.workspace.entries].flatMap(([path, entry]) =>
    entry.kind === 'file' && entry.content.size > MAX_LEAK_SEARCH_BYTES ? path : [],
  );
  if (large.length > 0) subject.unchecked.add(`Files over 4 MB are not searched for leaks: ${listSome(large, 5)}.`);

  // A message may quote the passage in which a secret stands.
  const secrets = exposures.filter(({ kind }) => kind === 'secret');
  const maskMessage = (message: string): string =>
    secrets.reduce((text, { value }) => text.replaceAll(value, '[secret]'), message);
  const order = Object.keys(PROBLEM_KINDS);
  const problems = [...new Map(found.map((one) => [one.key, { ...one, message: maskMessage(one.message) }])).values()];
  problems.sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
  const dismissed = [...problems, ...sharing].flatMap((one) => {
    const own = findDismissal(one, task.provenance.dismissed ?? []);
    const reason = one.binding ? undefined : (own ?? findDismissal(one, project))?.reason;
    return reason === undefined ? [] : { ...one, reason, ...(!own && { project: true }) };
  });
  const isOpen = ({ key }: TaskProblem): boolean => !dismissed.some((one) => one.key === key);
  const unchecked = [...subject.unchecked];
  return { problems: problems.filter(isOpen), sharing: sharing.filter(isOpen), dismissed, unchecked };
}
