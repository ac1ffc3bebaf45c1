// A workspace is healthy if the tests that the log saw pass just before the cut pass in it.
import { listSome, oneLine } from '../../../lib/words';
import { type Folder, isSameEntry, toFolder } from '../../../platform/folders/folder';
import { listTestFilesRun } from '../../environments/recipe/test-calls';
import type { TestPlan } from '../../environments/shared/recipe';
import type { FileDecisionInput } from '../../replay/store/decision-input';
import type { ReplayedWorkspace } from '../../replay/workspace';
import { requestAt, type Session } from '../../sessions/shared/session';
import { taskPart } from '../../tasks/task';
import { UnitRejected } from '../shared/rejections';
import type { TestBench } from './test-bench';

const MAX_CANDIDATES_TRIED = 8;
const MAX_MESSAGE_LENGTH = 160;
/** A pipe into `tail` hides the exit status, so the output has to agree. */
const REPORTS_FAILURE = /\b[1-9]\d* (?:fail|error)|\bFAIL|\bfail [1-9]|\bpanic:|\berror(?:\[\w+\])?:/;
const REPORTS_SUCCESS = /\bpass(?:ed|ing)?\b|^ok\b/im;
/** The files that it names do not say which tests it ran. */
const FILTERS_TESTS = /\s(?:-k|-m|-t|-run|--grep|--test-name-pattern|--deselect|--ignore)[ =](?!pytest|unittest)/;
const CHANGES_CHECKOUT = /\bgit (?:checkout|switch|stash|pull|merge|rebase|reset|apply|restore|revert)\b/;

/** The test files of the last passing run before request `n`, unless a file changed after it. */
export function listTestsSeenPassing(session: Session, n: number, workspace: Folder): string[] {
  const { time } = requestAt(session, n);
  const earlier = session.events.filter(({ end }) => end <= time).sort((a, b) => b.end - a.end);
  for (const event of earlier) {
    if (event.kind === 'observation' || event.kind === 'head' || event.kind === 'saved-tree') continue;
    if (event.kind !== 'command' || event.changed?.length || CHANGES_CHECKOUT.test(event.text)) return [];
    const files = listTestFilesRun(workspace, event.text);
    if (!files || FILTERS_TESTS.test(event.text)) continue;
    const { exitCode, output = '' } = event;
    return exitCode === 0 && REPORTS_SUCCESS.test(output) && !REPORTS_FAILURE.test(output) ? files : [];
  }
  return [];
}

async function listFailures(bench: TestBench, runs: TestPlan['runs'], workspace: Folder): Promise<string[]> {
  const failures: string[] = [];
  for (const { run } of runs) {
    const own = { workspace, checks: toFolder(), reference: undefined };
    // A flaky test says nothing of how well the workspace was rebuilt.
    const { results, timedOut } = await bench.run({ kind: 'tests', run, retries: 1 }, workspace, own);
    for (const { id, status, message } of results)
      if (status === 'failed' || status === 'unloaded')
        failures.push(message ? `${id} (${oneLine(message, MAX_MESSAGE_LENGTH)})` : id);
    if (timedOut || results.length === 0) failures.push(`\`${run}\``);
  }
  return failures;
}

/** Returns the other candidates of doubtful files that make the workspace healthy: none, if it is as it stands. */
export async function findHealthRepairs(
  bench: TestBench,
  replayed: ReplayedWorkspace,
  runs: TestPlan['runs'],
): Promise<FileDecisionInput[]> {
  let workspace = taskPart(bench.task, 'workspace');
  let failures = await listFailures(bench, runs, workspace);
  const repairs = new Map<string, FileDecisionInput>();
  const options = replayed.files
    .filter(({ doubtful }) => doubtful && failures.length > 0)
    .flatMap((file) =>
      file
        .candidates()
        .flatMap(({ entry }, index) =>
          entry.kind === 'file' && !isSameEntry(entry, file.entry) ? { path: file.path, entry, index } : [],
        ),
    );
  for (const { path, entry, index } of options.slice(0, MAX_CANDIDATES_TRIED)) {
    if (failures.length === 0) break;
    const tried = { ...workspace, entries: new Map(workspace.entries).set(path, entry) };
    const left = await listFailures(bench, runs, tried);
    if (left.length >= failures.length) continue;
    workspace = tried;
    failures = left;
    const note = 'the candidate with which the tests that the log saw pass do pass';
    repairs.set(path, { path, choose: { choice: 'candidate', index }, note });
  }
  if (failures.length > 0)
    throw new UnitRejected('unhealthy', `These fail in the workspace: ${listSome(failures, 3)}.`);
  return [...repairs.values()];
}
