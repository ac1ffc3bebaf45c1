// What the agent did for each request, from the log alone. It is an estimate: replay knows better, but costs far more.
import { relativeToRoot, resolveRecorded } from '../../lib/paths';
import type { SessionEvent } from '../sessions/shared/events';
import type { Session } from '../sessions/shared/session';

export interface RequestWork {
  /** The project's files that it changed. */
  files: Set<string>;
  commands: string[];
  /** Those of the commands that look as if they change files. */
  changing: string[];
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

const cache = new WeakMap<Session, RequestWork[]>();

/** By request, from index 0 for request 1. Each ends where the next request was sent. */
export function estimateWork(session: Session): RequestWork[] {
  const cached = cache.get(session);
  if (cached) return cached;
  const { requests, events, root } = session;
  const work = requests.map((): RequestWork => ({ files: new Set(), commands: [], changing: [] }));
  let at = -1;
  for (const event of events.toSorted((a, b) => a.start - b.start)) {
    while ((requests[at + 1]?.time ?? Infinity) <= event.start && at < requests.length) at++;
    const turn = work[at];
    if (!turn) continue;
    for (const name of pathsChangedBy(event).flatMap((path) => relativeToRoot(root, path) || [])) turn.files.add(name);
    if (event.kind !== 'command') continue;
    turn.commands.push(event.text);
    if (CHANGES_FILES.test(event.text)) turn.changing.push(event.text);
  }
  cache.set(session, work);
  return work;
}

export const hasChangedFiles = (work?: RequestWork): boolean =>
  work !== undefined && work.files.size + work.changing.length > 0;
