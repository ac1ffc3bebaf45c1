// Makes an agent's calls: over HTTP to a server, or directly to a library on this machine.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { InferRouterOutputs } from '@orpc/server';
import { CutpointError, notFound } from '../../../lib/errors';
import { libraryExists } from '../../../platform/library/library';
import { Engine } from '../../../rpc/engine';
import { handleAgentRequest } from '../agent-api/endpoint';
import { getOperationMeta } from '../agent-api/operations';
import { type AgentOperation, agentRouter } from '../agent-api/router';
import { LedgerError, type RefusalCode, REFUSALS } from '../shared/errors';
import type { Profile } from './profiles';

/** Long enough for a server or a tunnel to be restarted. */
const RETRY_AFTER_MS = [100, 400, 1000, 2500];
const REQUEST_TIMEOUT_MS = 120_000;

export type AgentReplies = InferRouterOutputs<typeof agentRouter>;
export type AgentClient = <Name extends AgentOperation>(operation: Name, input: object) => Promise<AgentReplies[Name]>;

/** JSON would turn NaN and Infinity into null. As text, the ledger can name them in its refusal. */
const keepNonFinite = (_: string, value: unknown): unknown =>
  typeof value === 'number' && !Number.isFinite(value) ? `${value}` : value;

async function postWithRetry(url: string, token: string, body: string, signal: AbortSignal): Promise<unknown> {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  for (const wait of [...RETRY_AFTER_MS, 0]) {
    const answer = await fetch(url, {
      method: 'POST',
      headers,
      body,
      redirect: 'error',
      signal: AbortSignal.any([signal, AbortSignal.timeout(REQUEST_TIMEOUT_MS)]),
    })
      .then(async (response) => ({ status: response.status, text: await response.text() }))
      .catch(() => signal.throwIfAborted());
    if (answer) return parseReply(url, answer);
    await sleep(wait, undefined, { signal });
  }
  throw new CutpointError(
    'unreachable',
    `${new URL(url).origin} does not answer. Check that \`cutpoint serve\` and any SSH tunnel still run.`,
  );
}

function parseReply(url: string, { status, text }: { status: number; text: string }): unknown {
  let reply: { code?: string; message?: string } | undefined;
  try {
    reply = JSON.parse(text) as typeof reply;
  } catch {
    // Reported below, as a server that is not a ledger.
  }
  if (status === 200 && reply) return reply;
  if (reply?.code && Object.hasOwn(REFUSALS, reply.code))
    throw new LedgerError(reply.code as RefusalCode, reply.message);
  throw new CutpointError(
    'unreachable',
    `${new URL(url).origin} answered ${status}: ${reply?.message ?? 'it is not a Cutpoint ledger.'}`,
  );
}

/** Calls a library directly. One other than `own`'s is closed again, since the caller may be a long-lived process. */
async function callLibrary(
  own: Engine,
  { token, library }: Profile,
  operation: string,
  body: Buffer,
): Promise<unknown> {
  const engine = library === undefined || library === own.folder ? own : new Engine(own.setup, library);
  if (!libraryExists(engine.folder)) throw notFound(`There is no library in ${engine.folder}. Check the profile.`);
  try {
    const readBody = (limit: number): Promise<Buffer | undefined> =>
      Promise.resolve(body.length > limit ? undefined : body);
    return await handleAgentRequest(engine, { token, operation, body: readBody });
  } finally {
    if (engine !== own) await engine.close();
  }
}

/** Every write gets a request id, which makes it idempotent and so safe to retry. */
export function createAgentClient(engine: Engine, profile: Profile, signal: AbortSignal): AgentClient {
  const call = (operation: AgentOperation, input: { requestId?: string }): Promise<unknown> => {
    const { reads } = getOperationMeta(agentRouter[operation]);
    const body = JSON.stringify(
      reads ? input : { ...input, requestId: input.requestId ?? randomUUID() },
      keepNonFinite,
    );
    if (profile.url) return postWithRetry(`${profile.url}/api/ledger/${operation}`, profile.token, body, signal);
    return callLibrary(engine, profile, operation, Buffer.from(body));
  };
  return call as AgentClient;
}
