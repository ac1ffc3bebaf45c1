// Looks for private values in every part of a task, its git history included.
import { collectStrings } from '../../../lib/json-strings';
import type { Progress } from '../../../lib/progress';
import { listSome } from '../../../lib/words';
import { type Content, type Folder, hashBlob, isLarge, toContent } from '../../../platform/folders/folder';
import { type HistoryObject, readHistory } from '../../../platform/git/history';
import { GitError } from '../../../platform/git/run';
import { findFileSecrets } from '../../../platform/secrets/file-secrets';
import { joinMessages } from '../../tasks/shared/dialogue';
import { type Dismissal, TASK_PARTS, type TaskPart } from '../../tasks/shared/task';
import { describeProblemLocation, type ProblemLocation, type TaskProblem } from '../shared/check';
import { hashProblemKey, instructionPassages, readSearchableText, type TaskCheckContext } from './context';
import { hashGitFolder } from './history-passages';
import { findPersonalValues, type PrivateValue } from './private-values';

export interface Exposure extends Omit<PrivateValue, 'line'> {
  key: string;
  projectKey: string;
  /** Safe to show. */
  label: string;
  places: ProblemLocation[];
}

export interface PrivacyScan {
  exposures: Exposure[];
  /** The commits and tags of the workspace's history, which had to be read anyway. */
  commits: HistoryObject[];
  /** The parts whose history holds objects that git could not read. */
  unreadHistories: TaskPart[];
}

/** The editor checks again after every edit, so scans are cached by content. A scan that throws is not cached. */
function createScanCache<Scan>(maxSize: number): (id: string, scan: () => Promise<Scan>) => Promise<Scan> {
  const cache = new Map<string, Scan>();
  return async (id, scan) => {
    const result = cache.get(id) ?? (await scan());
    if (cache.size >= maxSize && !cache.has(id)) cache.clear();
    cache.set(id, result);
    return result;
  };
}

const withFileCache = createScanCache<PrivateValue[]>(200_000);
const withHistoryCache = createScanCache<HistoryScan>(12);

/** Null for a file that is too large. */
async function scanFile(path: string, content: Content): Promise<PrivateValue[] | null> {
  // The library would have to open a blob to know its size, and keeps large files apart.
  if (!content.oid && isLarge(content)) return null;
  return withFileCache(`${hashBlob(content)} ${path}`, async () => {
    const loaded = { ...toContent(content.read()), oid: hashBlob(content) };
    const secrets = await findFileSecrets(path, loaded);
    const personal = findPersonalValues(path, readSearchableText(loaded, Infinity) ?? '');
    return [...secrets.map((secret): PrivateValue => ({ ...secret, kind: 'secret', what: secret.kind })), ...personal];
  });
}

interface HistoryScan {
  /** Only the objects that hold a value, or that could not be searched. */
  findings: { name: string; values: PrivateValue[] | null }[];
  commits: HistoryObject[];
}

async function scanHistory(dotGit: Folder, { signal }: Progress): Promise<HistoryScan> {
  const history: HistoryScan = { findings: [], commits: [] };
  for (const { name, ...object } of readHistory(dotGit)) {
    signal.throwIfAborted();
    const values = object.bytes ? await scanFile(name, { ...toContent(object.bytes), oid: object.oid }) : null;
    if (values?.length !== 0) history.findings.push({ name, values });
    if (object.type !== 'blob') history.commits.push(object);
  }
  return history;
}

type UnkeyedExposure = Omit<Exposure, 'key' | 'projectKey' | 'label'>;

/** What a task keeps of its session, and its author does not edit. */
const RECORDS: ProblemLocation['part'][] = ['provenance', 'dialogue'];

/** The key includes the files, so a dismissed value is a problem again once it appears in another file. */
function withKey(exposure: UnkeyedExposure): Exposure {
  const { kind, value, what, name, places } = exposure;
  const files = places
    .filter(({ part }) => !RECORDS.includes(part))
    .map(({ part, path }) => (part === 'history' ? part : `${part}/${path}`));
  return {
    ...exposure,
    key: hashProblemKey(kind, [value, [...new Set(files)].sort()]),
    projectKey: hashProblemKey(kind, [value]),
    label: kind === 'secret' ? `A secret, ${name} (${what}),` : `The ${what} ${value}`,
  };
}

export function findDismissal(
  { key, projectKey }: Pick<TaskProblem, 'key' | 'projectKey'>,
  dismissals: Dismissal[],
): Dismissal | undefined {
  return dismissals.find((dismissal) => dismissal.key === key || dismissal.key === projectKey);
}

