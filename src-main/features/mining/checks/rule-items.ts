// Items for the rules that code can decide: the lint, type and format commands that were demanded, and protected files.
import { listSome } from '../../../lib/words';
import { type Folder, toFileEntry } from '../../../platform/folders/folder';
import { readSearchableFile } from '../../authoring/check/context';
import { proposeItemsFromCues } from '../../authoring/rubric/propose-items';
import { splitSentences } from '../../authoring/language/sentences';
import { hasCue } from '../../authoring/language/cues';
import { quoteWord } from '../../environments/recipe/calls';
import type { ProjectCheck } from '../../environments/shared/recipe';
import type { Item } from '../../grading/shared/rubric';
import type { GradedItem } from '../../grading/shared/verdict';
import { builtInDelivery, type Task, type TaskDelivery, taskPart } from '../../tasks/task';
import type { ChangedFile } from '../source/changed-file';
import type { Language } from '../source/source-file';
import type { TestBench } from './test-bench';

const TIMEOUT_SECONDS = 300;
const WHOLE_PROJECT = /(?<=^[^|&;]* )\.(?= |$)/;
const KINDS: Record<ProjectCheck['kind'], { name: string; mention: RegExp }> = {
  lint: { name: 'linter', mention: /\b(?:es)?lint(?:er|ers|ing)?\b|\b(?:ruff|vet|clippy)\b/i },
  types: { name: 'type checker', mention: /\btype[ -]?check|\b(?:tsc|mypy|pyright)\b/i },
  format: { name: 'format check', mention: /\b(?:prettier|gofmt|rustfmt|formatter)\b/i },
};

/** Code that loads and is never called, and that is badly laid out, badly typed and wrong to any linter. */
const SLOPPY_CODE: Partial<Record<Language, (path: string) => string>> = {
  go: () => 'func  sloppy(n int) int { n = n\n  return n\n  return 0 }',
  python: () => 'def  sloppy(n:int)->int :\n      import os,sys\n      return "text"+undefined_name',
  javascript: (path) =>
    `function  sloppy( n${/\.[cm]?tsx?$/.test(path) ? ':number):number' : ')'}{ var unused=n;debugger;return "text"+undefinedName }`,
  rust: () => 'fn  Sloppy(n:i32)->i32 { let unused=n; return n==n && true as i32 > 0 as i32 }',
};

export interface RuleItems {
  items: Item[];
  /** The reference, with every one of these rules broken. */
  ruleBreaker?: TaskDelivery;
  /** What each of the two gave on each item, by its label. */
  verdicts: Map<string, GradedItem[]>;
  concerns: string[];
}

/** The user's own demand comes before the project's. */
function findDemand(
  { text, provenance }: Task,
  { kind, basis }: ProjectCheck,
): Pick<Item, 'source' | 'basis'> | undefined {
  const isDemand = (said: string): boolean => KINDS[kind].mention.test(said) && !hasCue('lifting', said);
  const rule = text.background.find(({ text: said, requests }) => requests.length > 0 && isDemand(said));
  const source = provenance.sources?.find(({ request }) => rule?.requests.includes(request));
  const quote = splitSentences(source?.text ?? '').find((sentence) => isDemand(sentence.text))?.text;
  if (source && quote) return { source: 'inherited', basis: { request: source.request, quote } };
  return basis && { source: 'anchored', basis };
}

function listCandidates(task: Task, checks: ProjectCheck[]): Item[] {
  const commands = checks.flatMap((check) => {
    const demand = findDemand(task, check);
    const text = `The project’s ${KINDS[check.kind].name} finds nothing.`;
    const run = { kind: 'command', run: check.run, timeout: TIMEOUT_SECONDS } as const;
    return demand ? { id: check.kind, text, ...demand, dimension: 'constraint' as const, check: run } : [];
  });
  const protections = proposeItemsFromCues(task)
    .filter(({ check }) => check.kind === 'unchanged')
    .map((item) => ({ id: 'protected', ...item }));
  return [...commands, ...protections].map((item, at, all) => {
    const earlier = all.slice(0, at).filter(({ id }) => id === item.id).length;
    return earlier === 0 ? item : { ...item, id: `${item.id}-${earlier + 1}` };
  });
}

