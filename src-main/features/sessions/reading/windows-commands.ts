// Replay reads commands as a POSIX shell would, so it would miss PowerShell and cmd commands that copy or detach.
import { isWindowsPath } from '../../../lib/paths';
import type { Barrier, CommandEvent } from '../shared/events';

const atCommandStart = (names: string): RegExp => new RegExp(`(?:^|[;&|({'"\\n]|/c )\\s*(?:${names})(?![\\w=-])`, 'i');

/** On Windows, even a plain copy keeps a file's time. */
const KEEPS_TIMES = atCommandStart(
  '(copy|move|rename)-item|expand-archive|robocopy|xcopy|copy|cpi?|move|mi|ren|rename|rni',
);
const DETACHES = atCommandStart('start-(process|job|threadjob)|start|saps|sajb');

/** The gap that such a command leaves, if it is one. */
export function findWindowsGaps({ text, cwd, start, end }: CommandEvent): Barrier[] {
  if (!isWindowsPath(cwd)) return [];
  const gap = { kind: 'barrier', start, gap: true } as const;
  if (DETACHES.test(text))
    return [{ ...gap, end: Infinity, what: 'a Windows command that starts a program', paths: [] }];
  return KEEPS_TIMES.test(text) ? [{ ...gap, end, what: 'a Windows command that keeps file times', paths: [] }] : [];
}
