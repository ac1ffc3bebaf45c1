// Finds text, files and commits from after the cut in what the agent can read.
import { isKnownTime } from '../../../lib/time';
import { oneLine } from '../../../lib/words';
import { type Folder, type FolderEntry, hashContent, isSameEntry } from '../../../platform/folders/folder';
import type { HistoryObject } from '../../../platform/git/history';
import type { Session, TranscriptEntry } from '../../sessions/shared/session';
import { joinMessages, listMessages } from '../../tasks/shared/dialogue';
import { taskPart } from '../../tasks/task';
import { collectDialogue } from '../collect-dialogue';
import { tokenizeWords, wordNgrams } from '../language/words';
import { describeProblemLocation, type ProblemLocation, type TaskProblem } from '../shared/check';
import {
  createTaskProblem,
  filePassage,
  instructionPassages,
  type Passage,
  readSearchableFile,
  type TaskCheckContext,
} from './context';

/** This many words in a row are a copy, not chance. */
const NGRAM_WORDS = 8;

/** What the library knows of the session that the task was cut from. */
export interface SourceSession {
  session: Session;
  /** As replay gives it, without the author's changes. */
  atCut: Folder;
  /** The project after the task's own turn, and at the session's end. */
  later: Folder[];
  /** What a draft takes from memory files and earlier sessions. */
  carriedOver: string[];
}

/** `found` is the leaked content. It is part of the key, so a dismissal covers nothing that is added later. */
function laterProblem(place: ProblemLocation, found: unknown, says: string, remedy: string): TaskProblem {
  const message = `${describeProblemLocation(place).replace(/^(?:the|statement) /, (word) => word.charAt(0).toUpperCase() + word.slice(1))} ${says}`;
  const about = [place.part, place.path ?? place.section, found];
  return createTaskProblem('leaked-future', about, { message, remedy, place });
}

/** Replay rebuilt the other files as of the cut, so only those that the author put in can hold later text. */
function listAuthorFiles({ task, workspace }: TaskCheckContext, atCut?: Folder): string[] {
  // A redacted file counts as supplied, though the author put nothing into it.
  const decided = new Set(task.provenance.decisions.map(({ path }) => path));
  const replayed = new Set(
    task.provenance.files.flatMap(({ path, decision }) => (decision && decided.has(path) ? [] : path)),
  );
  return [...workspace.entries].flatMap(([path, entry]) =>
    replayed.has(path) || isSameEntry(atCut?.entries.get(path), entry) ? [] : path,
  );
}

/** Those of the author's files that are identical to a version from after the cut. */
function findLaterFiles(context: TaskCheckContext, authorFiles: string[], sourceSession?: SourceSession): string[] {
  const { task, workspace } = context;
  // A file that is supplied in the library is put into the task's deliveries too, so there they prove nothing.
  const isHandEdited = (path: string): boolean =>
    task.provenance.decisions.findLast((decision) => decision.path === path)?.note.endsWith('the task folder') ?? false;
  const isLostAtCut = (path: string): boolean =>
    sourceSession !== undefined && !sourceSession.atCut.entries.has(path) && !isHandEdited(path);
  return authorFiles.filter((path) => {
    const entry = workspace.entries.get(path);
    if (entry?.kind !== 'file' || entry.content.size === 0) return false;
    const deliveries = isHandEdited(path) ? [taskPart(task, 'original'), taskPart(task, 'reference')] : [];
    // The author may rightly supply a lost file from a later state, unless the task's own turn made that state.
    const later = isLostAtCut(path) ? sourceSession?.later.slice(0, 1) : sourceSession?.later;
    return [...(later ?? []), ...deliveries].some(({ entries }) => isSameEntry(entries.get(path), entry));
  });
}

const entryText = ({ text, tool }: TranscriptEntry): string => (tool ? tool.input : text);

