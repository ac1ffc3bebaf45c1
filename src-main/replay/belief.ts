// An estimate is what the evidence on one side of a cut says about a file. Observations confirm or replace it.
import type { Sighting, Span } from '../model/events';
import { contentOf, type FolderEntry } from '../platform/folder';
import { isRedacted } from '../sessions/exactness';
import { Body, plainText, styledLike } from './body';
import { readsAs, textReadsAs, unredact } from './redaction';
import type { Doubt, Placed, Seen } from './steps';

export interface Belief {
  /** `lost`: it is there, with unknown content. `maybe`: it may or may not be there. */
  state: 'file' | 'link' | 'absent' | 'lost' | 'maybe';
  /** A file's content or a link's target. For a lost file, the nearest known version. */
  body?: Body;
  /** These are the exact bytes of an observation or a write, with only exact changes applied since. */
  exact: boolean;
  /** It came from output whose leading and trailing white space was trimmed. */
  trimmed?: boolean;
  /** The observation or change that it is based on. */
  origin: Placed;
  /** Whether `origin` saw the file or made it. */
  by: 'observation' | 'change' | 'rerun';
  /** Doubts count from this position: where the whole file was last known, or where it arrived at this path. */
  since: number;
  /** The strongest doubt from beyond `since`, such as one at the file's former path. */
  doubt?: Doubt;
  /** The observation of the exact bytes. Lossy observations may have confirmed them since. */
  exactSource?: Placed;
  /** How many logged changes were applied or undone since `origin`. */
  changeCount: number;
  /** When these bytes were written, if the mtime of today's file shows that. */
  made?: Span;
  /** They come from a commit, which keeps line endings unless git was set to convert them. */
  committed?: boolean;
  /** The log says two things about it that cannot both be true. */
  contradiction?: string;
}

export function beliefFrom(
  origin: Placed,
  by: Belief['by'],
  state: Belief['state'],
  body?: Body,
  exact = false,
): Belief {
  return { state, body, exact, origin, by, since: origin.seq, exactSource: exact ? origin : undefined, changeCount: 0 };
}

export function beliefOfEntry(origin: Placed, entry: FolderEntry, exact: boolean): Belief {
  const body = entry.kind === 'link' ? Body.ofText(entry.target) : Body.of(entry.content);
  return beliefFrom(origin, 'observation', entry.kind, body, exact);
}

export function entryOf({ state, body }: Belief, executable: boolean): FolderEntry | undefined {
  if (state === 'link') return { kind: 'link', target: body?.text ?? '' };
  return state === 'file' && body ? { kind: 'file', content: body.content, executable } : undefined;
}

export const hasContent = (estimate?: Belief): estimate is Belief & { body: Body } =>
  estimate?.state === 'file' || estimate?.state === 'link';

/** Whether an observation determines the file, whatever the previous estimate was. */
export function isConclusive(seen: Seen): boolean {
  return seen.form === 'absent' || seen.form === 'bytes' || (seen.form === 'entry' && seen.exact);
}

export function isWhole(seen: Seen): boolean {
  return seen.form !== 'present' && seen.form !== 'lines' && seen.form !== 'other-than';
}

function matchesText(body: Body, text: string, trimmed = false): boolean {
  const plain = plainText(text);
  const same = (a: string, b: string): boolean => textReadsAs(a, b) || textReadsAs(b, a);
  return body.shown.some((shown) => same(shown, plain) || (trimmed && same(shown.trim(), plain.trim())));
}

function matchesLines(body: Body, seen: Sighting & { form: 'lines' }): boolean {
  return body.shown.some((shown) => {
    const lines = shown.split('\n');
    let start = seen.first - 1;
    // Blank lines at the start of a command's output may have been trimmed away.
    while (seen.lines[0]?.trim() && lines[start]?.trim() === '') start++;
    return seen.lines.every((line, at) => {
      const pair = [line.trim(), (lines[start + at] ?? '').trim()] as const;
      return readsAs(pair[0], pair[1]) || readsAs(pair[1], pair[0]);
    });
  });
}

/** Whether an observation matches a commit's version of the file. Null stands for no file. */
export function showsEntry(seen: Sighting, entry: FolderEntry | null): boolean {
  if (seen.form === 'absent' || entry === null) return seen.form === 'absent' && entry === null;
  if (seen.form === 'present' || entry.kind === 'link') return true;
  const body = Body.of(entry.content);
  if (seen.form === 'lines') return matchesLines(body, seen);
  if (seen.form === 'text') return matchesText(body, seen.text, seen.trimmed);
  return body.equals(Body.of(contentOf(seen.bytes)));
}

