// The single entry point for an agent's request, over HTTP or in this process: authenticates, parses and dispatches it.
import { type AnyProcedure, createProcedureClient } from '@orpc/server';
import { decodeText } from '../../../lib/node/text';
import { formatBytes } from '../../../lib/words';
import type { Engine } from '../../../rpc/engine';
import { LedgerError } from '../shared/errors';
import { MAX_LEDGER_BODY_BYTES } from '../shared/inputs';
import { maskLedgerTokens } from '../tokens';
import { authenticateAgent, recordRefusal } from '../transactions';
import { getOperationMeta } from './operations';
import { agentRouter } from './router';
import { toInputRefusal } from './validation-errors';

/** Change events are throttled, since agents may write hundreds of times a second. */
const PUBLISH_EVERY_MS = 250;

export interface AgentRequest {
  token: string | undefined;
  operation: string;
  /** Called only for a valid token. Gives undefined for a body over `limit` bytes. */
  body(limit: number): Promise<Buffer | undefined>;
}

const publishPending = new WeakSet<Engine>();

function publishChange(engine: Engine): void {
  if (publishPending.has(engine)) return;
  publishPending.add(engine);
  setTimeout(() => publishPending.delete(engine) && engine.publish({ changed: 'ledger' }), PUBLISH_EVERY_MS).unref();
}

/** Masks tokens: an agent's log or notes may quote them, and the ledger's record is permanent. */
function parseBody(bytes: Buffer): unknown {
  const text = decodeText(bytes).trim() || '{}';
  try {
    return JSON.parse(text, (key, value: unknown) =>
      typeof value === 'string' && key !== 'leaseToken' ? maskLedgerTokens(value) : value,
    );
  } catch {
    // Python writes these into its JSON.
    if (/"(candidate|baseline)"\s*:\s*-?(NaN|Infinity)/.test(text)) throw new LedgerError('non-finite');
    throw new LedgerError('bad-input', 'The body is not JSON.');
  }
}

/** Throws a `LedgerError` for every refusal, after writing its audit event. */
export async function handleAgentRequest(engine: Engine, request: AgentRequest): Promise<unknown> {
  const { library } = engine;
  const { operation } = request;
  try {
    const caller = authenticateAgent(library, request.token, { operation });
    const procedure = Object.hasOwn(agentRouter, operation)
      ? (agentRouter as Record<string, AnyProcedure>)[operation]
      : undefined;
    let input: unknown;
    const audit = (refusal: LedgerError): LedgerError =>
      recordRefusal(library, caller.agent.id, { operation, input }, refusal);
    if (!procedure) throw audit(new LedgerError('unknown-operation'));

    const limit = getOperationMeta(procedure).bodyBytes ?? MAX_LEDGER_BODY_BYTES;
    const bytes = await request.body(limit);
    if (!bytes) throw audit(new LedgerError('too-large', `The body is over the limit of ${formatBytes(limit)}.`));
    try {
      input = parseBody(bytes);
    } catch (error) {
      throw audit(error as LedgerError);
    }
    try {
      return await createProcedureClient(procedure, { context: { engine, caller }, path: [operation] })(input);
    } catch (error) {
      const refusal = toInputRefusal(error, input);
      throw refusal ? audit(refusal) : error;
    }
  } finally {
    publishChange(engine);
  }
}
