// Tokens of agents and leases. Only their hashes are stored, and outside the public record.
import { createHash, createHmac, randomBytes } from 'node:crypto';
import { LedgerError } from './shared/errors';
import type { LedgerRecord } from './shared/records';
import type { LedgerReader } from './store';

export const hashBase64Url = (text: string): string => createHash('sha256').update(text).digest('base64url');

export const newAgentToken = (): string => `cpa_${randomBytes(32).toString('base64url')}`;

/** An HMAC of the agent's token, so a retried request gets the same lease token although it is never stored. */
export const deriveLeaseToken = (agentToken: string, pkg: string): string =>
  `cpl_${createHmac('sha256', agentToken).update(pkg).digest('base64url')}`;

/** Masks tokens in text that an agent sends. Different tokens get different masks, so distinct texts stay distinct. */
export const maskLedgerTokens = (text: string): string =>
  text.replace(/cp[al]_[\w-]{43}/g, (token) => `masked-token-${hashBase64Url(hashBase64Url(token)).slice(0, 8)}`);

/** `owner` is an agent or a package. Its earlier token stops working. */
export function saveTokenHash(records: LedgerReader, owner: string, token: string | null): void {
  if (token === null) records.sql('DELETE FROM ledger_token_hashes WHERE owner = ?').run(owner);
  else records.sql('INSERT OR REPLACE INTO ledger_token_hashes VALUES (?, ?)').run(owner, hashBase64Url(token));
}

export function findTokenOwner(records: LedgerReader, token: string): string | undefined {
  return records.sql<string>('SELECT owner FROM ledger_token_hashes WHERE hash = ?').pluck().get(hashBase64Url(token));
}

/** Why the agent can make no request, if it cannot. */
export function findLockout(
  { state, tokenIssued, tokenExpires }: LedgerRecord<'agent'>,
  now: string,
): LedgerError | undefined {
  if (state === 'revoked') return new LedgerError('agent-revoked');
  if (tokenIssued === null) return new LedgerError('bad-token', 'The agent has no token.');
  return tokenExpires !== null && now >= tokenExpires ? new LedgerError('token-expired') : undefined;
}
