// Adds observations for what a command's output shows of files.
import { nameOf } from '../../model/paths';
import { linesOf, plainText, textOfEntry } from '../body';
import { ABSENT, PRESENT, type Seen, type Step } from '../steps';
import type { Timeline } from '../timeline';
import { fileBehind } from '../tool-steps';
import { type DeedOf, isLiteral, type Survey } from './effects';
import type { ReadCall } from './steps';

const MIN_HEADER_LENGTH = 4;

/**
 * `train.py && cat results.csv` prints two things with nothing between them. The file starts at the one line that
 * another version of it begins with, as a header seldom changes.
 */
function fileAtEnd(output: string, versions: (string | undefined)[]): string | undefined {
  const lines = linesOf(output);
  for (const version of versions) {
    const header = plainText(version?.slice(0, 1000) ?? '').split('\n', 1)[0] ?? '';
    const starts = lines.flatMap((line, at) => (plainText(line).replace(/\n$/, '') === header ? at : []));
    if (header.trim().length >= MIN_HEADER_LENGTH && starts.length === 1) return lines.slice(starts[0]).join('');
  }
  return undefined;
}

export function addSighting(timeline: Timeline, effect: DeedOf<'see' | 'list'>, call: ReadCall): void {
  if (effect.kind === 'list') return addDirListing(timeline, effect, call);
  const { seen } = effect;
  if (!seen) return addEnding(timeline, effect, call);
  const path = fileBehind(timeline, timeline.pathIndex.nameFor(effect.path), call.cause, false);
  timeline.step(call.times[0], call.cause, path, { kind: 'see', seen: () => seen, isRead: true });
}

/** For output that ends with a whole file, whose start has to be found. */
export function addEnding(timeline: Timeline, effect: DeedOf<'see' | 'write'>, call: ReadCall): void {
  const { path: recorded, ending } = effect;
  if (ending === undefined || !isLiteral(recorded)) return;
  const path = fileBehind(timeline, timeline.pathIndex.nameFor(recorded), call.cause, false);
  const seen = (): Seen => {
    const committed = textOfEntry(timeline.history?.entryAt(path, step.seq)?.entry);
    const text = fileAtEnd(ending, [timeline.today?.body(path)?.text, committed]);
    return text === undefined ? PRESENT : { form: 'text', text, trimmed: true };
  };
  const step: Step = timeline.step(call.times[0], call.cause, path, { kind: 'see', seen });
}

function addDirListing(timeline: Timeline, dirListing: Survey, { cause, times: [time] }: ReadCall): void {
  const { folder: recorded, names, covers, hidesDotFiles } = dirListing;
  const { pathIndex } = timeline;
  const folder = pathIndex.nameFor(recorded);
  if (!names || folder.startsWith('/') || pathIndex.throughLinks(folder) !== folder) return;
  const listed = new Set(names.map((name) => pathIndex.nameFor(`${recorded}/${name.replace(/\/$/, '')}`)));
  let known: Iterable<string> = listed;
  if (covers !== 'some') known = covers === 'names' ? pathIndex.childrenOf(folder) : pathIndex.below(folder);
  for (const path of known) {
    const isFile = pathIndex.isFile(path) && !pathIndex.isFolder(path);
    const unlisted =
      covers === 'files'
        ? !isFile || pathIndex.throughLinks(path) !== path
        : hidesDotFiles && nameOf(path).startsWith('.');
    if (listed.has(path) ? isFile : !unlisted)
      timeline.step(time, cause, path, { kind: 'see', seen: () => (listed.has(path) ? PRESENT : ABSENT) });
  }
}
