// Finds unfair demands: names, values and files that a task needs but never gives the agent.
import { baseName, relativeToRoot } from '../../../lib/paths';
import { escapeRegExp, oneLine } from '../../../lib/words';
import { diffFolders } from '../../../platform/folders/folder';
import { parsePathPattern } from '../../grading/path-pattern';
import { PathSelector } from '../../grading/select';
import type { Item } from '../../grading/shared/rubric';
import { LOST_COMMIT } from '../../replay/shared/workspace';
import { taskPart } from '../../tasks/task';
import { createPathFinder, findMentions, OUTSIDE_PATH } from '../mentions';
import type { ProblemKind, TaskProblem } from '../shared/check';
import {
  createTaskProblem,
  hashProblemKey,
  isOutputCheck,
  itemProblem,
  listItemChecks,
  readSearchableFile,
  type TaskCheckContext,
} from './context';

/** A name or value that an item requires. It is a `problem` unless some text that the agent gets contains it. */
export interface ItemNeed {
  isGivenBy(text: string): boolean;
  problem: TaskProblem;
}

const SECTIONS = ['request', 'requirements', 'environment'] as const;
const RESULT_FILE = /(?:^|\/)(?:results?|outputs?|out|metrics?|scores?|reports?|logs?|runs?|answers?|eval\w*)\b/i;
const NUMBER = /(?<![\w.])\d[\d_]*(?:\.\d+)?(?:e[+-]?\d+)?|(?<![\w.])\.\d+/gi;

function wordMatcher(word: string): (text: string) => boolean {
  const value = Number(word);
  if (!Number.isNaN(value)) {
    const numbersIn = (text: string): string[] =>
      [text, text.replace(/(?<=\d),(?=\d{3})/g, '')].flatMap((form) => form.match(NUMBER) ?? []);
    return (text) => numbersIn(text).some((number) => Number(number.replaceAll('_', '')) === Math.abs(value));
  }
  // "learning rate" gives `learning_rate`.
  const pattern = new RegExp(`(?<![a-z\\d])${word.split('_').map(escapeRegExp).join('[_ -]?')}`, 'i');
  return (text) => pattern.test(text);
}

function findNeeds(item: Item, selector: PathSelector): ItemNeed[] {
  const { check, dimension } = item;
  const needs: ItemNeed[] = [];
  const addNeed = (kind: ProblemKind, what: string, name: string, isGivenBy: ItemNeed['isGivenBy']): void => {
    const remedy = 'State it in the Requirements, or loosen the check so that any sound choice passes.';
    const says = `needs the ${what} “${oneLine(name)}”, which the agent is never given.`;
    needs.push({ isGivenBy, problem: itemProblem(kind, item, name, says, remedy) });
  };
  if (!isOutputCheck(check)) return [];

  const { files, folders } = check.path ? selector.inWorkspace(check.path) : { files: [], folders: [] };
  const isNew = files.length + folders.length === 0;
  if (check.path && isNew) {
    const { literal, glob } = parsePathPattern(check.path);
    const name = baseName(glob ? glob.base : literal);
    const folderExists = glob && selector.inWorkspace(glob.base || '.').folders.length > 0;
    // "Add a README" gives README.md.
    const pattern = new RegExp(`(?<![\\w-])${escapeRegExp(name.replace(/(?<=^[A-Z]{4,})\.md$/, ''))}(?![\\w-])`, 'i');
    if (name && !folderExists) addNeed('unfair-name', 'name', check.path, (text) => pattern.test(text));
  }

  // The agent has to work out a result itself, but has to be told a setting, a key or a name.
  const inexact = check.kind === 'value' && (check.equals === undefined || check.tolerance !== undefined);
  const computed = dimension === 'correctness' && (isNew || inexact || RESULT_FILE.test(check.path ?? ''));
  const wordsIn = (text: string): string[] =>
    (text.match(/\d+(?:\.\d+)?(?:e[+-]?\d+)?(?!\w)|[\p{L}_][\p{L}\p{N}_]{2,}/gu) ?? []).filter(
      (word) => !(computed && /^\d/.test(word)),
    );
  const needWords = (what: string, text: string): void => {
    const missing = new Set(wordsIn(text).map(wordMatcher));
    if (missing.size === 0) return;
    addNeed('unfair-value', what, text, (given) => {
      for (const matches of missing) if (matches(given)) missing.delete(matches);
      return missing.size === 0;
    });
  };
  if (check.kind === 'contains' && check.text) needWords('text', check.text);
  if (check.kind === 'value') {
    needWords('key', check.at.replace(/(?<=^|[.[])-?\d+(?=$|[.\]])/g, ''));
    const values = [check.equals, check.min, check.max]
      .flat()
      .filter((value) => typeof value === 'string' || typeof value === 'number');
    if (!computed) for (const value of values.filter((bound) => bound !== 0)) needWords('value', String(value));
  }
  return needs;
}

