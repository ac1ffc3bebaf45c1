// Finds invalid rubrics, checks that cannot run, and missing or doubtful files. Nothing of the task's is executed.
import { spawnSync } from 'node:child_process';
import { baseName } from '../../../lib/paths';
import type { Progress } from '../../../lib/progress';
import { listSome, oneLine } from '../../../lib/words';
import { describeYamlProblem } from '../../../lib/yaml';
import { findBash } from '../../grading/execution/bash';
import { buildProbeScript, listRequiredPrograms } from '../../grading/execution/programs';
import { gradeItems } from '../../grading/grade';
import { isUnder, parsePathPattern } from '../../grading/path-pattern';
import { type Check, type Item, runsCommand } from '../../grading/shared/rubric';
import { parseRubric } from '../../grading/shared/rubric-text';
import { isDoubtful } from '../../replay/shared/workspace';
import { renderInstruction } from '../../tasks/shared/instruction';
import { BUILT_IN_DELIVERIES } from '../../tasks/shared/task';
import { builtInDelivery, taskPart } from '../../tasks/task';
import { createPathFinder } from '../mentions';
import type { TaskProblem } from '../shared/check';
import { createTaskProblem, itemProblem, listItemChecks, type TaskCheckContext } from './context';

const TASK_FILE_REFERENCE = /\$\{?CUTPOINT_(CHECKS|BASE)\}?"?\/([^\s"'`;|&<>()]+)/g;

export function findRubricProblems({ task }: TaskCheckContext): TaskProblem[] {
  const { value, problems } = parseRubric(task.text.rubric);
  const badRubric = (message: string, remedy: string, line?: number): TaskProblem =>
    createTaskProblem('bad-rubric', [message], { message, remedy, place: { part: 'rubric', line } });
  if (value?.items.length === 0) return [badRubric('The rubric has no items.', 'Add some, or have them proposed.')];
  return problems.map((problem) =>
    badRubric(`The rubric is not valid at ${describeYamlProblem(problem)}.`, 'Mend that line.', problem.line),
  );
}

