// An agent's calls, to a server or to a library on this machine.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { InferRouterOutputs } from '@orpc/server';
import { CutpointError } from '../../model/errors';
import { LedgerError, type RefusalCode, REFUSALS } from '../../model/ledger/errors';
import { libraryExists } from '../../platform/library/library';
import { Engine } from '../engine';
import { type AgentOperation, agentRouter } from './agent';
import { answerAgent } from './door';
import { aboutOf } from './operations';
import type { Profile } from './profiles';

/** Long enough for a server or a tunnel to be restarted. */
const RETRY_AFTER_MS = [100, 400, 1000, 2500];
const PATIENCE_MS = 120_000;

export type Replies = InferRouterOutputs<typeof agentRouter>;
export type AgentClient = <Name extends AgentOperation>(operation: Name, input: object) => Promise<Replies[Name]>;

/** JSON would turn such a number into null, and the refusal should name it. */
const keepNonFinite = (_: string, value: unknown): unknown =>
  typeof value === 'number' && !Number.isFinite(value) ? `${value}` : value;

async function post(url: string, token: string, body: string, signal: AbortSignal): Promise<unknown> {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  for (const wait of [...RETRY_AFTER_MS, 0]) {
    const answer = await fetch(url, {
      method: 'POST',
      headers,
      body,
      redirect: 'error',
      signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]),
    })
      .then(async (response) => ({ status: response.status, text: await response.text() }))
      .catch(() => signal.throwIfAborted());
    if (answer) return replyOf(url, answer);
    await sleep(wait, undefined, { signal });
  }
  throw new CutpointError(
    'unreachable',
    `${new URL(url).origin} does not answer. Check that \`cutpoint serve\` and any SSH tunnel still run.`,
  );
}

function replyOf(url: string, { status, text }: { status: number; text: string }): unknown {
  let reply: { code?: string; message?: string } | undefined;
  try {
    reply = JSON.parse(text) as typeof reply;
  } catch {
    // It is told below.
  }
  if (status === 200 && reply) return reply;
  if (reply?.code && Object.hasOwn(REFUSALS, reply.code))
    throw new LedgerError(reply.code as RefusalCode, reply.message);
  throw new CutpointError(
    'unreachable',
    `${new URL(url).origin} answered ${status}: ${reply?.message ?? 'it is not a Cutpoint ledger.'}`,
  );
}

/** A request that gets no answer is repeated under its id, and so is done once. */
export function agentClient(own: Engine, { token, url, library }: Profile, signal: AbortSignal): AgentClient {
  const engine = library === undefined || library === own.folder ? own : new Engine({ library });
  const call = async (operation: AgentOperation, input: object): Promise<unknown> => {
    const given = input as { requestId?: string };
    const whole = aboutOf(agentRouter[operation]).reads
      ? input
      : { ...input, requestId: given.requestId ?? randomUUID() };
    const body = JSON.stringify(whole, keepNonFinite);
    if (url) return post(`${url}/api/ledger/${operation}`, token, body, signal);
    if (!libraryExists(engine.folder))
      throw new CutpointError('not-found', `There is no library in ${engine.folder}. Check the profile.`);
    const bytes = Buffer.from(body);
    return answerAgent(engine, {
      token,
      operation,
      body: (limit) => Promise.resolve(bytes.length > limit ? undefined : bytes),
    });
  };
  return call as AgentClient;
}
