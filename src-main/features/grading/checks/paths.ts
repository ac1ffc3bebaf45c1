// The `exists`, `absent`, `unchanged` and `changed` checks.
import { FILE_HEADERS_ONLY, formatPatch, structuredPatch } from 'diff';
import { decodeText, isBinary, withLineFeeds } from '../../../lib/node/text';
import { comparePaths } from '../../../lib/paths';
import { clip, count, formatBytes, listSome } from '../../../lib/words';
import { changeKind, isSameContent } from '../../../platform/folders/folder';
import { describeUndecided } from '../../../platform/secrets/credential-files';
import { MAX_EVIDENCE_LENGTH, passOrFail, ungraded } from '../finding';
import { isUnder } from '../path-pattern';
import type { PathMatch, PathSelector } from '../select';
import type { Finding } from '../shared/verdict';
import { describeNoMatch, describeSkipped, describeUnseen, isBrokenLink } from './selection-notes';

const MAX_DIFFED_FILES = 3;
const MAX_DIFFED_BYTES = 2 * 1024 * 1024;
const DIFF_OPTIONS = { context: 2, maxEditLength: 2000 };

export function checkPresence(kind: 'exists' | 'absent', path: string, selector: PathSelector): Finding {
  const selection = selector.inDelivery(path);
  // A broken link does not satisfy `exists`, but it does violate `absent`.
  const files = selection.files.filter((match) => kind === 'absent' || !isBrokenLink(match)).map((match) => match.path);
  const found = [...files, ...selection.folders.map((name) => `${name || '.'}/`)].sort(comparePaths);
  if (found.length > 0)
    return passOrFail(kind === 'exists', `Found ${listSome(found)}.`, files[0] ? { file: files[0] } : {});
  if (selection.unseen.length > 0) return ungraded(describeUnseen(selection.unseen));
  return passOrFail(kind === 'absent', `Nothing matches ${path}.${describeSkipped(selection)}`);
}

interface FilePair {
  path: string;
  was?: PathMatch;
  is?: PathMatch;
}

function isSame({ was, is }: FilePair): boolean {
  if (!was || !is || was.link?.target !== is.link?.target) return false;
  return was.content && is.content ? isSameContent(was.content, is.content) : was.content === is.content;
}

export function checkChange(kind: 'unchanged' | 'changed', path: string, selector: PathSelector): Finding {
  const before = selector.inWorkspace(path);
  const after = selector.inDelivery(path);
  const pairs = new Map<string, FilePair>();
  for (const was of before.files) pairs.set(was.path.normalize(), { path: was.path, was });
  for (const is of after.files) {
    // macOS can store an accented name in another form. Two such names in one delivery are still two files.
    const key = pairs.get(is.path.normalize())?.is ? `${is.path}\0` : is.path.normalize();
    pairs.set(key, { ...pairs.get(key), path: is.path, is });
  }

  const unreadable = [...before.unseen, ...after.unseen];
  const unseen = [...unreadable];
  const undecided = after.files.map((match) => match.path).filter((name) => selector.isUndecided(name));
  const changes = [...pairs.values()].filter((pair) => {
    try {
      return !undecided.includes(pair.path) && !unreadable.some((name) => isUnder(name, pair.path)) && !isSame(pair);
    } catch {
      unseen.push(pair.path);
      return false;
    }
  });
  if (changes.length > 0) return { ...describeChanges(changes), verdict: kind === 'changed' ? 'pass' : 'fail' };
  if (unseen.length > 0) return ungraded(describeUnseen(unseen));
  if (undecided.length > 0) return ungraded(describeUndecided(undecided));

  if (pairs.size > 0) {
    const names = [...pairs.values()].map((pair) => pair.path);
    const opening =
      names.length === 1 ? `${names[0]} is` : `All ${count(names.length, 'file')} (${listSome(names)}) are`;
    return passOrFail(kind === 'unchanged', `${opening} the same as at the cut.`);
  }
  const was = before.folders.length > 0;
  const is = after.folders.length > 0;
  if (was && is) return passOrFail(kind === 'unchanged', `${path} holds no file, as at the cut.`);
  if (was || is) return passOrFail(kind === 'changed', `The empty folder ${path} was ${is ? 'added' : 'removed'}.`);
  if (kind === 'unchanged') return ungraded(describeNoMatch(path));
  return passOrFail(false, `${path} matches nothing, in the workspace or the delivery.`);
}

function describeChanges(changes: FilePair[]): Omit<Finding, 'verdict'> {
  changes.sort((a, b) => comparePaths(a.path, b.path));
  const labels = changes.map(({ path, was, is }) => `${path} was ${changeKind(was, is)}`);
  const details = changes.slice(0, MAX_DIFFED_FILES).map(buildDiff);
  const room = Math.floor(MAX_EVIDENCE_LENGTH / details.length);
  return {
    evidence: [`${listSome(labels)}.`, ...details.map(({ text }) => clip(text.trimEnd(), room))].join('\n'),
    file: changes[0]?.path,
    ...(details[0]?.line === undefined ? {} : { line: details[0].line }),
  };
}

function readDiffableText(match?: PathMatch): string | undefined {
  if (!match) return '';
  if (!match.content || match.content.size > MAX_DIFFED_BYTES) return undefined;
  const bytes = match.content.read();
  return isBinary(bytes) ? undefined : withLineFeeds(decodeText(bytes));
}

function describeMatch(match?: PathMatch): string {
  if (match?.link) return `a link to ${match.link.target}`;
  return match?.content ? formatBytes(match.content.size) : 'nothing';
}

function buildDiff({ path, was, is }: FilePair): { text: string; line?: number } {
  const summary = { text: `${path}: ${describeMatch(was)} at the cut, ${describeMatch(is)} now.` };
  const [old, now] = was?.link?.target === is?.link?.target ? [readDiffableText(was), readDiffableText(is)] : [];
  if (old === undefined || now === undefined) return summary;
  if (old === now) return was && is ? { text: `${path}: only its line endings or its encoding differ.` } : summary;

  const from = was ? `a/${path}` : '/dev/null';
  const to = is ? `b/${path}` : '/dev/null';
  const patch = structuredPatch(from, to, old, now, undefined, undefined, DIFF_OPTIONS);
  const [first] = patch?.hunks ?? [];
  if (!patch || !first) return summary;
  const line = first.newStart + first.lines.findIndex((text) => !text.startsWith(' '));
  return { text: formatPatch(patch, FILE_HEADERS_ONLY), line: is ? Math.max(1, line) : undefined };
}