function findCommandError({ task, unchecked }: TaskCheckContext, run: string): string | undefined {
  for (const [, variable, written = ''] of run.matchAll(TASK_FILE_REFERENCE)) {
    const folder = taskPart(task, variable === 'CHECKS' ? 'checks' : 'workspace');
    const path = written.replace(/\/\.?$/, '');
    // A quoted name may go on after a space.
    const exists =
      createPathFinder(folder)(path).includes(path) ||
      [...folder.entries.keys()].some((name) => name.startsWith(`${path} `));
    if (!exists && !/[*?[{$]|^\.$/.test(path) && (variable === 'CHECKS' || !/\btest |\[ /.test(run)))
      return `${variable === 'CHECKS' ? 'private/checks' : 'the workspace'} has no ${path}`;
  }
  // `-n` only parses, and the second script only looks names up.
  const shell = (...args: string[]): ReturnType<typeof spawnSync> =>
    spawnSync(findBash(), ['--norc', ...args], {
      env: { PATH: process.env.PATH },
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'pipe'],
    });
  const parsed = shell('-n', '-O', 'extglob', '-c', '--', run);
  if (parsed.error)
    return void unchecked.add('The command checks were not looked at: Bash could not be started on them.');
  if (parsed.status !== 0) return `it is not valid for Bash (${oneLine(String(parsed.stderr))})`;
  const missing = String(shell('-c', buildProbeScript(listRequiredPrograms(run), false)).stdout)
    .split('\n')
    .filter(Boolean);
  return missing.length > 0 && !task.text.setup ? `this machine has no ${listSome(missing)}` : undefined;
}

/** The evidence, if the check is ungraded on every built-in delivery: it would be on an agent's too. */
async function whyAlwaysUngraded(
  context: TaskCheckContext,
  item: Item,
  check: Check,
  progress: Progress,
): Promise<string | undefined> {
  const { task, workspace } = context;
  const grading = {
    instruction: '',
    workspace,
    attachments: taskPart(task, 'attachments'),
    checks: taskPart(task, 'checks'),
    sandbox: { hidden: [] },
    progress,
  };
  let evidence: string | undefined;
  for (const name of BUILT_IN_DELIVERIES.filter((part) => part === 'workspace' || task.parts[part])) {
    const [graded] = await gradeItems([{ ...item, when: undefined, check }], builtInDelivery(task, name), grading);
    if (graded?.verdict !== 'ungraded') return undefined;
    evidence ??= graded.evidence.replace(/\.$/, '');
  }
  const toBeMade = check.kind === 'lacks' && renderInstruction(task.text).includes(baseName(check.path ?? ''));
  return toBeMade ? undefined : evidence;
}

export async function findUnrunnableChecks(
  context: TaskCheckContext,
  item: Item,
  progress: Progress,
): Promise<TaskProblem[]> {
  const problems: TaskProblem[] = [];
  for (const check of listItemChecks(item)) {
    if (check.kind === 'judge' || check.kind === 'person') continue;
    const error = runsCommand(check)
      ? findCommandError(context, check.run)
      : await whyAlwaysUngraded(context, item, check, progress);
    const remedy = 'Mend the check, or supply what it needs.';
    if (error)
      problems.push(itemProblem('cannot-run', item, [check, error], `has a check that cannot run: ${error}.`, remedy));
  }
  return problems;
}

/** Returns a test for whether the item's checks or latent basis refer to a path. */
function dependencyMatcher(item: Item): (path: string) => boolean {
  const checks = listItemChecks(item);
  const words = checks.flatMap((check) => (runsCommand(check) ? check.run.split(/[\s"'=;|&<>()]+/) : []));
  const patterns = checks
    .flatMap((check) => ('files' in check ? check.files : 'path' in check && check.path) || [])
    .map(parsePathPattern);
  return (path) =>
    (item.source === 'latent' && item.basis?.file === path) ||
    words.some((word) => `/${word}`.endsWith(`/${path}`) && !word.includes('CUTPOINT_CHECKS')) ||
    patterns.some(({ literal, glob }) => isUnder(literal, path) || glob?.matches(path));
}

/** One problem for the lost files that the item depends on, and one for the doubtful. */
export function findDoubtfulDependencies({ task }: TaskCheckContext, item: Item): TaskProblem[] {
  const dependedOn = dependencyMatcher(item);
  return (['unknown', 'inferred'] as const).flatMap((doubt) => {
    const paths = task.provenance.files.flatMap((file) =>
      file.certainty === doubt && isDoubtful(file) && !file.needed && dependedOn(file.path) ? file.path : [],
    );
    if (paths.length === 0) return [];
    const [outcome, remedy] =
      doubt === 'unknown'
        ? ['could not recover', 'Supply or drop what is lost.']
        : ['has reason to doubt', 'Read it. Supply the right content, or dismiss this if the guess is right.'];
    const says = `depends on ${listSome(paths)}, which replay ${outcome}.`;
    return { ...itemProblem('doubtful-file', item, paths, says, remedy), place: { part: 'workspace', path: paths[0] } };
  });
}

/** The recorded agent used these files for the task's own request, so no agent can be expected to do without them. */
export function findMissingFileProblems({ task, workspace, unchecked }: TaskCheckContext): TaskProblem[] {
  return task.provenance.files.flatMap(({ path, needed, decision }) => {
    const binding = needed === 'certainly';
    if (!needed || workspace.entries.has(path) || (decision && !binding)) return [];
    // Whoever published the log redacted the name, so the workspace may well hold the file under its real one.
    if (path.includes('REDACTED')) {
      unchecked.add(`The log hides the real name of ${path}, so it is not known whether the workspace has that file.`);
      return [];
    }
    return createTaskProblem('missing-file', [path], {
      message: `The workspace lacks ${path}, which the recorded agent went on to read or edit.`,
      remedy: `Supply it as it was at the cut${binding ? '' : ', or drop it if the agent’s own commands first made it'}.`,
      place: { part: 'workspace', path },
      binding,
    });
  });
}
