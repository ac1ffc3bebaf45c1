// Looks for private values in every part of a task, its git history included.
import { setImmediate as pause } from 'node:timers/promises';
import type { Progress } from '../../model/job';
import { LIMITS } from '../../model/limits';
import { describePlace, type Place, type TaskProblem } from '../../model/check';
import { TASK_PARTS } from '../../model/task';
import { listSome } from '../../model/words';
import { type Content, contentOf, type Folder, sha256Of } from '../../platform/folder';
import { type HistoryObject, readHistory } from '../../platform/git/history';
import { GitError } from '../../platform/git/run';
import { fingerprintsOf } from '../../tasks/hand-edits';
import { type PrivateValue, privateValuesIn } from './private-values';
import { instructionPassages, keyOf, type Subject, textOf } from './subject';

export interface Exposure extends Omit<PrivateValue, 'line'> {
  key: string;
  places: Place[];
}

export interface PrivacyScan {
  exposures: Exposure[];
  /** The commits and tags of the workspace's history, which had to be read anyway. */
  commits: HistoryObject[];
}

const REMEMBERED = 200_000;
/** By content, since the editor checks again after every edit. Null stands for a file that holds no text. */
const scanned = new Map<string, PrivateValue[] | null>();

async function valuesOf(content: Content): Promise<PrivateValue[] | null> {
  if (content.size > LIMITS.storedFileBytes) return null;
  const id = content.oid ?? sha256Of([content.read()]);
  if (scanned.size >= REMEMBERED) scanned.clear();
  if (!scanned.has(id)) {
    const text = textOf(content, Infinity);
    scanned.set(id, text === undefined ? null : await privateValuesIn(text));
    await pause();
  }
  return scanned.get(id) ?? null;
}

interface HistoryScan {
  /** Only the objects that hold a value, or that could not be searched. */
  findings: { name: string; values: PrivateValue[] | null }[];
  commits: HistoryObject[];
}

const HISTORIES_REMEMBERED = 12;
const histories = new Map<string, HistoryScan>();

async function scanHistory(dotGit: Folder, { signal }: Progress): Promise<HistoryScan> {
  const id = sha256Of([JSON.stringify(fingerprintsOf(dotGit))]);
  const known = histories.get(id);
  if (known) return known;
  const history: HistoryScan = { findings: [], commits: [] };
  for (const { name, ...object } of readHistory(dotGit)) {
    signal.throwIfAborted();
    const values = object.bytes ? await valuesOf({ ...contentOf(object.bytes), oid: object.oid }) : null;
    if (values?.length !== 0) history.findings.push({ name, values });
    if (object.type !== 'blob') history.commits.push(object);
  }
  if (histories.size >= HISTORIES_REMEMBERED) histories.clear();
  histories.set(id, history);
  return history;
}

/** A dismissal covers the files that the author saw. In one more, the value is a problem again. */
function withKey(exposure: Omit<Exposure, 'key'>): Exposure {
  const { kind, value, places } = exposure;
  const files = places.flatMap(({ part, path }) =>
    part === 'provenance' ? [] : part === 'history' ? part : `${part}/${path}`,
  );
  return { ...exposure, key: keyOf(kind, [value, [...new Set(files)].sort()]) };
}

const stringsIn = (value: unknown): string[] =>
  typeof value === 'string'
    ? [value]
    : typeof value === 'object' && value !== null
      ? Object.values(value).flatMap(stringsIn)
      : [];

export async function scanPrivacy({ task, unchecked }: Subject, progress: Progress): Promise<PrivacyScan> {
  const exposures = new Map<string, Omit<Exposure, 'key'>>();
  const unread = new Set<string>();
  let commits: HistoryObject[] = [];
  const note = (place: Place, values: PrivateValue[] | null): void => {
    if (!values) unread.add(place.path ?? place.part);
    for (const { line, ...found } of values ?? []) {
      const exposure = exposures.get(found.value) ?? { ...found, places: [] };
      exposure.places.push(place.path !== undefined || place.part === 'rubric' ? { ...place, line } : place);
      exposures.set(found.value, exposure);
    }
  };
  const scan = async (place: Place, content: Content | string): Promise<void> => {
    progress.signal.throwIfAborted();
    note(place, await valuesOf(typeof content === 'string' ? contentOf(content) : content));
  };

  const { text, provenance, parts } = task;
  for (const passage of instructionPassages(text)) await scan(passage.place, passage.text);
  await scan({ part: 'rubric' }, text.rubric);
  await scan({ part: 'details' }, stringsIn([text.title, text.setup]).join('\n'));
  for (const part of TASK_PARTS) {
    progress.report(`Looking for secrets in the ${part}`);
    for (const [path, entry] of parts[part]?.entries ?? [])
      await scan({ part, path }, entry.kind === 'file' ? entry.content : entry.target);
  }
  for (const part of TASK_PARTS) {
    const dotGit = parts[part]?.git;
    if (!dotGit) continue;
    const inPart = (name: string): Place => ({
      part: 'history',
      path: part === 'workspace' ? name : `${name}, in the ${part}`,
    });
    for (const [path, entry] of dotGit.entries)
      if (entry.kind === 'file' && !/^(?:objects\/|index$)|\.sample$/.test(path))
        await scan(inPart(`.git/${path}`), entry.content);
    try {
      const history = await scanHistory(dotGit, progress);
      for (const { name, values } of history.findings) note(inPart(name), values);
      if (part === 'workspace') commits = history.commits;
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      unchecked.add(`The git history of the ${part} was not searched: ${error.message}.`);
    }
  }
  const { files, redactions, ...recorded } = provenance;
  await scan({ part: 'provenance' }, stringsIn([recorded, files.map(({ evidence }) => evidence)]).join('\n'));
  if (unread.size > 0)
    unchecked.add(`Binary files and files over 50 MB are not searched: ${listSome([...unread], 5)}.`);
  return { exposures: [...exposures.values()].map(withKey), commits };
}

/** The git history is named once, with the first place in it. */
function namesOf(places: Place[]): string[] {
  const [first, ...others] = new Set(places.filter(({ part }) => part === 'history').map(({ path }) => path));
  const history: Place = { part: 'history', path: others.length > 0 ? `${first} and ${others.length} more` : first };
  return [...new Set(places.map((one) => describePlace(one.part === 'history' ? history : one)))];
}

/** The provenance says where the project lay, which nearly always is in a home folder. That alone is no problem. */
export function privacyProblems(exposures: Exposure[]): TaskProblem[] {
  return exposures.flatMap(({ key, kind, label, places }) => {
    const [place] = places;
    if (!place || (kind === 'home-path' && place.part === 'provenance')) return [];
    const where = listSome(namesOf(places), 3);
    const remedy =
      kind === 'secret' ? 'Redact the task, and revoke the secret if the task was ever shared.' : 'Redact the task.';
    return { key, kind, message: `${label} stands in ${where}.`, remedy, place, action: { name: 'redact' } as const };
  });
}
