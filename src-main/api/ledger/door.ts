// The one way in for an agent's request, over HTTP or in this process.
import { type AnyProcedure, createProcedureClient } from '@orpc/server';
import { authenticate, refuse } from '../../ledger/journal';
import { withoutTokens } from '../../ledger/tokens';
import { LedgerError } from '../../model/ledger/errors';
import { BODY_BYTES } from '../../model/ledger/inputs';
import { byteSize } from '../../model/words';
import { decodeText } from '../../platform/text';
import type { Engine } from '../engine';
import { agentRouter } from './agent';
import { aboutOf } from './operations';
import { refusalOf } from './refusals';

/** Agents may write hundreds of times a second, and a page need not be told of each. */
const ANNOUNCE_EVERY_MS = 250;

export interface AgentRequest {
  token: string | undefined;
  operation: string;
  /** Called only for a valid token. Gives undefined for a body over `limit` bytes. */
  body(limit: number): Promise<Buffer | undefined>;
}

const announcing = new WeakSet<Engine>();

function announce(engine: Engine): void {
  if (announcing.has(engine)) return;
  announcing.add(engine);
  setTimeout(() => announcing.delete(engine) && engine.publish({ changed: 'ledger' }), ANNOUNCE_EVERY_MS).unref();
}

/** An agent’s log or notes may quote its tokens, and the record is for ever. */
function parse(bytes: Buffer): unknown {
  const text = decodeText(bytes).trim() || '{}';
  try {
    return JSON.parse(text, (key, value: unknown) =>
      typeof value === 'string' && key !== 'leaseToken' ? withoutTokens(value) : value,
    );
  } catch {
    // Python writes these into its JSON.
    if (/"(candidate|baseline)"\s*:\s*-?(NaN|Infinity)/.test(text)) throw new LedgerError('non-finite');
    throw new LedgerError('bad-input', 'The body is not JSON.');
  }
}

/** Every refusal is a `LedgerError`, and has left its audit event. */
export async function answerAgent(engine: Engine, request: AgentRequest): Promise<unknown> {
  const { library } = engine;
  const { operation } = request;
  try {
    const caller = authenticate(library, request.token, { operation });
    const procedure = Object.hasOwn(agentRouter, operation)
      ? (agentRouter as Record<string, AnyProcedure>)[operation]
      : undefined;
    let input: unknown;
    const refused = (refusal: LedgerError): LedgerError =>
      refuse(library, caller.agent.id, { operation, input }, refusal);
    if (!procedure) throw refused(new LedgerError('unknown-operation'));

    const limit = aboutOf(procedure).bodyBytes ?? BODY_BYTES;
    const bytes = await request.body(limit);
    if (!bytes) throw refused(new LedgerError('too-large', `The body is over the limit of ${byteSize(limit)}.`));
    try {
      input = parse(bytes);
    } catch (error) {
      throw refused(error as LedgerError);
    }
    try {
      return await createProcedureClient(procedure, { context: { engine, caller }, path: [operation] })(input);
    } catch (error) {
      const refusal = refusalOf(error, input);
      throw refusal ? refused(refusal) : error;
    }
  } finally {
    announce(engine);
  }
}
