// An estimate is what the evidence on one side of a cut says about a file. Observations confirm or replace it.
import { normalizeText, skipLines } from '../../../lib/node/text';
import { type FolderEntry, toContent } from '../../../platform/folders/folder';
import { isRedacted } from '../../sessions/reading/exactness';
import type { SeenContent, Span } from '../../sessions/shared/events';
import { FileBody, withStyleFrom } from '../content/file-body';
import { matchesRedacted, textMatchesRedacted, unredact } from '../content/redaction';
import type { Doubt, ObservedFile, Sequenced } from '../evidence/steps';

export interface FileEstimate {
  /** `lost`: it is there, with unknown content. `maybe`: it may or may not be there. */
  state: 'file' | 'link' | 'absent' | 'lost' | 'maybe';
  /** A file's content or a link's target. For a lost file, the nearest known version. */
  body?: FileBody;
  /** These are the exact bytes of an observation or a write, with only exact changes applied since. */
  exact: boolean;
  /** It came from output whose leading and trailing white space was trimmed. */
  trimmed?: boolean;
  /** The observation or change that it is based on. */
  origin: Sequenced;
  /** Whether `origin` saw the file or made it. */
  by: 'observation' | 'change' | 'rerun';
  /** Doubts count from this position: where the whole file was last known, or where it arrived at this path. */
  since: number;
  /** The strongest doubt from beyond `since`, such as one at the file's former path. */
  doubt?: Doubt;
  /** The observation of the exact bytes. Lossy observations may have confirmed them since. */
  exactSource?: Sequenced;
  /** How many logged changes were applied or undone since `origin`. */
  changeCount: number;
  /** When these bytes were written, if the mtime of today's file shows that. */
  made?: Span;
  /** They come from a commit, which keeps line endings unless git was set to convert them. */
  committed?: boolean;
  /** The log says two things about it that cannot both be true. */
  contradiction?: string;
}

export function newEstimate(
  origin: Sequenced,
  by: FileEstimate['by'],
  state: FileEstimate['state'],
  body?: FileBody,
  exact = false,
): FileEstimate {
  return { state, body, exact, origin, by, since: origin.seq, exactSource: exact ? origin : undefined, changeCount: 0 };
}

export function entryEstimate(origin: Sequenced, entry: FolderEntry, exact: boolean): FileEstimate {
  const body = entry.kind === 'link' ? FileBody.ofText(entry.target) : FileBody.of(entry.content);
  return newEstimate(origin, 'observation', entry.kind, body, exact);
}

export function toFolderEntry({ state, body }: FileEstimate, executable: boolean): FolderEntry | undefined {
  if (state === 'link') return { kind: 'link', target: body?.text ?? '' };
  return state === 'file' && body ? { kind: 'file', content: body.content, executable } : undefined;
}

export const hasContent = (estimate?: FileEstimate): estimate is FileEstimate & { body: FileBody } =>
  estimate?.state === 'file' || estimate?.state === 'link';

/** Whether an observation determines the file, whatever the previous estimate was. */
export function isConclusive(seen: ObservedFile): boolean {
  return seen.form === 'absent' || seen.form === 'bytes' || (seen.form === 'entry' && seen.exact);
}

export function isWholeFile(seen: ObservedFile): boolean {
  return seen.form !== 'present' && seen.form !== 'lines' && seen.form !== 'other-than';
}

function matchesText(body: FileBody, text: string, trimmed = false): boolean {
  const plain = normalizeText(text);
  const same = (a: string, b: string): boolean => textMatchesRedacted(a, b) || textMatchesRedacted(b, a);
  return body.shown.some((shown) => same(shown, plain) || (trimmed && same(shown.trim(), plain.trim())));
}

function matchesLines(body: FileBody, seen: SeenContent & { form: 'lines' }): boolean {
  return body.shown.some((shown) => {
    const lineEnd = (from: number): number => skipLines(shown, 1, from) ?? from;
    let start = skipLines(shown, seen.first - 1) ?? shown.length;
    // Blank lines at the start of a command's output may have been trimmed away.
    while (seen.lines[0]?.trim() && start < shown.length && shown.slice(start, lineEnd(start)).trim() === '')
      start = lineEnd(start);
    return seen.lines.every((line) => {
      const pair = [line.trim(), shown.slice(start, (start = lineEnd(start))).trim()] as const;
      return matchesRedacted(pair[0], pair[1]) || matchesRedacted(pair[1], pair[0]);
    });
  });
}

/** Whether an observation matches a commit's version of the file. Null stands for no file. */
export function matchesEntry(seen: SeenContent, entry: FolderEntry | null): boolean {
  if (seen.form === 'absent' || entry === null) return seen.form === 'absent' && entry === null;
  if (seen.form === 'present' || entry.kind === 'link') return true;
  const body = FileBody.of(entry.content);
  if (seen.form === 'lines') return matchesLines(body, seen);
  if (seen.form === 'text') return matchesText(body, seen.text, seen.trimmed);
  return body.equals(FileBody.of(toContent(seen.bytes)));
}

