// Adds observations for what a command's output shows of files.
import { normalizeText, toLines } from '../../../lib/node/text';
import { baseName } from '../../../lib/paths';
import { entryText } from '../content/file-body';
import { ABSENT, type FileStep, type ObservedFile, PRESENT } from '../evidence/steps';
import { addLinkedFile } from '../evidence/tool-steps';
import type { Timeline } from '../timeline';
import type { ParsedCommand } from './command-steps';
import { type DirListing, isLiteral, type OperationOf } from './effects';

const MIN_HEADER_LENGTH = 4;

/**
 * `train.py && cat results.csv` prints two things with nothing between them. The file starts at the one line that
 * another version of it begins with, as a header seldom changes.
 */
function fileAtEnd(output: string, versions: (string | undefined)[]): string | undefined {
  const lines = toLines(output);
  for (const version of versions) {
    const header = normalizeText(version?.slice(0, 1000) ?? '').split('\n', 1)[0] ?? '';
    const starts = lines.flatMap((line, at) => (normalizeText(line).replace(/\n$/, '') === header ? at : []));
    if (header.trim().length >= MIN_HEADER_LENGTH && starts.length === 1) return lines.slice(starts[0]).join('');
  }
  return undefined;
}

export function addOutputObservation(
  timeline: Timeline,
  effect: OperationOf<'see' | 'list'>,
  call: ParsedCommand,
): void {
  if (effect.kind === 'list') return addDirListing(timeline, effect, call);
  const { seen } = effect;
  if (!seen) return addTrailingObservation(timeline, effect, call);
  const path = addLinkedFile(timeline, timeline.pathIndex.nameFor(effect.path), call.cause, false);
  timeline.addStep(call.times[0], call.cause, path, { kind: 'see', seen: () => seen, isRead: true });
}

/** For output that ends with a whole file, whose start has to be found. */
export function addTrailingObservation(
  timeline: Timeline,
  effect: OperationOf<'see' | 'write'>,
  call: ParsedCommand,
): void {
  const { path: recorded, ending } = effect;
  if (ending === undefined || !isLiteral(recorded)) return;
  const path = addLinkedFile(timeline, timeline.pathIndex.nameFor(recorded), call.cause, false);
  const seen = (): ObservedFile => {
    const committed = entryText(timeline.history?.entryAt(path, step.seq)?.entry);
    const text = fileAtEnd(ending, [timeline.today?.body(path)?.text, committed]);
    return text === undefined ? PRESENT : { form: 'text', text, trimmed: true };
  };
  const step: FileStep = timeline.addStep(call.times[0], call.cause, path, { kind: 'see', seen });
}

function addDirListing(timeline: Timeline, dirListing: DirListing, { cause, times: [time] }: ParsedCommand): void {
  const { folder: recorded, names, covers, hidesDotFiles } = dirListing;
  const { pathIndex } = timeline;
  const folder = pathIndex.nameFor(recorded);
  if (!names || folder.startsWith('/') || pathIndex.resolveLinks(folder) !== folder) return;
  const listed = new Set(names.map((name) => pathIndex.nameFor(`${recorded}/${name.replace(/\/$/, '')}`)));
  let known: Iterable<string> = listed;
  if (covers !== 'some') known = covers === 'names' ? pathIndex.childrenOf(folder) : pathIndex.below(folder);
  for (const path of known) {
    const isFile = pathIndex.isFile(path) && !pathIndex.isFolder(path);
    const unlisted =
      covers === 'files'
        ? !isFile || pathIndex.resolveLinks(path) !== path
        : hidesDotFiles && baseName(path).startsWith('.');
    if (listed.has(path) ? isFile : !unlisted)
      timeline.addStep(time, cause, path, { kind: 'see', seen: () => (listed.has(path) ? PRESENT : ABSENT) });
  }
}