/** Finds n-grams in the passages that the session has after the cut, and nowhere before it. */
function findLaterText(context: TaskCheckContext, passages: Passage[], sourceSession?: SourceSession): TaskProblem[] {
  const { provenance } = context.task;
  const cut = provenance.cut?.request ?? 0;
  const entries = sourceSession?.session.entries ?? [];
  const isLater = ({ request, kind }: TranscriptEntry): boolean =>
    request > cut || (request === cut && kind !== 'request');
  const later = [
    ...entries.filter(isLater).map((entry) => ({
      text: entryText(entry),
      from: entry.kind === 'request' ? `request ${entry.request}` : `the agent's work on request ${entry.request}`,
    })),
    ...(['original', 'reference'] as const).map((name) => ({
      text: provenance[name]?.message ?? '',
      from: `the ${name} delivery's message`,
    })),
  ];

  const ngrams = passages.map(({ text }) => wordNgrams(tokenizeWords(text), NGRAM_WORDS));
  const suspect = new Set(ngrams.flat());
  const found = new Map<string, string>();
  // For speed: a session is long, and nearly all of its n-grams hold a word that no passage has.
  const vocabulary = new Set(passages.flatMap(({ text }) => tokenizeWords(text)));
  const ngramsIn = (text: string): string[] => {
    let streak = 0;
    return tokenizeWords(text).flatMap((word, at, words) => {
      streak = vocabulary.has(word) ? streak + 1 : 0;
      return streak >= NGRAM_WORDS ? words.slice(at - NGRAM_WORDS + 1, at + 1).join(' ') : [];
    });
  };
  for (const { text, from } of later)
    for (const ngram of ngramsIn(text)) if (suspect.has(ngram) && !found.has(ngram)) found.set(ngram, from);

  const clearEarlier = (text = ''): void => {
    if (found.size > 0) for (const ngram of ngramsIn(text)) found.delete(ngram);
  };
  for (const { text } of provenance.sources ?? []) clearEarlier(text);
  // The instruction says where each attachment came from.
  for (const { place, attached } of provenance.outside ?? []) if (attached) clearEarlier(place);
  for (const text of sourceSession?.carriedOver ?? []) clearEarlier(text);
  for (const entry of entries)
    if (found.size > 0 && !isLater(entry)) clearEarlier(`${entryText(entry)}\n${entry.tool?.output ?? ''}`);
  const known = sourceSession?.atCut ?? context.workspace;
  const passagePaths = new Set(passages.map(({ place }) => place.path));
  for (const path of known.entries.keys())
    if (found.size > 0 && (sourceSession || !passagePaths.has(path))) clearEarlier(readSearchableFile(known, path));

  return passages.flatMap(({ place }, at) => {
    const copied = ngrams[at]?.filter((candidate) => found.has(candidate)) ?? [];
    const [ngram] = copied;
    if (ngram === undefined) return [];
    const says = `repeats words from ${found.get(ngram)}, after the cut: “${oneLine(ngram)}”.`;
    return laterProblem(place, copied, says, 'Take them out, or say only what was known at the cut.');
  });
}

/** The messages of the stored dialogue that are not known to have been said before the cut. */
function listAddedDialogue({ task: { provenance } }: TaskCheckContext, sourceSession?: SourceSession): Passage[] {
  const cut = provenance.cut?.request ?? 0;
  const session = sourceSession?.session;
  const recorded = session && cut <= session.requests.length ? joinMessages(collectDialogue(session, cut)) : undefined;
  // A redacted message differs from the log's only in its placeholders.
  const isRecorded = (text: string): boolean =>
    text.split(/REDACTED[\w-]*/).every((piece) => recorded?.includes(piece));
  const added = listMessages(provenance.dialogue).filter(({ request, text }) =>
    recorded === undefined ? request >= cut : !isRecorded(text),
  );
  return added.length > 0 ? [{ place: { part: 'dialogue' }, text: joinMessages(added) }] : [];
}

const hashEntry = (entry?: FolderEntry): unknown => entry?.kind === 'file' && hashContent(entry.content);

export function findFutureLeaks(context: TaskCheckContext, sourceSession?: SourceSession): TaskProblem[] {
  const { task, workspace, unchecked } = context;
  if (!task.provenance.cut) return [];
  const limitation =
    'The library does not have the task’s session, so only the task’s own deliveries show what came after the cut.';
  if (!sourceSession) unchecked.add(limitation);
  const authorFiles = listAuthorFiles(context, sourceSession?.atCut);
  const copied = findLaterFiles(context, authorFiles, sourceSession);
  const fetched = new Set(task.provenance.outside?.map(({ attached }) => attached));
  const attached = [...taskPart(task, 'attachments').entries.keys()];
  const passages = [
    ...instructionPassages(task.text),
    ...listAddedDialogue(context, sourceSession),
    ...authorFiles.filter((path) => !copied.includes(path)).map((path) => filePassage(task, 'workspace', path)),
    ...attached
      .filter((path) => !fetched.has(path.split('/')[0]))
      .map((path) => filePassage(task, 'attachments', path)),
  ];
  const remedy = 'Put back what it held at the cut, or drop it.';
  return [
    ...copied.map((path) => {
      const hash = hashEntry(workspace.entries.get(path));
      return laterProblem({ part: 'workspace', path }, hash, 'is the file as it was after the cut.', remedy);
    }),
    ...findLaterText(context, passages, sourceSession),
  ];
}

/** Reachable or not: `git fsck` would show the agent a commit that no branch holds. */
export function findLaterCommitProblem(
  { task }: TaskCheckContext,
  { oid, type, bytes }: HistoryObject,
): TaskProblem | undefined {
  if (type !== 'commit' && type !== 'tag') return undefined;
  const seconds = /^(?:committer|tagger) .*> (\d+) [+-]\d+$/m.exec(bytes?.toString() ?? '')?.[1];
  const cutTime = Date.parse(task.provenance.cut?.time ?? '');
  if (!(Number(seconds) * 1000 > cutTime)) return undefined;
  const [finding, remedy] = isKnownTime(cutTime)
    ? ['was made after the cut.', 'Cut the task again, or remove it from workspace/.git and prune.']
    : ['may be from after the cut, as the log holds no times.', 'Check that the base commit comes before the request.'];
  return laterProblem({ part: 'history', path: `${type} ${oid.slice(0, 10)}` }, oid, finding, remedy);
}
