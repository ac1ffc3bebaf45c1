// The task as a plain folder, which people may edit by hand.
import fs from 'node:fs';
import path from 'node:path';
import { type Document, isScalar, stringify } from 'yaml';
import { z } from 'zod';
import { badInput, CutpointError, errorMessage, newerFormatError } from '../../lib/errors';
import { LIMITS } from '../../lib/limits';
import { isWithin, readTextFile, realPath, requireFolder, tryStat } from '../../lib/node/disk';
import { listSome } from '../../lib/words';
import { describeYamlProblem, parseYaml } from '../../lib/yaml';
import { toFolder } from '../../platform/folders/folder';
import { scanFolder, withGitFolder } from '../../platform/folders/scan';
import { writeEntries, writeOutputFolder } from '../../platform/folders/write-folder';
import { requireRubric } from '../grading/shared/rubric-text';
import { isWithheld } from '../replay/shared/workspace';
import { computeFingerprints, recordHandEdits } from './hand-edits';
import { parseInstruction, renderInstruction } from './shared/instruction';
import {
  type Instruction,
  Provenance,
  STAGES,
  TASK_FORMAT,
  TASK_PARTS,
  TaskLimits,
  type TaskPart,
  TaskSetup,
} from './shared/task';
import type { Task, TaskParts } from './task';

export const PART_FOLDERS: Record<TaskPart, string> = {
  workspace: 'workspace',
  attachments: 'attachments',
  checks: 'private/checks',
  original: 'private/original',
  reference: 'private/reference',
  controls: 'private/controls',
};
/** Git can store neither a `.git` nor an empty folder, so in a suite's folder a task keeps those here, encoded. */
export const FOR_GIT_FOLDER = 'private/for-git';
const DELIVERIES = ['original', 'reference'] as const;
const messageFile = (delivery: string): string => `private/${delivery}.message.md`;

const Header = z.object({
  format: z.int().positive().default(TASK_FORMAT),
  title: z.string().nullish(),
  stages: z.preprocess((given) => (typeof given === 'string' ? [given] : given), z.array(z.enum(STAGES)).nullish()),
  limits: TaskLimits.strict().nullish(),
  setup: TaskSetup.strict().nullish(),
});

/** `fingerprints` says what each file of the workspace held when the folder was written. */
const FolderProvenance = Provenance.extend({ fingerprints: z.record(z.string(), z.string()).default({}) });

const readLines = (file: string, role: string): string => readTextFile(file, role).replace(/\r\n?/g, '\n');

/** The folder's files that belong to no part, by name. */
export function buildTextFiles({ text, provenance, parts }: Task): Map<string, string> {
  const { title, stages, limits } = text;
  const setup = text.setup?.command.trim() ? text.setup : undefined;
  const files = new Map([
    ['task.yaml', stringify({ format: TASK_FORMAT, title, stages, limits, setup }, { lineWidth: 0 })],
    ['instruction.md', renderInstruction(text)],
    ['private/rubric.yaml', text.rubric],
  ]);
  const recorded = { ...provenance, fingerprints: computeFingerprints(parts.workspace ?? toFolder()) };
  for (const name of DELIVERIES) {
    if (!provenance[name]) continue;
    const { message, ...rest } = provenance[name];
    if (message !== undefined) files.set(messageFile(name), message);
    recorded[name] = rest;
  }
  return files.set('private/provenance.json', `${JSON.stringify(recorded, null, 2)}\n`);
}

/** Returns the links that were left out because they lead out of their folder. */
export function writeTaskFolder(task: Task, out: string): string[] {
  const { parts } = task;
  return writeOutputFolder(out, (folder) => {
    for (const part of ['workspace', 'attachments', 'checks'] as const) {
      fs.mkdirSync(path.join(folder, PART_FOLDERS[part]), { recursive: true });
    }
    for (const [name, text] of buildTextFiles(task)) fs.writeFileSync(path.join(folder, name), text);

    return TASK_PARTS.flatMap((part) => {
      const escaping = parts[part] ? writeEntries(parts[part], path.join(folder, PART_FOLDERS[part])) : [];
      return escaping.map((link) => `${PART_FOLDERS[part]}/${link}`);
    });
  });
}

/**
 * Reads the folder as it is now. `audit` also reads every file, to tell the provenance which were edited by hand.
 * `anyRubric` accepts an invalid rubric, for a caller that reports its errors itself.
 */