export async function scanPrivacy({ task, unchecked }: TaskCheckContext, progress: Progress): Promise<PrivacyScan> {
  const exposures = new Map<string, UnkeyedExposure>();
  const unread = new Set<string>();
  const unreadHistories: TaskPart[] = [];
  let commits: HistoryObject[] = [];
  const note = (place: ProblemLocation, values: PrivateValue[] | null): void => {
    if (!values) unread.add(place.path ?? place.part);
    for (const { line, ...found } of values ?? []) {
      const exposure = exposures.get(found.value) ?? { ...found, places: [] };
      exposure.places.push(place.path !== undefined || place.part === 'rubric' ? { ...place, line } : place);
      exposures.set(found.value, exposure);
    }
  };
  const scan = async (place: ProblemLocation, content: Content | string): Promise<void> => {
    progress.signal.throwIfAborted();
    note(place, await scanFile(place.path ?? '', typeof content === 'string' ? toContent(content) : content));
  };

  const { text, provenance, parts } = task;
  for (const passage of instructionPassages(text)) await scan(passage.place, passage.text);
  await scan({ part: 'rubric' }, text.rubric);
  await scan({ part: 'details' }, collectStrings([text.title, text.setup]).join('\n'));
  for (const part of TASK_PARTS) {
    progress.report(`Looking for secrets in the ${part}`);
    for (const [path, entry] of parts[part]?.entries ?? [])
      await scan({ part, path }, entry.kind === 'file' ? entry.content : entry.target);
  }
  for (const part of TASK_PARTS) {
    const dotGit = parts[part]?.git;
    if (!dotGit) continue;
    const inPart = (name: string): ProblemLocation => ({
      part: 'history',
      of: part,
      path: part === 'workspace' ? name : `${name}, in the ${part}`,
    });
    for (const [path, entry] of dotGit.entries)
      if (entry.kind === 'file' && !/^(?:objects\/|index$)|\.sample$/.test(path))
        await scan(inPart(`.git/${path}`), entry.content);
    try {
      const history = await withHistoryCache(hashGitFolder(dotGit), () => scanHistory(dotGit, progress));
      for (const { name, values } of history.findings) note(inPart(name), values);
      if (part === 'workspace') commits = history.commits;
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      if ([...dotGit.entries.keys()].some((path) => path.startsWith('objects/'))) unreadHistories.push(part);
      unchecked.add(`The git history of the ${part} was not searched: ${error.message}.`);
    }
  }
  const { files, redactions, dialogue, ...recorded } = provenance;
  await scan({ part: 'provenance' }, collectStrings([recorded, files.map(({ evidence }) => evidence)]).join('\n'));
  await scan({ part: 'dialogue' }, joinMessages(dialogue));
  if (unread.size > 0)
    unchecked.add(`Files over 50 MB are searched for secrets only when they leave: ${listSome([...unread], 5)}.`);
  return { exposures: [...exposures.values()].map(withKey), commits, unreadHistories };
}

/** The git history is named once, with the first place in it. */
function describePlaces(places: ProblemLocation[]): string[] {
  const [first, ...others] = new Set(places.filter(({ part }) => part === 'history').map(({ path }) => path));
  const history: ProblemLocation = {
    part: 'history',
    path: others.length > 0 ? `${first} and ${others.length} more` : first,
  };
  return [...new Set(places.map((place) => describeProblemLocation(place.part === 'history' ? history : place)))];
}

const ROLE_ADDRESS =
  /^(?:security|conduct|support|info|contact|hello|help|admin|team|sales|privacy|legal|abuse|dev|opensource)@/i;
const CREDITS_FILE =
  /(?:^|\/)(?:package\.json|pyproject\.toml|setup\.(?:py|cfg)|Cargo\.toml|DESCRIPTION|CITATION\.cff|\.mailmap|(?:README|LICEN[CS]E|AUTHORS|CONTRIBUT|MAINTAINERS|CODE|SECURITY|NOTICE)[\w.]*)$/;

/** Secrets matter even if the task is never shared. Home folders and addresses that the project publishes do not. */
function mattersLocally({ kind, value, places }: Exposure): boolean {
  if (kind !== 'email') return kind === 'secret';
  if (ROLE_ADDRESS.test(value) || places.some(({ part }) => part === 'history')) return false;
  return places.some(
    ({ part, path = '' }) => !RECORDS.includes(part) && part !== 'original' && !CREDITS_FILE.test(path),
  );
}

export function privacyProblems(exposures: Exposure[]): { local: TaskProblem[]; sharing: TaskProblem[] } {
  const problems = { local: [] as TaskProblem[], sharing: [] as TaskProblem[] };
  for (const exposure of exposures) {
    const { key, projectKey, kind, label, places } = exposure;
    const [place = { part: 'provenance' }] = places;
    const remedy =
      kind === 'secret' ? 'Redact the task, and revoke the secret if the task was ever shared.' : 'Redact the task.';
    const message = `${label} stands in ${listSome(describePlaces(places), 3)}.`;
    const problem: TaskProblem = { key, projectKey, kind, message, remedy, place, action: { name: 'redact' } };
    problems[mattersLocally(exposure) ? 'local' : 'sharing'].push(problem);
  }
  return problems;
}
