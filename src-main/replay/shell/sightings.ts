// Steps for what a command's output shows of the files.
import { nameOf } from '../../model/paths';
import { Body, linesOf, plainText } from '../body';
import { ABSENT, type Cause, PRESENT, type Seen, type Step } from '../steps';
import type { Timeline } from '../timeline';
import { fileBehind } from '../tool-steps';
import { type Effect, isLiteral, type Survey } from './effects';
import type { ReadCall } from './steps';

const SHORTEST_HEADER = 4;

/**
 * `train.py && cat results.csv` prints two things with nothing between them. The file starts at the one line that
 * another version of it begins with, as a header seldom changes.
 */
function fileAtEnd(output: string, versions: (string | undefined)[]): string | undefined {
  const lines = linesOf(output);
  for (const version of versions) {
    const header = plainText(version?.slice(0, 1000) ?? '').split('\n', 1)[0] ?? '';
    const starts = lines.flatMap((line, at) => (plainText(line).replace(/\n$/, '') === header ? at : []));
    if (header.trim().length >= SHORTEST_HEADER && starts.length === 1) return lines.slice(starts[0]).join('');
  }
  return undefined;
}

export function addSighting(line: Timeline, effect: Effect & { kind: 'see' | 'survey' }, call: ReadCall): void {
  const {
    cause,
    times: [time],
  } = call;
  if (effect.kind === 'survey') return addSurvey(line, effect, cause, time);
  const { seen } = effect;
  if (!seen) return addEnding(line, effect, call);
  const path = fileBehind(line, line.places.nameFor(effect.path), cause, false);
  line.step(time, cause, path, { kind: 'see', seen: () => seen, isRead: true });
}

export function addEnding(
  line: Timeline,
  { path: recorded, ending }: Effect & { kind: 'see' | 'write' },
  { cause, times }: ReadCall,
): void {
  if (ending === undefined || !isLiteral(recorded)) return;
  const path = fileBehind(line, line.places.nameFor(recorded), cause, false);
  const seen = (): Seen => {
    const committed = line.history?.entryAt(path, step.seq)?.entry;
    const versions = [line.today?.body(path), committed?.kind === 'file' ? Body.of(committed.content) : undefined];
    const text = fileAtEnd(
      ending,
      versions.map((body) => body?.text),
    );
    return text === undefined ? PRESENT : { form: 'text', text, trimmed: true };
  };
  const step: Step = line.step(times[0], cause, path, { kind: 'see', seen });
}

function addSurvey(
  line: Timeline,
  { folder: recorded, names, covers, hidesDotFiles }: Survey,
  cause: Cause,
  time: number,
): void {
  const { places } = line;
  const folder = places.nameFor(recorded);
  if (!names || folder.startsWith('/') || places.throughLinks(folder) !== folder) return;
  const listed = new Set(names.map((name) => places.nameFor(`${recorded}/${name.replace(/\/$/, '')}`)));
  const known = covers === 'names' ? places.childrenOf(folder) : covers === 'files' ? places.below(folder) : listed;
  for (const path of known) {
    const isFile = places.isFile(path) && !places.isFolder(path);
    const unlisted =
      covers === 'files'
        ? !isFile || places.throughLinks(path) !== path
        : hidesDotFiles && nameOf(path).startsWith('.');
    if (listed.has(path) ? isFile : !unlisted)
      line.step(time, cause, path, { kind: 'see', seen: () => (listed.has(path) ? PRESENT : ABSENT) });
  }
}
