// Agents' identities, tokens and authorizations, as the administrator manages them.
import { ROLES, type Stored } from '../model/ledger';
import { LedgerError } from '../model/ledger/errors';
import type { AdminInput } from '../model/ledger/inputs';
import { authorizationOf } from './dispatch';
import { takeBack } from './queue';
import type { Records, Writes } from './records';
import { openProject, requireFreeName } from './settings';
import { keepToken, newAgentToken } from './tokens';

const DAY_MS = 86_400_000;

/** The only time that the token is shown. */
export interface Issued {
  agent: Stored<'agent'>;
  token: string;
}

function getActiveAgent(records: Records, given: string): Stored<'agent'> {
  const agent = records.get('agent', given);
  if (agent.state === 'revoked') throw new LedgerError('closed', `The agent ${agent.name} is revoked.`);
  return agent;
}

/** A replaced token may have been stolen, so the leases that were taken with it end too. */
function replaceToken(writes: Writes, given: string, token: string | null, days?: number): Stored<'agent'> {
  const { id } = getActiveAgent(writes, given);
  const tokenExpires = days === undefined ? null : new Date(Date.parse(writes.now) + days * DAY_MS).toISOString();
  const agent = writes.update('agent', id, { tokenIssued: token && writes.now, tokenExpires });
  keepToken(writes, id, token);
  takeBack(writes, { 'agent = ?': id }, 'The agent’s token was replaced or withdrawn.');
  return agent;
}

export function issueToken(writes: Writes, { agent, days }: AdminInput<'issueToken'>): Issued {
  const token = newAgentToken();
  return { agent: replaceToken(writes, agent, token, days), token };
}

export const withdrawToken = (writes: Writes, { agent }: AdminInput<'withdrawToken'>): Stored<'agent'> =>
  replaceToken(writes, agent, null);

export function addAgent(writes: Writes, { name, days, project, roles }: AdminInput<'addAgent'>): Issued {
  requireFreeName(writes, 'agent', name);
  if (!project !== !roles) throw new LedgerError('bad-input', 'Give both a `project` and `roles`, or neither.');
  const { id } = writes.create('agent', { name, state: 'active', tokenIssued: null, tokenExpires: null });
  if (project && roles) authorize(writes, { agent: id, project, roles });
  return issueToken(writes, { agent: id, days });
}

export function authorize(writes: Writes, input: AdminInput<'authorize'>): Stored<'authorization'> {
  const agent = getActiveAgent(writes, input.agent).id;
  const project = openProject(writes, input.project).id;
  const roles = ROLES.filter((role) => input.roles.includes(role));
  const old = authorizationOf(writes, agent, project);
  if (!old) return writes.create('authorization', { project, agent, roles, state: 'active' });
  const authorization = writes.update('authorization', old.id, { roles });
  for (const lost of old.roles.filter((role) => !roles.includes(role))) {
    takeBack(writes, { 'agent = ?': agent, 'project = ?': project, 'role = ?': lost }, 'The agent lost that role.');
  }
  return authorization;
}

/** A revoked agent's token hash is kept, so that its later requests can be attributed and told why they fail. */
export function revoke(writes: Writes, input: AdminInput<'revoke'>): Stored<'agent'> {
  const agent = getActiveAgent(writes, input.agent);
  const project = input.project === undefined ? undefined : writes.get('project', input.project).id;
  if (project && !authorizationOf(writes, agent.id, project)) {
    throw new LedgerError('not-found', `${agent.name} is not authorized for ${input.project}.`);
  }
  if (!project) writes.update('agent', agent.id, { state: 'revoked' });
  for (const authorization of writes.all('authorization', `agent = ? AND state = 'active'`, agent.id)) {
    if (authorization.project === (project ?? authorization.project))
      writes.update('authorization', authorization.id, { state: 'revoked' });
  }
  takeBack(writes, { 'agent = ?': agent.id, 'project = ?': project }, 'The agent was revoked.');
  return writes.get('agent', agent.id);
}
