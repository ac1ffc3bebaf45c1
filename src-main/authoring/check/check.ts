// Everything that code can find wrong with a task, without running any of it.
import { setImmediate as pause } from 'node:timers/promises';
import type { Progress } from '../../model/job';
import { type CheckReport, PROBLEM_KINDS, type TaskProblem } from '../../model/check';
import { listSome } from '../../model/words';
import type { Task } from '../../tasks/task';
import { wordsOf } from '../language/words';
import { basisProblem, deadCitations } from './basis';
import { absentReferences, itemNeeds, outsideProblems } from './fairness';
import { cannotRun, doubtfulFiles, missingFiles, rubricProblems } from './faults';
import { findFuture, type Hindsight, laterCommit } from './future';
import { leakSearches } from './leaks';
import { privacyProblems, scanPrivacy } from './privacy';
import { SEARCHED_BYTES, type Subject, subjectOf, visiblePassages } from './subject';

/** One pass over all that the agent gets finds both what it should not see and what it needs. */
async function readAsTheAgent(subject: Subject, progress: Progress): Promise<TaskProblem[]> {
  const searches = leakSearches(subject);
  const needs = new Set(itemNeeds(subject));
  const leaks: TaskProblem[] = [];
  let read = 0;
  for (const passage of searches.length + needs.size > 0 ? visiblePassages(subject.task) : []) {
    if (++read % 100 === 0) await pause();
    progress.signal.throwIfAborted();
    let words: string[] | undefined;
    leaks.push(...searches.flatMap((search) => search(passage, () => (words ??= wordsOf(passage.text))) ?? []));
    for (const need of needs) if (need.isGivenBy(passage.text)) needs.delete(need);
  }
  return [...leaks, ...[...needs].map(({ problem }) => problem)];
}

/** What is wrong with the subject's items, as against the rest of the task. */
export async function checkItems(subject: Subject, progress: Progress): Promise<TaskProblem[]> {
  const problems = await readAsTheAgent(subject, progress);
  for (const item of subject.items) {
    const basis = basisProblem(subject, item);
    problems.push(
      ...(basis ? [basis] : []),
      ...(await cannotRun(subject, item, progress)),
      ...doubtfulFiles(subject, item),
    );
  }
  return problems;
}

export async function checkTask(
  task: Task,
  hindsight: Hindsight | undefined,
  progress: Progress,
): Promise<Omit<CheckReport, 'status'>> {
  const subject = subjectOf(task);
  const { exposures, commits } = await scanPrivacy(subject, progress);
  progress.report('Looking for leaks');
  const found = [
    ...rubricProblems(subject),
    ...missingFiles(subject),
    ...(await checkItems(subject, progress)),
    ...findFuture(subject, hindsight),
    ...commits.flatMap((commit) => laterCommit(subject, commit) ?? []),
    ...deadCitations(subject),
    ...absentReferences(subject),
    ...outsideProblems(subject),
    ...privacyProblems(exposures),
  ];
  const large = [...subject.workspace.entries].filter(
    ([, entry]) => entry.kind === 'file' && entry.content.size > SEARCHED_BYTES,
  );
  if (large.length > 0)
    subject.unchecked.add(
      `Files over 4 MB are not searched for leaks: ${listSome(
        large.map(([path]) => path),
        5,
      )}.`,
    );

  // A message may quote the passage in which a secret stands.
  const secrets = exposures.filter(({ kind }) => kind === 'secret');
  const safe = (message: string): string =>
    secrets.reduce((text, { value }) => text.replaceAll(value, '[secret]'), message);
  const order = Object.keys(PROBLEM_KINDS);
  const problems = [...new Map(found.map((one) => [one.key, { ...one, message: safe(one.message) }])).values()];
  problems.sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
  const reasons = new Map(task.provenance.dismissed?.map(({ key, reason }) => [key, reason]));
  for (const { key, binding } of problems) if (binding) reasons.delete(key);
  return {
    problems: problems.filter(({ key }) => !reasons.has(key)),
    dismissed: problems.flatMap((one) => (reasons.has(one.key) ? { ...one, reason: reasons.get(one.key) ?? '' } : [])),
    unchecked: [...subject.unchecked],
  };
}
