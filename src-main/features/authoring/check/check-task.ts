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
import { findDialogueLeaks } from './dialogue-leaks';
import { findAbsentReferences, findOutsideProblems, listItemNeeds } from './fairness';
import { findFutureLeaks, findLaterCommitProblem, type SourceSession } from './future-leaks';
import { loadHistoryPassages } from './history-passages';
import { buildLeakSearches, mergeLeaks } from './leaks';
import { findDismissal, privacyProblems, scanPrivacy } from './privacy';
import { findGivenSolution, findUnclearRequest } from './standalone';

/** Finds leaks and unmet needs in one pass over all the text that the agent gets. */
async function scanVisibleText(context: TaskCheckContext, progress: Progress): Promise<TaskProblem[]> {
  const searches = buildLeakSearches(context);
  const needs = new Set(listItemNeeds(context));
  const leaks: TaskProblem[] = [];
  let passagesRead = 0;
  const search = async (passage: Passage): Promise<void> => {
    if (++passagesRead % 100 === 0) await pause();
    progress.signal.throwIfAborted();
    let words: string[] | undefined;
    leaks.push(...searches.flatMap((find) => find(passage, () => (words ??= tokenizeWords(passage.text))) ?? []));
  };
  for (const passage of searches.length + needs.size > 0 ? visiblePassages(context.task) : []) {
    await search(passage);
    for (const need of needs) if (need.isGivenBy(passage.text)) needs.delete(need);
  }
  for (const passage of searches.length > 0 ? await loadHistoryPassages(context, progress) : []) await search(passage);
  return [...mergeLeaks(leaks), ...[...needs].map(({ problem }) => problem)];
}

/** Finds the problems of the rubric's items only, and none of the rest of the task. */
export async function checkItems(context: TaskCheckContext, progress: Progress): Promise<TaskProblem[]> {
  const problems = await scanVisibleText(context, progress);
  for (const item of context.items) {
    const basis = findBasisProblem(context, item);
    if (basis) problems.push(basis);
    problems.push(...(await findUnrunnableChecks(context, item, progress)), ...findDoubtfulDependencies(context, item));
  }
  return problems;
}

/** Runs every check, and separates the problems that were dismissed in the task or its project from the open ones. */
export async function checkTask(
  task: Task,
  source: SourceSession | undefined,
  progress: Progress,
  projectDismissals: Dismissal[] = [],
): Promise<Omit<CheckReport, 'status'>> {
  const context = createTaskCheckContext(task);
  const { exposures, commits } = await scanPrivacy(context, progress);
  const { local, sharing } = privacyProblems(exposures);
  progress.report('Looking for leaks');
  const found = [
    ...findRubricProblems(context),
    ...findMissingFileProblems(context),
    ...(await checkItems(context, progress)),
    ...findFutureLeaks(context, source),
    ...commits.flatMap((commit) => findLaterCommitProblem(context, commit) ?? []),
    ...findDeadCitations(context),
    ...findGivenSolution(context),
    ...findDialogueLeaks(context),
    ...findUnclearRequest(context),
    ...findAbsentReferences(context),
    ...findOutsideProblems(context),
    ...local,
  ];
  const large = [...context.workspace.entries].flatMap(([path, entry]) =>
    entry.kind === 'file' && entry.content.size > MAX_LEAK_SEARCH_BYTES ? path : [],
  );
  if (large.length > 0) context.unchecked.add(`Files over 4 MB are not searched for leaks: ${listSome(large, 5)}.`);

  // A message may quote the passage in which a secret stands.
  const secrets = exposures.filter(({ kind }) => kind === 'secret');
  const maskMessage = (message: string): string =>
    secrets.reduce((text, { value }) => text.replaceAll(value, '[secret]'), message);
  const kinds = Object.keys(PROBLEM_KINDS);
  const byKey = new Map(found.map((problem) => [problem.key, { ...problem, message: maskMessage(problem.message) }]));
  const problems = [...byKey.values()].sort((a, b) => kinds.indexOf(a.kind) - kinds.indexOf(b.kind));
  const dismissed = [...problems, ...sharing].flatMap((problem) => {
    const own = findDismissal(problem, task.provenance.dismissed ?? []);
    const reason = problem.binding ? undefined : (own ?? findDismissal(problem, projectDismissals))?.reason;
    return reason === undefined ? [] : { ...problem, reason, ...(!own && { project: true }) };
  });
  const isOpen = ({ key }: TaskProblem): boolean => !dismissed.some((problem) => problem.key === key);
  const unchecked = [...context.unchecked];
  return { problems: problems.filter(isOpen), sharing: sharing.filter(isOpen), dismissed, unchecked };
}
