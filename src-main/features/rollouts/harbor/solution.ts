// Exports a task's reference as a Harbor solution, which Harbor's `oracle` agent hands in.
import fs from 'node:fs';
import path from 'node:path';
import { foldersAbove } from '../../../lib/paths';
import { diffFolders, type Folder, toFolder } from '../../../platform/folders/folder';
import type { DeliveryRecord } from '../../tasks/shared/task';
import { type Task, taskPart } from '../../tasks/task';
import { writeFolderTar } from './archive';
import { HARBOR_LOGS, HARBOR_PATHS } from './contract';
import { scriptText } from './scripts';

/** Removes by name what the reference lacks, because dependency folders and `.git` have to stay. */
const SOLVE_SCRIPT = scriptText(
  '#!/bin/sh',
  'set -e',
  'solution=$(cd "$(dirname "$0")" && pwd)',
  `cd ${HARBOR_PATHS.workspace}`,
  'xargs -0 rm -rf -- < "$solution/removed"',
  'tar -xf "$solution/changed.tar" --no-same-owner',
  'if [ -f "$solution/trajectory.json" ]; then',
  `  mkdir -p "$(dirname ${HARBOR_PATHS.logs}/${HARBOR_LOGS.trajectory})"`,
  `  cp "$solution/trajectory.json" ${HARBOR_PATHS.logs}/${HARBOR_LOGS.trajectory}`,
  'fi',
);

/** The oracle writes no log, so this makes one: the reference's message and commands are graded too. */
function buildTrajectory(instruction: string, { message, commands }: DeliveryRecord): object | undefined {
  // A log with no commands would say that none was run.
  if (commands === undefined) return undefined;
  const calls = commands.map((command, index) => ({
    source: 'agent',
    message: '',
    tool_calls: [{ tool_call_id: `call-${index + 1}`, function_name: 'bash', arguments: { command } }],
    observation: { results: [{ source_call_id: `call-${index + 1}`, content: '' }] },
  }));
  const steps = [
    { source: 'user', message: instruction },
    ...calls,
    ...(message ? [{ source: 'agent', message }] : []),
  ];
  return {
    schema_version: 'ATIF-v1.7',
    agent: { name: 'oracle', version: '1', extra: { cwd: HARBOR_PATHS.workspace } },
    steps: steps.map((step, index) => ({ step_id: index + 1, ...step })),
  };
}

function listFolders({ entries, emptyFolders, leftOut }: Folder): Set<string> {
  return new Set([...emptyFolders, ...[...entries.keys(), ...emptyFolders, ...leftOut].flatMap(foldersAbove)]);
}

export async function writeSolution(task: Task, reference: Folder, instruction: string, folder: string): Promise<void> {
  const workspace = taskPart(task, 'workspace');
  const changes = diffFolders(workspace, reference);
  const changed = new Set(changes.map((change) => change.path));
  const entries = [...reference.entries].filter(([name]) => changed.has(name));
  const remaining = listFolders(reference);
  const removed = [...changed, ...[...listFolders(workspace)].filter((name) => name !== '' && !remaining.has(name))];
  const trajectory = task.provenance.reference && buildTrajectory(instruction, task.provenance.reference);
  fs.mkdirSync(folder);
  fs.writeFileSync(path.join(folder, 'solve.sh'), SOLVE_SCRIPT, { mode: 0o755 });
  fs.writeFileSync(path.join(folder, 'removed'), removed.map((name) => `${name}\0`).join(''));
  if (trajectory) fs.writeFileSync(path.join(folder, 'trajectory.json'), JSON.stringify(trajectory, null, 2));
  await writeFolderTar(
    { ...toFolder(entries), emptyFolders: reference.emptyFolders },
    path.join(folder, 'changed.tar'),
  );
}
