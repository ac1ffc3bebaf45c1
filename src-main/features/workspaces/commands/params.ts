// The arguments and options that name a session, a cut in it, and the repairs to its workspace.
import { existsSync } from 'node:fs';
import { InvalidArgumentError } from 'commander';
import { SANDBOX_PARAMS } from '../../../cli/common';
import { argument, combine, nonEmpty, option, repeatable, wholeNumber } from '../../../cli/params';
import { badInput } from '../../../lib/errors';

export const NATIVE_ID = option('--session <id>', "the agent's id for the session, where a database holds several");
export const PROJECT_DIR = option('--project <dir>', 'the project folder as it is today (default: the recorded one)');
export const SESSION_PARAMS = { session: argument('<session>', "a library id, or a log's path"), nativeId: NATIVE_ID };
export const REPLAY_PARAMS = { ...SESSION_PARAMS, project: PROJECT_DIR };
export const CUT_PARAMS = {
  ...REPLAY_PARAMS,
  at: option('--at <n>', 'cut just before request n', wholeNumber).required(),
};
export const BASE_COMMIT = option(
  '--base <commit>',
  'the commit that was checked out (default: the one that replay finds)',
);
export const WHOLE_TEXT = option('--whole', 'print a huge text all the same');

/** A path as the workspace lists it. */
export const workspacePath = (path: string): string => nonEmpty(path.replace(/^(\.\/)+/, ''));

function parseSupply(text: string): { path: string; file: string } {
  // Result folders are often named like `lr=0.1`, so with several signs the file's existence decides.
  const splits = [...text.matchAll(/(?<=.)=(?=.)/g)].map(({ index }) => ({
    path: text.slice(0, index),
    file: text.slice(index + 1),
  }));
  const split = splits.find(({ file }) => existsSync(file)) ?? splits[0];
  if (split) return split;
  throw new InvalidArgumentError('It must be PATH=FILE: a path in the workspace, and the file to put there.');
}

export const REPAIR_PARAMS = {
  base: BASE_COMMIT,
  decide: combine({
    supply: repeatable(
      '--supply <path=file>',
      "use this file's bytes for that path of the workspace (repeatable)",
      parseSupply,
    ),
    drop: repeatable('--drop <path>', 'leave this file out (repeatable)'),
  }).map(({ supply = [], drop = [] }) => {
    const decisions = [
      ...drop.map((path) => ({ path: workspacePath(path), choose: { choice: 'drop' } as const })),
      ...supply.map(({ path, file }) => ({ path: workspacePath(path), choose: { choice: 'file', file } as const })),
    ];
    const twice = decisions.find(({ path }, index) => decisions.findIndex((other) => other.path === path) < index);
    if (twice) throw badInput(`${twice.path} is supplied or dropped more than once.`);
    return decisions;
  }),
  rerun: option('--rerun', 'run the logged commands whose effects replay cannot read, in the sandbox'),
  ...SANDBOX_PARAMS,
};
