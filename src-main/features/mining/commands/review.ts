// The review in the terminal: one card after another, each decided with one key.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { RouteClient } from '../../../cli/command';
import { KeyReader } from '../../../cli/prompt';
import { print, printStderr } from '../../../cli/terminal';
import { badInput, isSkippable } from '../../../lib/errors';
import { readTextFile, withScratch } from '../../../lib/node/disk';
import { parseInstruction } from '../../tasks/shared/instruction';
import type { ReviewCard } from '../shared/mining';
import { cardLines } from './output';

export const REVIEW_ROUTES = ['mining.report', 'mining.card', 'mining.decide', 'tasks.edit'] as const;
type Api = RouteClient<(typeof REVIEW_ROUTES)[number]>;

const DECISIONS = { a: 'approve', r: 'reject' } as const;

function editInstruction(api: Api, { id, instruction }: ReviewCard): Promise<void> {
  return withScratch(async (scratch) => {
    const file = path.join(scratch, 'instruction.md');
    fs.writeFileSync(file, instruction);
    const editor = process.env.VISUAL || process.env.EDITOR || (process.platform === 'win32' ? 'notepad' : 'vi');
    const { status } = spawnSync(`${editor} "${file}"`, { shell: true, stdio: 'inherit' });
    if (status !== 0) throw badInput(`The editor, ${editor}, failed. Set EDITOR to one that works.`);
    const edited = readTextFile(file, 'The instruction');
    if (edited === instruction) return;
    await api.tasks.edit({ id, fields: parseInstruction(edited), base: parseInstruction(instruction) });
  });
}

/** Returns false if the reviewer has stopped. */
async function reviewTask(api: Api, keys: KeyReader, id: string, place: string, show: typeof print): Promise<boolean> {
  for (;;) {
    const card = await api.mining.card({ id });
    show(
      [...cardLines(card), '', `${place}: (a)pprove, (e)dit the instruction, (r)eject, (s)kip or (q)uit?`].join('\n'),
    );
    const key = (await keys.readKey('aersq')) ?? 'q';
    try {
      if (key === 'e') await editInstruction(api, card);
      if (key === 'a' || key === 'r') {
        const { warnings } = await api.mining.decide({ id, decision: DECISIONS[key] });
        for (const warning of warnings) printStderr(`warning: ${warning}`);
        show(`${id} is ${key === 'a' ? 'approved' : 'rejected'}. \`cutpoint mined undo ${id}\` takes that back.\n\n`);
      }
      if (key !== 'e') return key !== 'q';
    } catch (error) {
      if (!isSkippable(error)) throw error;
      printStderr(`error: ${error.message}`);
    }
  }
}

export async function reviewTasks(api: Api, ids: string[], json: boolean): Promise<void> {
  const keys = new KeyReader();
  try {
    for (const [at, id] of ids.entries())
      if (!(await reviewTask(api, keys, id, `Task ${at + 1} of ${ids.length}`, json ? printStderr : print))) return;
  } finally {
    keys.close();
  }
}
