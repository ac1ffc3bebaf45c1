// Agents' identities, tokens and authorizations, as the administrator manages them.
import { requireUnchanged } from '../../lib/precondition';
import { DAY_MS } from '../../lib/time';
import { findAuthorization } from './dispatch';
import { revokeLeases } from './queue';
import { getUnarchivedProject, requireFreeLedgerName } from './settings';
import { LedgerError } from './shared/errors';
import type { LedgerAdminInput } from './shared/inputs';
import { LEDGER_ROLES, type LedgerRecord } from './shared/records';
import type { LedgerReader, LedgerWriter } from './store';
import { newAgentToken, saveTokenHash } from './tokens';

/** The only time that the token is shown. */
export interface IssuedToken {
  agent: LedgerRecord<'agent'>;
  token: string;
}

function getActiveAgent(records: LedgerReader, given: string): LedgerRecord<'agent'> {
  const agent = records.get('agent', given);
  if (agent.state === 'revoked') throw new LedgerError('closed', `The agent ${agent.name} is revoked.`);
  return agent;
}

/** A replaced token may have been stolen, so the leases that were taken with it end too. */
function replaceToken(writes: LedgerWriter, given: string, token: string | null, days?: number): LedgerRecord<'agent'> {
  const { id } = getActiveAgent(writes, given);
  const tokenExpires = days === undefined ? null : new Date(Date.parse(writes.now) + days * DAY_MS).toISOString();
  const agent = writes.update('agent', id, { tokenIssued: token && writes.now, tokenExpires });
  saveTokenHash(writes, id, token);
  revokeLeases(writes, { 'agent = ?': id }, 'The agent’s token was replaced or withdrawn.');
  return agent;
}

export function issueToken(writes: LedgerWriter, { agent, days }: LedgerAdminInput<'issueToken'>): IssuedToken {
  const token = newAgentToken();
  return { agent: replaceToken(writes, agent, token, days), token };
}

export const withdrawToken = (
  writes: LedgerWriter,
  { agent }: LedgerAdminInput<'withdrawToken'>,
): LedgerRecord<'agent'> => replaceToken(writes, agent, null);

export function addAgent(
  writes: LedgerWriter,
  { name, days, project, roles }: LedgerAdminInput<'addAgent'>,
): IssuedToken {
  requireFreeLedgerName(writes, 'agent', name);
  if (!project !== !roles) throw new LedgerError('bad-input', 'Give both a `project` and `roles`, or neither.');
  const { id } = writes.create('agent', { name, state: 'active', tokenIssued: null, tokenExpires: null });
  if (project && roles) authorizeAgent(writes, { agent: id, project, roles });
  return issueToken(writes, { agent: id, days });
}

export function authorizeAgent(
  writes: LedgerWriter,
  input: LedgerAdminInput<'authorize'>,
): LedgerRecord<'authorization'> {
  const agent = getActiveAgent(writes, input.agent).id;
  const project = getUnarchivedProject(writes, input.project).id;
  const roles = LEDGER_ROLES.filter((role) => input.roles.includes(role));
  const old = findAuthorization(writes, agent, project);
  requireUnchanged(input.base, old, ['roles']);
  if (!old) return writes.create('authorization', { project, agent, roles, state: 'active' });
  const authorization = writes.update('authorization', old.id, { roles });
  for (const lost of old.roles.filter((role) => !roles.includes(role))) {
    revokeLeases(writes, { 'agent = ?': agent, 'project = ?': project, 'role = ?': lost }, 'The agent lost that role.');
  }
  return authorization;
}

/** A revoked agent's token hash is kept, so that its later requests can be attributed and told why they fail. */
export function revokeAgent(writes: LedgerWriter, input: LedgerAdminInput<'revoke'>): LedgerRecord<'agent'> {
  const agent = getActiveAgent(writes, input.agent);
  const project = input.project === undefined ? undefined : writes.get('project', input.project).id;
  if (project && !findAuthorization(writes, agent.id, project)) {
    throw new LedgerError('not-found', `${agent.name} is not authorized for ${input.project}.`);
  }
  if (!project) writes.update('agent', agent.id, { state: 'revoked' });
  for (const authorization of writes.all('authorization', `agent = ? AND state = 'active'`, agent.id)) {
    if (authorization.project === (project ?? authorization.project))
      writes.update('authorization', authorization.id, { state: 'revoked' });
  }
  revokeLeases(writes, { 'agent = ?': agent.id, 'project = ?': project }, 'The agent was revoked.');
  return writes.get('agent', agent.id);
}
