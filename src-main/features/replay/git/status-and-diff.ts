// Adds observations from the output of `git status` and `git diff`.
import { foldersAbove, resolveRecorded } from '../../../lib/paths';
import { isRedacted } from '../../sessions/reading/exactness';
import { parseHunks } from '../../sessions/tools/hunks';
import { applyEdit } from '../content/edits';
import { entryText, FileBody } from '../content/file-body';
import { ABSENT, type FileStep, type ObservedFile, PRESENT, type Sequenced } from '../evidence/steps';
import type { Timeline } from '../timeline';
import { type GitInProject, hasGitArg } from './logged-calls';

/** By path as printed. A folder that git does not look into ends with a slash. */
type Status = Map<string, 'modified' | 'present' | 'absent'>;

/** Undefined unless every line is understood, since a file not being listed counts as evidence. */
function parseStatus(output: string, short: boolean): Status | undefined {
  const files: Status = new Map();
  const note = (state: string, names: string): void => {
    const [from = '', to] = names.split(' -> ').map((name) => name.replace(/^"([^\\]*)"$/, '$1'));
    if (to !== undefined && !files.has(from)) files.set(from, 'absent');
    const ifPresent = /^( M|M |modified)$/.test(state) ? 'modified' : 'present';
    files.set(to ?? from, /^(D |.D|deleted)$/.test(state) ? 'absent' : ifPresent);
  };
  const lines = output.split('\n').filter((line) => line.trim() !== '');
  if (output.includes('\\') || isRedacted(output)) return undefined;
  if (!short) {
    if (!/^(On branch|HEAD detached)/.test(lines[0] ?? '') || !/^(\t|no |nothing )/.test(lines.at(-1) ?? ''))
      return undefined;
    for (const line of lines) {
      const [, state = '', names] = /^\t(?:([a-z ]+): +)?(.+)$/.exec(line) ?? [];
      if (names !== undefined) note(state, names);
    }
    return files;
  }
  for (const line of lines.filter((row) => !row.startsWith('## '))) {
    // The first line may have lost the space that it began with.
    const [, state, names] = /^([ MADRCUT?]{2}) (\S.*)$/.exec(line) ?? /^([MD]) (\S.*)$/.exec(line) ?? [];
    if (state === undefined || names === undefined) return undefined;
    note(state.padStart(2), names);
  }
  return files;
}

const WHOLE_STATUS = /^(-b?sb?|--short|--branch|--porcelain(=v?1)?|-uall|--untracked-files=all)$/;

export function addStatusSteps(timeline: Timeline, { git, cwd, cause, time }: GitInProject): void {
  const { history, pathIndex } = timeline;
  const fromTop = hasGitArg(git, /^--porcelain/);
  if (git.output === undefined || !git.args.every((arg) => WHOLE_STATUS.test(arg))) return;
  const status = parseStatus(git.output, hasGitArg(git, /^(-b?s|--short|--porcelain)/));
  if (!status || (fromTop && history?.repository.prefix)) return;

  // With the wrong commit for HEAD, a clean status would undo the work in the right one.
  const isHeadKnown = history?.head.confirmedAt(time) !== undefined;
  const listed = new Set<string>();
  for (const [name, state] of status) {
    const path = pathIndex.nameFor(resolveRecorded(resolveRecorded(pathIndex.root, fromTop ? '' : cwd), name));
    listed.add(path);
    if (name.endsWith('/') || pathIndex.isFolder(path)) continue;
    pathIndex.addFile(path);
    const seen = (): ObservedFile => {
      if (state === 'absent') return ABSENT;
      const entry = state === 'modified' && isHeadKnown ? history?.entryAt(path, step.seq)?.entry : undefined;
      return entry ? { form: 'other-than', entry } : PRESENT;
    };
    const step: FileStep = timeline.addStep(time, cause, path, { kind: 'see', seen });
  }
  if (!history || !isHeadKnown) return;

  // A file that it does not name is as the commit has it.
  const isListed = (path: string): boolean => [path, ...foldersAbove(path)].some((place) => listed.has(place));
  const seen = (path: string): ObservedFile | undefined => {
    const index = history.indexAt(listing.seq);
    if (index < 0 || listed.has(path)) return undefined;
    const entry = history.trees.at(path, index);
    if (entry !== null) return history.rules.seen(path, entry);
    return history.rules.isTrackable(path) && !isListed(path) && !history.trees.hidesBelow(path, index)
      ? ABSENT
      : undefined;
  };
  const listing: Sequenced = timeline.addListing(time, { cause, seen, showsClean: (path) => !isListed(path) });
}

/** A diff names the object id of the file on disk, so the result of applying it to the commit's can be checked. */
export function addDiffSteps(timeline: Timeline, { git, cause, time }: GitInProject): void {
  const { history } = timeline;
  if (history?.repository.prefix !== '' || hasGitArg(git, /^--(cached|staged)$|\.\.|^[\da-f]{7,}$|^HEAD./)) return;
  for (const section of git.output?.split(/^(?=diff --git )/m) ?? []) {
    const [, path, oid] = /^diff --git a\/(.+) b\/\1\nindex \w+\.\.(\w+)/.exec(section) ?? [];
    const hunks = path === undefined ? undefined : parseHunks(section);
    if (path === undefined || oid === undefined || !hunks) continue;
    const seen = (): ObservedFile => {
      const before = entryText(history.entryAt(path, step.seq)?.entry);
      const text = before === undefined ? undefined : applyEdit(before, { form: 'loose-diff', hunks })?.text;
      return text !== undefined && FileBody.ofText(text).oid.startsWith(oid) ? { form: 'text', text } : PRESENT;
    };
    const step: FileStep = timeline.addStep(time, cause, path, { kind: 'see', seen });
  }
}
