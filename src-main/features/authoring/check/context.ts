// What all the checks share: a task's valid items, its texts with their locations, and constructors for problems.
import { decodeText, isBinary } from '../../../lib/node/text';
import { type Content, type Folder, sha256Hex } from '../../../platform/folders/folder';
import { type Check, Item } from '../../grading/shared/rubric';
import { parseRubric } from '../../grading/shared/rubric-text';
import type { Instruction } from '../../tasks/shared/task';
import { type Task, taskPart } from '../../tasks/task';
import type { ProblemKind, ProblemLocation, TaskProblem } from '../shared/check';

/** A larger file is taken to be data, and is not searched for leaks. */
export const MAX_LEAK_SEARCH_BYTES = 4 * 1024 * 1024;

export interface Passage {
  place: ProblemLocation;
  text: string;
}

export interface TaskCheckContext {
  task: Task;
  items: Item[];
  workspace: Folder;
  /** Collects what could not be looked at. */
  unchecked: Set<string>;
}

export function createTaskCheckContext(task: Task): TaskCheckContext {
  const written = (parseRubric(task.text.rubric).raw as { items?: unknown } | null | undefined)?.items;
  const items = Array.isArray(written) ? written.flatMap((item) => Item.safeParse(item).data ?? []) : [];
  return { task, items, workspace: taskPart(task, 'workspace'), unchecked: new Set() };
}

export function readSearchableText(content: Content, limit = MAX_LEAK_SEARCH_BYTES): string | undefined {
  const bytes = content.size > limit ? undefined : content.read();
  return bytes && !isBinary(bytes) ? decodeText(bytes) : undefined;
}

export function readSearchableFile({ entries }: Folder, path: string): string | undefined {
  const entry = entries.get(path);
  return entry?.kind === 'file' ? readSearchableText(entry.content) : undefined;
}

export function instructionPassages(instruction: Instruction): Passage[] {
  const { background, inReplyTo, request, requirements, environment } = instruction;
  return [
    ...background.map(({ text }, statement): Passage => ({
      place: { part: 'instruction', section: 'background', statement },
      text,
    })),
    ...Object.entries({ inReplyTo, request, requirements, environment }).map(([section, text]): Passage => ({
      place: { part: 'instruction', section: section as keyof Instruction },
      text,
    })),
  ];
}

export const filePassage = (task: Task, part: 'workspace' | 'attachments', path: string): Passage => ({
  place: { part, path },
  text: readSearchableFile(taskPart(task, part), path) ?? '',
});

/** All the text that the agent gets, one file at a time, since a workspace may not fit in memory. */
export function* visiblePassages(task: Task): Generator<Passage> {
  yield* instructionPassages(task.text);
  for (const part of ['workspace', 'attachments'] as const)
    for (const path of taskPart(task, part).entries.keys()) yield filePassage(task, part, path);
}

export const lineAt = (text: string, index: number): number => text.slice(0, index).split('\n').length;

export const listItemChecks = ({ when, check }: Item): Check[] => (when ? [when, check] : [check]);

/** Whether the check asks for a file that the agent has to create or change. */
export const isOutputCheck = (check: Check): check is Check & { kind: 'exists' | 'changed' | 'contains' | 'value' } =>
  ['exists', 'changed', 'contains', 'value'].includes(check.kind);

export function citedRequestText({ provenance }: Task, request?: number): string | undefined {
  return provenance.sources?.find((source) => source.request === request)?.text;
}

/** `about` distinguishes it from other problems of its kind. It is hashed, since it may be a secret. */
export function createTaskProblem(
  kind: ProblemKind,
  about: unknown[],
  details: Omit<TaskProblem, 'key' | 'kind'>,
): TaskProblem {
  return { key: hashProblemKey(kind, about), kind, ...details };
}

export function hashProblemKey(kind: ProblemKind, about: unknown[]): string {
  return sha256Hex([JSON.stringify([kind, about])]).slice(0, 8);
}

/** A problem of one rubric item. `says` continues the sentence "Item ID …". */
export function itemProblem(
  kind: ProblemKind,
  { id, text }: Item,
  about: unknown,
  says: string,
  remedy: string,
): TaskProblem {
  return createTaskProblem(kind, [id, about], {
    // Includes the text, since another task may use the same id for a different item.
    projectKey: hashProblemKey(kind, [id, text, about]),
    message: `Item ${id} ${says}`,
    remedy,
    place: { part: 'rubric' },
    item: id,
  });
}