export function readTaskFolder(given: string, { audit = false, anyRubric = false } = {}): Task {
  const folder = requireFolder(given, 'The task folder');
  const locate = (name: string): string => {
    const file = path.join(folder, name);
    if (isWithin(folder, realPath(file))) return file;
    throw badInput(`${file} is a link that leads out of the task folder. Put a copy there.`);
  };
  const has = (name: string): boolean => tryStat(locate(name)) !== undefined;
  const read = (name: string): string => readLines(locate(name), "The task's file");
  if (!has('task.yaml')) throw badInput(`${given} is not a task folder: it has no task.yaml.`);

  const header = parseHeader(read('task.yaml'), locate('task.yaml'));
  const rubric = (anyRubric ? readRubricText : readRubricFile)(locate('private/rubric.yaml'));

  const provenanceFile = 'private/provenance.json';
  const { fingerprints, ...provenance } = parseProvenance(
    has(provenanceFile) ? read(provenanceFile) : '{}',
    locate(provenanceFile),
  );
  // Git keeps no empty folder, so a workspace may be missing only if it had no files.
  if (provenance.files.some((file) => !isWithheld(file))) requireFolder(locate('workspace'), "The task's workspace");

  const parts: TaskParts = {};
  const tracked = provenance.files.map((file) => file.path);
  for (const part of TASK_PARTS.filter((name) => has(PART_FOLDERS[name]))) {
    const scan = scanFolder(requireFolder(locate(PART_FOLDERS[part]), `The task's ${part}`), { tracked });
    if (scan.unreadable.length > 0) throw badInput(`In ${scan.root}, ${listSome(scan.unreadable)} cannot be read.`);
    parts[part] = withGitFolder(scan);
  }
  for (const name of DELIVERIES) {
    const message = has(messageFile(name)) ? read(messageFile(name)) : undefined;
    provenance[name] = parts[name] && { label: 'From the task folder', doubtful: [], ...provenance[name], message };
  }

  const text = {
    ...readInstructionFile(locate('instruction.md')),
    title: header.title ?? path.basename(folder),
    stages: header.stages ?? [],
    limits: header.limits ?? {},
    ...(header.setup && { setup: header.setup }),
    rubric,
  };
  const written = new Map(Object.entries(fingerprints));
  const audited = audit ? recordHandEdits(provenance, parts.workspace ?? toFolder(), written) : provenance;
  return { id: folder, text, provenance: audited, parts };
}

function readRubricText(file: string): string {
  // UTF-16 takes two bytes for what the limit counts as one.
  if ((tryStat(file)?.size ?? 0) > 2 * LIMITS.rubricBytes + 2) {
    throw new CutpointError('bad-rubric', `${file} is larger than the limit of 1 MB.`);
  }
  return readLines(file, 'The rubric');
}

/** The text of a rubric that is valid. */
export function readRubricFile(file: string): string {
  const rubric = readRubricText(file);
  requireRubric(rubric, file);
  return rubric;
}

export function readInstructionFile(file: string): Instruction {
  const text = readLines(file, 'The instruction');
  if (text.trim() === '') throw badInput(`${file} is empty, so an agent would be told nothing.`);
  return parseInstruction(text);
}

/** `title: 1.10` and `command: true` mean those characters, not a number and a boolean. */
function keepTextAsWritten(document: Document): void {
  for (const node of [document.get('title', true), document.getIn(['setup', 'command'], true)])
    if (isScalar(node) && node.source) node.value = node.source;
}

function parseHeader(text: string, file: string): z.infer<typeof Header> {
  const { value, raw, problems } = parseYaml(text, Header, keepTextAsWritten);
  if (raw === null) return { format: TASK_FORMAT };
  const format = (raw as { format?: unknown } | null | undefined)?.format;
  if (typeof format === 'number' && format > TASK_FORMAT) throw newerFormatError(file, format, TASK_FORMAT);
  if (value) return value;
  throw badInput(`${file} is not valid: ${problems.map(describeYamlProblem).join('; ')}`);
}

function parseProvenance(text: string, file: string): z.infer<typeof FolderProvenance> {
  try {
    return FolderProvenance.parse(JSON.parse(text));
  } catch (error) {
    const why = error instanceof z.ZodError ? z.prettifyError(error) : errorMessage(error);
    throw badInput(`${file} is not valid: ${why}`);
  }
}