function breakRules(task: Task, items: Item[], code: ChangedFile[]): Folder {
  const reference = taskPart(task, 'reference');
  const entries = new Map(reference.entries);
  const append = (path: string, text: string): void => {
    const old = readSearchableFile(reference, path);
    entries.set(
      old === undefined && !entries.has(path) ? `${path}/notes.txt` : path,
      toFileEntry(`${old ?? ''}\n${text}\n`),
    );
  };
  // One file for each language and top folder, since a linter may cover only a part of the project.
  // An edited file is chosen over a new one, which a narrowed check leaves out.
  const files = code.toSorted((a, b) => Number(a.before !== '') - Number(b.before !== ''));
  const places = new Map(files.map((file) => [`${file.language} ${file.path.split('/')[0]}`, file]));
  for (const { path, language } of items.some(({ check }) => check.kind === 'command') ? places.values() : []) {
    const sloppy = SLOPPY_CODE[language]?.(path);
    if (sloppy) append(path, sloppy);
  }
  for (const { check } of items) if (check.kind === 'unchanged') append(check.path, '');
  return { ...reference, entries };
}

/** The same check of only the changed files, for a project that already broke its rule somewhere else. */
function narrowToFiles(item: Item, paths: string[]): Item | undefined {
  if (item.check.kind !== 'command' || !WHOLE_PROJECT.test(item.check.run) || paths.length === 0) return undefined;
  const run = item.check.run.replace(WHOLE_PROJECT, () => paths.map(quoteWord).join(' '));
  return { ...item, text: item.text.replace(/\.$/, ` in ${listSome(paths)}.`), check: { ...item.check, run } };
}

/** Keeps the items that the rule breaker fails and the reference passes. Any other could not tell the two apart. */
export async function buildRuleItems(
  bench: TestBench,
  checks: ProjectCheck[],
  code: ChangedFile[],
): Promise<RuleItems> {
  const { task } = bench;
  const changed = new Set(code.map(({ language }) => language));
  const candidates = listCandidates(
    task,
    checks.filter(({ languages }) => languages.some((language) => changed.has(language))),
  );
  const reference = builtInDelivery(task, 'reference');
  const ruleBreaker = { ...reference, label: 'breaks-rules', files: breakRules(task, candidates, code), warnings: [] };
  const items: Item[] = [];
  const verdicts: RuleItems['verdicts'] = new Map([reference, ruleBreaker].map(({ label }) => [label, []]));
  const concerns: string[] = [];
  const tryItem = async (item: Item): Promise<void> => {
    const [broken] = await bench.grade(ruleBreaker, [item]);
    if (broken?.verdict === 'pass') return;
    const [kept] = broken?.verdict === 'fail' ? await bench.grade(reference, [item]) : [];
    if (broken && kept?.verdict === 'pass') {
      items.push(item);
      verdicts.get(ruleBreaker.label)?.push(broken);
      verdicts.get(reference.label)?.push(kept);
      return;
    }
    if (item.check.kind !== 'command') return;
    const { run } = item.check;
    const languages: Language[] = checks.find((check) => check.run === run)?.languages ?? [];
    // A delivery may give a new file another name.
    const edited = code.flatMap(({ path, before, language }) => (before && languages.includes(language) ? path : []));
    const narrowed = kept && narrowToFiles(item, edited);
    if (narrowed) return tryItem(narrowed);
    concerns.push(`\`${run}\` is no item: it ${kept ? 'does not pass on the reference' : 'cannot run here'}.`);
  };
  for (const item of candidates) await tryItem(item);
  return { items, ruleBreaker: items.length > 0 ? ruleBreaker : undefined, verdicts, concerns };
}
