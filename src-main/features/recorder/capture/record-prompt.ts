// One run of the hook: from what the agent sent to a mark with its snapshot.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { badInput, errorMessage } from '../../../lib/errors';
import { isWithin, realPath, requireFolder } from '../../../lib/node/disk';
import { findHookAgent, type HookAgent } from '../agents/agents';
import { logHookError } from '../store/error-log';
import { acquireWriteLock } from '../store/locks';
import { hashPrompt, listMarks, markFolder, newMarkFile, type PromptMark } from '../store/marks';
import { SnapshotStore } from '../store/snapshot-store';
import { ProjectWalk } from './project-walk';

export interface HookInput {
  library: string;
  agent: string;
  /** What the agent wrote to standard input, parsed. */
  input: unknown;
  env: NodeJS.ProcessEnv;
  /** When the hook started, in whole epoch milliseconds. */
  start: number;
  now?: () => number;
}

function requireString(input: Record<string, unknown>, key: string): string {
  const value = input[key];
  if (typeof value === 'string' && (value !== '' || key === 'prompt')) return value;
  throw badInput(`The agent's input to the hook has no ${key}.`);
}

/** A session's project is the folder that it began in, also after the agent has moved into one below. */
function resolveProjectRoot(
  store: SnapshotStore,
  agent: HookAgent,
  session: string,
  cwd: string,
  env: NodeJS.ProcessEnv,
): string {
  const given = (agent.rootVariable && env[agent.rootVariable]) || cwd;
  if (!path.isAbsolute(given)) throw badInput(`The agent's folder ${given} is not a full path.`);
  const first = listMarks(markFolder(store, agent.id, session))[0]?.read()?.root;
  return first !== undefined && isWithin(first, given) && !containsHome(first) ? first : path.resolve(given);
}

const containsHome = (folder: string): boolean => isWithin(realPath(folder), realPath(os.homedir()));

function checkRoot(store: SnapshotStore, root: string): void {
  const real = requireFolder(root, 'The project folder');
  if (containsHome(real)) throw badInput('A home folder is never recorded. Start the agent in a project folder.');
  if (isWithin(fs.realpathSync(store.library), real)) {
    throw badInput('The project lies inside the library, which is never recorded.');
  }
}

/** Errors go to the error log. It throws only if that cannot be written. */
export function recordPrompt({ library, agent: id, input: given, env, start, now }: HookInput): void {
  const store = new SnapshotStore(library);
  let root: string | undefined;
  try {
    const agent = findHookAgent(id);
    if (!agent) throw badInput(`No agent is called “${id}”. Run cutpoint record install again.`);
    if (typeof given !== 'object' || given === null) {
      throw badInput("The agent's input to the hook is not a JSON object, or did not arrive whole.");
    }
    const input = given as Record<string, unknown>;
    // A sub-agent's prompt is not a request, though it has the session's id.
    if (input.agent_id || (input.hook_event_name ?? agent.event) !== agent.event) return;
    const session = requireString(input, 'session_id');
    const prompt = hashPrompt(requireString(input, 'prompt'));
    root = resolveProjectRoot(store, agent, session, requireString(input, 'cwd'), env);

    const mark: PromptMark = { version: 1, agent: agent.id, session, prompt, root, start };
    const file = newMarkFile(store, mark);
    store.writeAtomic(file, JSON.stringify(mark));
    checkRoot(store, root);
    const lock = acquireWriteLock(store);
    try {
      const snapshot = new ProjectWalk(store, root, start, now).snapshot();
      store.writeAtomic(file, JSON.stringify({ ...mark, snapshot }));
    } finally {
      lock.release();
    }
  } catch (error) {
    logHookError(store, { time: start, agent: id, root, message: errorMessage(error) });
  }
}