/** Each cut compares a commit's files with today's again, and a large one would be read from git each time. */
const compared = new WeakMap<FileBody, WeakMap<FileBody, boolean>>();

/** Whether two estimates are of the same version, as far as the less exact one can tell. */
export function isSameVersion(a: FileEstimate, b: FileEstimate): boolean {
  if (a.state !== b.state) return false;
  if (!hasContent(a) || !hasContent(b) || a.body.equals(b.body)) return true;
  if (a.exact && b.exact) return false;
  const [firm, lossy] = a.exact ? [a, b] : [b, a];
  const trimmed = a.trimmed || b.trimmed;
  const compare = (): boolean => lossy.body.shown.some((text) => matchesText(firm.body, text, trimmed));
  if (trimmed) return compare();
  const known = compared.get(firm.body) ?? new WeakMap<FileBody, boolean>();
  if (!known.has(lossy.body)) compared.set(firm.body, known.set(lossy.body, compare()));
  return known.get(lossy.body) === true;
}

/** Of two estimates of one version, whether the first is closer to the real bytes. Lossy text only ever drops data. */
export function isMoreFaithful(a: FileEstimate, b: FileEstimate): boolean {
  if (a.exact || b.exact || !hasContent(a) || !hasContent(b)) return a.exact;
  if (a.body.isRedacted !== b.body.isRedacted) return b.body.isRedacted;
  if (a.trimmed !== b.trimmed && (a.trimmed || b.trimmed)) return b.trimmed === true;
  return a.body.size > b.body.size;
}

/** The estimate from one observation alone. `nearby` supplies line endings and redacted lines for lossy text. */
function fromObservation(seen: ObservedFile, step: Sequenced, nearby?: FileEstimate): FileEstimate {
  switch (seen.form) {
    case 'absent':
      return newEstimate(step, 'observation', 'absent');
    case 'bytes':
      return newEstimate(step, 'observation', 'file', FileBody.of(toContent(seen.bytes)), true);
    case 'entry':
      return { ...entryEstimate(step, seen.entry, seen.exact), committed: !seen.exact };
    case 'text': {
      const { trimmed } = seen;
      const text = isRedacted(seen.text) ? unredact(seen.text, nearby?.body?.shown[0]) : seen.text;
      // U+FFFD replaced bytes that were not UTF-8, and they cannot be recovered.
      if (text.includes('\ufffd')) return newEstimate(step, 'observation', 'lost', FileBody.ofText(text));
      const reference = nearby?.body?.text;
      const unended = trimmed && text !== '' && !text.endsWith('\n') && (!reference || reference.endsWith('\n'));
      const newline = text.includes('\r\n') ? '\r\n' : '\n';
      const ending = unended ? newline : '';
      const body = FileBody.ofText(
        text === normalizeText(text) ? withStyleFrom(text + ending, reference) : text + ending,
      );
      return { ...newEstimate(step, 'observation', 'file', body), trimmed };
    }
    default:
      return newEstimate(step, 'observation', 'lost', nearby?.body);
  }
}

/** Whether the file could be as estimated, given the observation. */
export function isConsistent(estimate: FileEstimate, seen: ObservedFile, step: Sequenced): boolean {
  if (seen.form === 'absent') return estimate.state === 'absent';
  if (!hasContent(estimate)) return estimate.state === 'lost' && !isWholeFile(seen);
  // Reading a link shows its target's content, which says nothing about the link.
  if (seen.form === 'present' || (estimate.state === 'link' && seen.form !== 'entry')) return true;
  switch (seen.form) {
    case 'text':
      return matchesText(estimate.body, seen.text, seen.trimmed || estimate.trimmed);
    case 'lines':
      return matchesLines(estimate.body, seen);
    case 'other-than':
      return !entryEstimate(step, seen.entry, false).body?.equals(estimate.body);
    default:
      return isSameVersion(estimate, fromObservation(seen, step));
  }
}

/** Updates an estimate with an observation: confirms it if the two are consistent, and otherwise replaces it. */
export function observe(estimate: FileEstimate | undefined, seen: ObservedFile, step: Sequenced): FileEstimate {
  if (!estimate || isConclusive(seen) || !isConsistent(estimate, seen, step))
    return fromObservation(seen, step, estimate);
  if (estimate.state === 'lost') return { ...estimate, since: step.seq, doubt: undefined };
  if (!isWholeFile(seen)) return estimate;
  const fresh = estimate.exact ? undefined : fromObservation(seen, step, estimate);
  if (fresh && hasContent(fresh) && isMoreFaithful(fresh, estimate)) return { ...fresh, made: estimate.made };
  return { ...estimate, origin: step, by: 'observation', since: step.seq, doubt: undefined, changeCount: 0 };
}
