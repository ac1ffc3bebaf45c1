import { onTestFinished } from 'vitest';
import { handleAgentRequest } from '../../src-main/features/ledger/agent-api/endpoint';
import { startServer } from '../../src-main/hosts/browser/server';
import { newApi } from '../support/api.js';

export const ALL_ROLES = ['proposer', 'experimenter', 'reviewer', 'integrator'];
export const OBJECTIVE = { name: 'Faster', metric: 'Time', unit: 's', direction: 'lower' };

/** An agent's calls in this process. `input` is the body's text, or a value to send as JSON. */
export const callsOf =
  (engine, token) =>
  (operation, input = {}) => {
    const bytes = Buffer.from(typeof input === 'string' ? input : JSON.stringify(input));
    return handleAgentRequest(engine, {
      token,
      operation,
      body: async (limit) => (bytes.length > limit ? undefined : bytes),
    });
  };

/** The fields that every later call on a leased package needs. */
export const heldBy = ({ work }) => ({ package: work.package.id, leaseToken: work.leaseToken });

/** A project with a context and one objective. `agent` adds an agent to it. */
export async function newProject({ library, ...settings } = {}) {
  const { api, engine } = await newApi(library);
  const admin = api.ledger;
  const { id: project } = await admin.addProject({ name: 'speed', context: 'Make it faster.', ...settings });
  const { id: objective } = await admin.addObjective({ project, ...OBJECTIVE });
  async function agent(name, roles = ALL_ROLES, more = {}) {
    const { agent: made, token } = await admin.addAgent({ name, project, roles, ...more });
    const call = callsOf(engine, token);
    const lease = async (role) => heldBy(await call('lease', { project, role }));
    const complete = async (role, operation, input) => call(operation, { ...(await lease(role)), ...input });
    return { id: made.id, token, call, lease, complete };
  }
  const total = (table) => engine.library.db.prepare(`SELECT count(*) FROM ledger_${table}`).pluck().get();
  return { api, admin, engine, project, objective, agent, total };
}

/** The real server, in this process. `token` is the administrator's. */
export async function serving(engine) {
  const { url, close } = await startServer({ engine });
  onTestFinished(close);
  const { origin, searchParams } = new URL(url);
  return { origin, url, token: searchParams.get('token'), close };
}

/** Over HTTP. It never rejects for a status. */
export async function post(origin, token, operation, body = {}) {
  const response = await fetch(`${origin}/api/ledger/${operation}`, {
    method: 'POST',
    headers: token ? { authorization: `Bearer ${token}` } : {},
    body: typeof body === 'string' ? body : JSON.stringify(body),
  });
  return { status: response.status, body: await response.json() };
}