export function listItemNeeds({ items, workspace }: TaskCheckContext): ItemNeed[] {
  const selector = new PathSelector(workspace, workspace);
  return items.flatMap((item) => findNeeds(item, selector));
}

const OUTPUT_LINE =
  /^\s*(?:File ".*", line \d|at \S.*:\d|(?:\w+\.)*\w*(?:Error|Exception|Warning)\b.*:|(?:FAIL(?:ED)?|ERROR|PASS|npm ERR!|E {2,}|-->|\$) )|\.\w+(?::\d+|::\w|\(\d+,\d+\))/;

/** Work on commits that exist already, as opposed to making one. */
const WORKS_ON_HISTORY =
  /\b(?:rebas(?:e|ing)|squash|cherry-pick|amend|(?:merge|the) conflicts?|(?:last|previous|these|those|the) (?:\d+ )?commits?(?! message)|(?:review|revisit|check|look at|simplify)\b[^.\n]{0,30}\b(?:changes|branch|PR))\b/i;

/** Claude Code adds this to a plan that the user accepts. */
const TRANSCRIPT_HINT = /read the full transcript at: \S+/g;

/** Pasted output names many paths that nobody is asked to open. In a sentence, `train.py:12` is still a reference. */
function withoutOutput(text: string): string {
  const lines = text
    .replace(TRANSCRIPT_HINT, '')
    .replace(/^[ \t]*(```|~~~)[^]*?^[ \t]*\1/gm, '')
    .split('\n');
  const isSentence = (line: string): boolean =>
    /^[-*\d. ]*\p{L}+,? \p{L}+ /u.test(line) && !/^\s*(?:at|File) /.test(line);
  return lines
    .filter((line) => !/^(?: {4}|\t)(?!\s*[-*\d])/.test(line) && (isSentence(line) || !OUTPUT_LINE.test(line)))
    .join('\n');
}

/** Finds files and images that the instruction refers to, but the task does not contain. */
export function findAbsentReferences({ task, workspace, items }: TaskCheckContext): TaskProblem[] {
  const { text, provenance } = task;
  const attachments = taskPart(task, 'attachments');
  const inWorkspace = createPathFinder(workspace);
  const attached = createPathFinder(attachments);
  const delivered = (['original', 'reference'] as const).map((part) => createPathFinder(taskPart(task, part)));
  const find = (name: string): string[] => [...inWorkspace(name), ...attached(name.replace(/^attachments\//, ''))];
  const lost = new Set(provenance.files.map(({ path }) => baseName(path)));
  const outputChecks = items.flatMap(listItemChecks).filter(isOutputCheck);
  const wanted = new Set(outputChecks.flatMap(({ path }) => (path ? baseName(path) : [])));
  // "Use build/ for the output" names a folder that the code should mention, not one that has to exist.
  const isMentionedInDelivery = (name: string): boolean => {
    const { original } = task.parts;
    if (!original || /.\.\w+$/.test(baseName(name)) || provenance.files.some(({ path }) => path.startsWith(`${name}/`)))
      return false;
    return diffFolders(workspace, original).some(({ path }) =>
      readSearchableFile(original, path)?.includes(`${name}/`),
    );
  };
  const problems: TaskProblem[] = [];
  const named = new Set<string>();
  const addAbsent = (section: (typeof SECTIONS)[number], what: string, remedy: string, outside?: string): void => {
    if (named.has(what)) return;
    named.add(what);
    const message = `The ${section} ${section === 'requirements' ? 'refer' : 'refers'} to ${what}, which the task does not hold.`;
    const action = outside === undefined ? undefined : ({ name: 'attach', outside } as const);
    // A path is the same in every task of a project, and "a pasted image" is not.
    const projectKey = hashProblemKey('absent-reference', [section, what, what.includes(' ') && text.request]);
    const place = { part: 'instruction', section } as const;
    problems.push(
      createTaskProblem('absent-reference', [section, what], { projectKey, message, remedy, place, action }),
    );
  };

  for (const section of SECTIONS) {
    for (const { name, paths, toMake } of findMentions(withoutOutput(text[section]), find)) {
      const isOutput =
        !lost.has(baseName(name)) &&
        (toMake || wanted.has(baseName(name)) || delivered.some((find) => find(name).length > 0));
      const isOutside = provenance.outside?.some(({ place }) => place.endsWith(`/${name}`));
      if (paths.length === 0 && !isOutput && !isOutside && name !== 'attachments' && !isMentionedInDelivery(name))
        addAbsent(section, name, 'Supply the file, or reword the instruction.');
    }
  }
  const prose = withoutOutput(text.request)
    .split('\n')
    .filter((line) => !/^\s{2,}|:\d+/.test(line));
  for (const path of new Set(prose.join('\n').match(OUTSIDE_PATH))) {
    const known = provenance.outside?.some(({ place }) => place.includes(path.replace(/^(?:~|\.\.)/, '')));
    const isPlace =
      /^(?:~|\.\.|[A-Z]:|\/(?:home|Users|mnt|data|tmp|var|scratch|Volumes)\/)/.test(path) || /\.\w{1,5}$/.test(path);
    if (isPlace && !known && attached(baseName(path)).length === 0)
      addAbsent('request', path, 'Attach it, or reword the request.', path);
  }
  if (/\[Image #?\d+\]/i.test(text.request) && attachments.entries.size === 0)
    addAbsent('request', 'a pasted image', 'Supply it as an attachment.');
  if (WORKS_ON_HISTORY.test(prose.join('\n')) && provenance.warnings.some((warning) => warning.includes(LOST_COMMIT)))
    addAbsent(
      'request',
      'the branch’s commits',
      'Fetch them into the project and import it again, or reword the request.',
    );
  return problems;
}

/** Finds what the recorded agent read outside its workspace, and the author has not attached. */
export function findOutsideProblems({ task }: TaskCheckContext): TaskProblem[] {
  const attached = createPathFinder(taskPart(task, 'attachments'));
  const { outside = [] } = task.provenance;
  // A folder stands for all that was read in it.
  const isBelowAnother = (place: string): boolean =>
    outside.some(
      (other) =>
        other.place !== place && !other.place.includes('://') && relativeToRoot(other.place, place) !== undefined,
    );
  return outside
    .filter(({ place }) => !isBelowAnother(place))
    .filter(({ place, attached: name }) => attached(name ?? baseName(place)).length === 0)
    .map(({ place }) =>
      createTaskProblem('outside-workspace', [place], {
        message: `The recorded agent used ${place}, which lies outside the workspace.`,
        remedy: 'Attach it, or dismiss this if the task can be done without it.',
        place: { part: 'attachments' },
        action: { name: 'attach', outside: place },
      }),
    );
}
