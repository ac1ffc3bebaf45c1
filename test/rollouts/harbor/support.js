import path from 'node:path';
import { rubricOf } from '../../support/api.js';
import { folderWith } from '../../support/files.js';

export const INSTRUCTION = '## Background\n\n- The seed stays 42. (request 1)\n\n## Request\n\nMake it print 2.\n';

export function taskFolder(checks = { prints: { kind: 'contains', path: 'train.py', text: 'print(2)' } }, files = {}) {
  return folderWith({
    'task.yaml': 'title: Print "two" – déjà vu\nstages: [code]\nlimits: { minutes: 5 }\n',
    'instruction.md': INSTRUCTION,
    'workspace/train.py': 'print(1)\n',
    'private/rubric.yaml': rubricOf(checks),
    ...files,
  });
}

/** Exports one task, and gives its folder in the dataset. */
export async function exported(api, id, options = {}) {
  const { out, tasks } = await api.harbor.export({
    tasks: [{ id }],
    out: path.join(folderWith(), 'dataset'),
    ...options,
  });
  return { ...tasks[0], folder: path.join(out, tasks[0].name) };
}

export const verdictsOf = (items) => Object.fromEntries(items.map(({ id, verdict }) => [id, verdict]));

export function trajectory(message, commands = [], more = {}) {
  const calls = commands.map((command, n) => ({
    source: 'agent',
    message: '',
    tool_calls: [{ tool_call_id: `c${n}`, function_name: 'Bash', arguments: { command } }],
    observation: { results: [{ source_call_id: `c${n}`, content: 'ok' }] },
  }));
  const steps = [{ source: 'user', message: INSTRUCTION }, ...calls, { source: 'agent', message }];
  return JSON.stringify({
    schema_version: 'ATIF-v1.7',
    agent: { name: 'claude-code', version: '1' },
    steps: steps.map((step, n) => ({ step_id: n + 1, ...step })),
    ...more,
  });
}