/** Whether two estimates are of the same version, as far as the less exact one can tell. */
export function alike(a: Belief, b: Belief): boolean {
  if (a.state !== b.state) return false;
  if (!hasContent(a) || !hasContent(b) || a.body.equals(b.body)) return true;
  if (a.exact && b.exact) return false;
  const [firm, lossy] = a.exact ? [a, b] : [b, a];
  return lossy.body.shown.some((text) => matchesText(firm.body, text, a.trimmed || b.trimmed));
}

/** Of two estimates of one version, whether the first is closer to the real bytes. Lossy text only ever drops data. */
export function keepsMore(a: Belief, b: Belief): boolean {
  if (a.exact || b.exact || !hasContent(a) || !hasContent(b)) return a.exact;
  const [aRedacted, bRedacted] = [a, b].map(({ body }) => isRedacted(body.text ?? ''));
  if (aRedacted !== bRedacted) return bRedacted === true;
  if (a.trimmed !== b.trimmed && (a.trimmed || b.trimmed)) return b.trimmed === true;
  return a.body.content.size > b.body.content.size;
}

/** The estimate from one observation alone. `nearby` supplies line endings and redacted lines for lossy text. */
function fromObservation(seen: Seen, step: Placed, nearby?: Belief): Belief {
  switch (seen.form) {
    case 'absent':
      return beliefFrom(step, 'observation', 'absent');
    case 'bytes':
      return beliefFrom(step, 'observation', 'file', Body.of(contentOf(seen.bytes)), true);
    case 'entry':
      return { ...beliefOfEntry(step, seen.entry, seen.exact), committed: !seen.exact };
    case 'text': {
      const { trimmed } = seen;
      const text = isRedacted(seen.text) ? unredact(seen.text, nearby?.body?.shown[0]) : seen.text;
      // U+FFFD replaced bytes that were not UTF-8, and they cannot be recovered.
      if (text.includes('\ufffd')) return beliefFrom(step, 'observation', 'lost', Body.ofText(text));
      const reference = nearby?.body?.text;
      const unended = trimmed && text !== '' && !text.endsWith('\n') && (!reference || reference.endsWith('\n'));
      const newline = text.includes('\r\n') ? '\r\n' : '\n';
      const ending = unended ? newline : '';
      const body = Body.ofText(text === plainText(text) ? styledLike(text + ending, reference) : text + ending);
      return { ...beliefFrom(step, 'observation', 'file', body), trimmed };
    }
    default:
      return beliefFrom(step, 'observation', 'lost', nearby?.body);
  }
}

/** Whether the file could be as estimated, given the observation. */
export function agrees(estimate: Belief, seen: Seen, step: Placed): boolean {
  if (seen.form === 'absent') return estimate.state === 'absent';
  if (!hasContent(estimate)) return estimate.state === 'lost' && !isWhole(seen);
  // Reading a link shows its target's content, which says nothing about the link.
  if (seen.form === 'present' || (estimate.state === 'link' && seen.form !== 'entry')) return true;
  switch (seen.form) {
    case 'text':
      return matchesText(estimate.body, seen.text, seen.trimmed || estimate.trimmed);
    case 'lines':
      return matchesLines(estimate.body, seen);
    case 'other-than':
      return !beliefOfEntry(step, seen.entry, false).body?.equals(estimate.body);
    default:
      return alike(estimate, fromObservation(seen, step));
  }
}

/** Updates an estimate with an observation: confirms it if the two are consistent, and otherwise replaces it. */
export function sight(estimate: Belief | undefined, seen: Seen, step: Placed): Belief {
  if (!estimate || isConclusive(seen) || !agrees(estimate, seen, step)) return fromObservation(seen, step, estimate);
  if (estimate.state === 'lost') return { ...estimate, since: step.seq, doubt: undefined };
  if (!isWhole(seen)) return estimate;
  const fresh = estimate.exact ? undefined : fromObservation(seen, step, estimate);
  if (fresh && hasContent(fresh) && keepsMore(fresh, estimate)) return { ...fresh, made: estimate.made };
  return { ...estimate, origin: step, by: 'observation', since: step.seq, doubt: undefined, changeCount: 0 };
}
