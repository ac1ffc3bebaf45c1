// What the agent is given, as far as the fairness of a test depends on it.
import { memoize } from '../../../lib/memoize';
import { baseName } from '../../../lib/paths';
import { isGenerated } from '../../../platform/secrets/source-code';
import { readSearchableFile } from '../../authoring/check/context';
import { createPathFinder, findMentions } from '../../authoring/mentions';
import { renderInstruction } from '../../tasks/shared/instruction';
import { type Task, taskPart } from '../../tasks/task';
import type { ChangedFile } from '../source/changed-file';
import { listDeclarations } from '../source/declarations';
import { lineRange } from '../source/source-file';

const MAX_CACHED_SEARCHES = 10_000;
const BUG_REPORT =
  /\b(?:bugs?|fail(?:s|ed|ing|ure)?|broken|crash\w*|wrong|why|regression|panic|traceback|doesn['’]t work)\b|error:/i;
const FEATURE_REQUEST = /\b(?:add|implement|create|support)\b/i;

/** The instruction, its attachments, and the documents that it names. */
export function readBrief(task: Task): string {
  const workspace = taskPart(task, 'workspace');
  const attachments = taskPart(task, 'attachments');
  const instruction = renderInstruction(task.text);
  const named = findMentions(instruction, createPathFinder(workspace)).flatMap(({ paths }) => paths);
  const documents = named.filter((path) => /\.(?:md|txt|rst)$/i.test(path));
  return [
    instruction,
    ...[...attachments.entries.keys()].map((path) => readSearchableFile(attachments, path)),
    ...[...new Set(documents)].map((path) => readSearchableFile(workspace, path)),
  ].join('\n');
}

/** Reads the workspace on the first search, since most tests need none. */
export function createWorkspaceSearch(task: Task): (text: string) => boolean {
  const workspace = taskPart(task, 'workspace');
  let texts: string[] | undefined;
  const readAll = (): string[] =>
    [...workspace.entries.keys()].flatMap((path) => (!isGenerated(path) && readSearchableFile(workspace, path)) || []);
  return memoize(MAX_CACHED_SEARCHES, (wanted: string) => (texts ??= readAll()).some((text) => text.includes(wanted)));
}

/** Whether the text names a file or a declaration that the work changed. */
export function namesChangedCode(brief: string, code: ChangedFile[]): boolean {
  const places = code.flatMap((file) => {
    const touched = listDeclarations(file).filter(
      ({ name, block }) => name.length > 5 && lineRange(block.header, block.end).some((at) => file.added.has(at)),
    );
    return [baseName(file.path), ...touched.map(({ name }) => name).filter((name) => /[a-z][A-Z]|_/.test(name))];
  });
  return places.some((place) => brief.includes(place));
}

/** Whether the request reports a fault and nothing says where it lies, so that a hint would give the diagnosis away. */
export const awaitsDiagnosis = ({ text }: Task, brief: string, code: ChangedFile[]): boolean =>
  BUG_REPORT.test(text.request) && !FEATURE_REQUEST.test(text.request) && !namesChangedCode(brief, code);
