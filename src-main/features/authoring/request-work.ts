// What the agent did for each request, from the log alone. It is an estimate: replay knows better, but costs far more.
import { relativeToRoot, resolveRecorded } from '../../lib/paths';
import type { ChangeEvent, SessionEvent } from '../sessions/shared/events';
import type { Session } from '../sessions/shared/session';

export interface RequestWork {
  /** The project's files that it changed. */
  files: Set<string>;
  commands: string[];
  /** Those of the commands that look as if they change files. */
  changing: string[];
  /** What its file tools wrote. */
  edits: (ChangeEvent & { kind: 'write' | 'edit' })[];
}

const REDIRECT = /(?:(?<![\d&=<>-])>>?|\btee(?: -a)?)\s*["']?([\w./-]+\.[A-Za-z]\w*)/g;
const CHANGES_FILES =
  /\b(?:(?:sed|perl) -\w*i|git (?:apply|mv|rm|checkout|restore|revert)|(?:mv|cp|rm|patch|touch) |write_text|writeFile|\.write\()/;

function pathsChangedBy(event: SessionEvent): string[] {
  switch (event.kind) {
    case 'write':
    case 'edit':
    case 'delete':
      return [event.path];
    case 'move':
      return [event.to];
    case 'barrier':
      return event.paths;
    case 'command':
      return [
        ...(event.changed ?? []).map(({ path }) => path),
        ...[...event.text.matchAll(REDIRECT)].map(([, name = '']) => resolveRecorded(event.cwd, name)),
      ];
    default:
      return [];
  }
}

export const mergeWork = (turns: RequestWork[]): RequestWork => ({
  files: new Set(turns.flatMap(({ files }) => [...files])),
  commands: turns.flatMap(({ commands }) => commands),
  changing: turns.flatMap(({ changing }) => changing),
  edits: turns.flatMap(({ edits }) => edits),
});

export function listWrittenLines(event: RequestWork['edits'][number]): string[] {
  if (event.kind === 'write') return event.text.split('\n');
  if (event.edit.form === 'replace') return event.edit.replacements.flatMap((made) => made.new.split('\n'));
  return event.edit.hunks.flatMap(({ lines }) => lines.flatMap((line) => (line.startsWith('+') ? line.slice(1) : [])));
}

const cache = new WeakMap<Session, RequestWork[]>();

/** By request, from index 0 for request 1. Each ends where the next request was sent. */
export function estimateWork(session: Session): RequestWork[] {
  const cached = cache.get(session);
  if (cached) return cached;
  const { requests, events, root } = session;
  const work = requests.map(() => mergeWork([]));
  let at = -1;
  for (const event of events.toSorted((a, b) => a.start - b.start)) {
    while ((requests[at + 1]?.time ?? Infinity) <= event.start && at < requests.length) at++;
    const turn = work[at];
    if (!turn) continue;
    for (const name of pathsChangedBy(event).flatMap((path) => relativeToRoot(root, path) || [])) turn.files.add(name);
    if (event.kind === 'write' || event.kind === 'edit') turn.edits.push(event);
    if (event.kind !== 'command') continue;
    turn.commands.push(event.text);
    if (CHANGES_FILES.test(event.text)) turn.changing.push(event.text);
  }
  cache.set(session, work);
  return work;
}

export const hasChangedFiles = (work?: RequestWork): boolean =>
  work !== undefined && work.files.size + work.changing.length > 0;
