// Has the user's agent write tests and judged items for work that has no fair tests of its own.
import { createTwoFilesPatch } from 'diff';
import { z } from 'zod';
import type { Progress } from '../../../lib/progress';
import { describeYamlProblem, parseYaml } from '../../../lib/yaml';
import { diffFolders, type Folder, toContent, toFileEntry, toFolder } from '../../../platform/folders/folder';
import { promptText } from '../../../platform/llm/prompts';
import type { SandboxPolicy } from '../../../platform/sandbox/sandbox';
import { isGenerated } from '../../../platform/secrets/source-code';
import type { Setup } from '../../agents/shared/setup';
import { readSearchableFile } from '../../authoring/check/context';
import { DIMENSIONS, type Item } from '../../grading/shared/rubric';
import { findWrittenTests } from '../../grading/test-runners/restore';
import { parseInstruction, renderInstruction } from '../../tasks/shared/instruction';
import { type Task, taskPart } from '../../tasks/task';
import { UnitRejected } from '../shared/rejections';
import { type AgentContext, withAgentDelivery } from './run-setup';

const PROMPT = 'mining-author.v1';
const ANSWER_FILE = 'mining.json';

const AuthorAnswer = z.object({
  title: z.string().default(''),
  requirements: z.string().default(''),
  items: z
    .array(z.object({ text: z.string().trim().min(1), dimension: z.enum(DIMENSIONS).default('correctness') }))
    .default([]),
  concerns: z.array(z.string()).default([]),
  unsuitable: z.string().nullish(),
});

export interface AuthoredChecks extends Pick<z.infer<typeof AuthorAnswer>, 'title' | 'requirements' | 'concerns'> {
  tests: Folder;
  items: Item[];
}

function describeChange(workspace: Folder, reference: Folder): string {
  const read = (folder: Folder, path: string): string => readSearchableFile(folder, path) ?? '';
  return diffFolders(workspace, reference)
    .filter(({ path }) => !isGenerated(path))
    .map(({ path }) => createTwoFilesPatch(`a/${path}`, `b/${path}`, read(workspace, path), read(reference, path)))
    .join('');
}

/** The author works in the finished project, and so may see everything. */
function toAuthorsTask(task: Task): Task {
  const reference = taskPart(task, 'reference');
  const material = {
    'instruction.md': renderInstruction(task.text),
    'change.diff': describeChange(taskPart(task, 'workspace'), reference),
    'message.md': task.provenance.reference?.message ?? '',
  };
  const attachments = toFolder([
    ...taskPart(task, 'attachments').entries,
    ...Object.entries(material).map(([name, text]) => [`mining/${name}`, toFileEntry(text)] as const),
  ]);
  const text = { ...task.text, ...parseInstruction(promptText(PROMPT)) };
  return { ...task, text, parts: { workspace: reference, attachments } };
}

export function writeChecks(
  context: AgentContext,
  { task, ...input }: { setup: Setup; task: Task; policy: SandboxPolicy; progress: Progress },
): Promise<AuthoredChecks> {
  return withAgentDelivery(context, { ...input, task: toAuthorsTask(task) }, ({ files }) => {
    const { value, problems } = parseYaml(readSearchableFile(files, ANSWER_FILE) ?? '{}', AuthorAnswer);
    const reject = (detail: string): UnitRejected => new UnitRejected('unauthored', `${input.setup.name} ${detail}`);
    if (!value) throw reject(`wrote a ${ANSWER_FILE} that is not valid at ${problems.map(describeYamlProblem)[0]}.`);
    if (value.unsuitable) throw reject(`says: ${value.unsuitable}`);
    const written = [...findWrittenTests(files, taskPart(task, 'reference'), {}).entries];
    if (written.length + value.items.length === 0) throw reject('wrote no test and no item.');
    // The delivery is about to be deleted, so its files are read now.
    const tests = toFolder(
      written.map(([path, entry]) => [
        path,
        entry.kind === 'file' ? { ...entry, content: toContent(entry.content.read()) } : entry,
      ]),
    );
    const items = value.items.map((item, at): Item => ({
      id: `judged-${at + 1}`,
      ...item,
      source: 'contract',
      check: { kind: 'judge' },
    }));
    return { ...value, tests, items };
  });
}
