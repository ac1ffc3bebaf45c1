// Who gets in where. The routes are read from the routers, so a new one is covered as soon as it exists.
import { isProcedure } from '@orpc/server';
import { expect, it } from 'vitest';
import { router } from '../../src-main/app';
import { agentRouter } from '../../src-main/features/ledger/agent-api/router';
import { stateOf } from '../support/api.js';
import { heldBy, newProject, post, serving } from './support.js';

const routesOf = (node, path = '') =>
  isProcedure(node) ? [path] : Object.entries(node).flatMap(([name, child]) => routesOf(child, `${path}/${name}`));

const ROUTES = routesOf(router);
const OPERATIONS = Object.keys(agentRouter);

async function statusOf(url, token, method = 'POST') {
  const response = await fetch(url, { method, headers: token ? { authorization: `Bearer ${token}` } : {} });
  await response.body?.cancel();
  return response.status;
}

/** Those that do not get that status. */
async function otherThan(status, paths, ask) {
  const others = [];
  for (const path of paths) if ((await ask(path)) !== status) others.push(path);
  return others;
}

it('refuses an agent’s token on every route outside the ledger, and on the administrator’s within it', async () => {
  const { engine, agent, total } = await newProject();
  const { origin, token: own } = await serving(engine);
  const { token, lease } = await agent('lab');
  const { leaseToken } = await lease('proposer');
  expect(ROUTES).toEqual(expect.arrayContaining(['/sessions/list', '/ledger/addAgent', '/ledger/agents', '/events']));
  expect(await statusOf(`${origin}/rpc/sessions/list`, own)).toBe(200);
  expect(await statusOf(`${origin}/rpc/ledger/agents`, own)).toBe(200);

  const before = stateOf(engine.folder);
  const pages = ['/', '/index.html', ...ROUTES.map((route) => `/rpc${route}`)];
  expect(await otherThan(401, pages, (path) => statusOf(origin + path, token))).toEqual([]);
  expect(await otherThan(401, pages, (path) => statusOf(`${origin}${path}?token=${token}`, '', 'GET'))).toEqual([]);
  expect(await statusOf(`${origin}/rpc/sessions/list`, leaseToken)).toBe(401);
  expect(stateOf(engine.folder)).toEqual(before);

  // Under /api the token is known, and all that is there is its own operations.
  const changes = total('changes');
  const others = ROUTES.filter((route) => !OPERATIONS.includes(route.replace('/ledger/', '')));
  expect(await otherThan(404, others, (route) => statusOf(`${origin}/api${route}`, token))).toEqual([]);
  expect(total('changes')).toBe(changes);
});

it('answers 401 without a token everywhere but at the description, and lets the administrator’s lease nothing', async () => {
  const { engine } = await newProject();
  const { origin, token } = await serving(engine);
  const operations = OPERATIONS.map((name) => `/api/ledger/${name}`);
  const paths = ['/', '/nothing', '/api', '/api/', '/api/ledger/nothing', '/api/openapi.json/', ...operations];
  for (const method of ['GET', 'POST'])
    expect(await otherThan(401, paths, (path) => statusOf(origin + path, '', method))).toEqual([]);
  expect(await otherThan(401, ROUTES, (route) => statusOf(`${origin}/rpc${route}`))).toEqual([]);
  expect(await otherThan(401, operations, (path) => statusOf(origin + path, token))).toEqual([]);

  const document = await (await fetch(`${origin}/api/openapi.json`)).json();
  expect(Object.keys(document.paths).sort()).toEqual(operations.sort());
  const { requestBody, responses } = document.paths['/api/ledger/submit'].post;
  expect(requestBody.content['application/json'].schema.required).toEqual(['package', 'leaseToken', 'summary']);
  expect(responses[409].description).toContain('already-submitted');
  const named = [...JSON.stringify(document).matchAll(/"\$ref":"#\/components\/schemas\/(\w+)"/g)];
  expect(new Set(named.map(([, name]) => name))).toEqual(new Set(Object.keys(document.components.schemas)));
});

it('shows an agent nothing of a project that it is not authorized for', async () => {
  const { admin, engine, agent, project } = await newProject({ hypothesisGate: 'off' });
  const insider = await agent('insider');
  const { id: idea, package: pkg, objective } = await insider.complete('proposer', 'propose', { title: 'Secret' });
  await admin.addProject({ name: 'other' });
  const { token } = await admin.addAgent({ name: 'outsider', project: 'other', roles: ['proposer'] });
  const { origin } = await serving(engine);
  const alike = async (operation, real, absent) => {
    const one = await post(origin, token, operation, real);
    const other = await post(origin, token, operation, absent);
    const plain = (reply) => JSON.stringify(reply).replace(/\b([a-z]+)-\d+/g, '$1');
    expect([one.status >= 400, plain(one)]).toEqual([true, plain(other)]);
  };
  await alike('lease', { project, role: 'proposer' }, { project: 'prj-9', role: 'proposer' });
  await alike('contributions', { project }, { project: 'prj-9' });
  await alike('contributions', { project: 'other', objective }, { project: 'other', objective: 'obj-9' });
  await alike('progress', { objective }, { objective: 'obj-9' });
  await alike('thread', { id: idea }, { id: 'hyp-9' });
  await alike('package', { package: pkg }, { package: 'pkg-9' });
  expect((await post(origin, token, 'whoami')).body.projects.map(({ name }) => name)).toEqual(['other']);
});

it('stores no token, even one that an agent puts in the wrong field or quotes', async () => {
  const { engine, agent, project } = await newProject();
  const { token, call } = await agent('lab');
  const held = heldBy(await call('lease', { project, role: 'proposer', requestId: 'first' }));
  const { leaseToken } = held;
  await expect(call('renew', { package: leaseToken, leaseToken: held.package })).rejects.toThrow('There is no package');
  await expect(call('renew', { ...held, [token]: 1 })).rejects.toMatchObject({ code: 'bad-input' });
  await expect(call(token)).rejects.toMatchObject({ code: 'unknown-operation' });
  const idea = { title: 'Idea', rationale: `I ran curl -H "Authorization: Bearer ${token}".` };
  const made = await call('propose', { ...held, ...idea, requestId: `${leaseToken}-propose` });
  expect(made.rationale).toMatch(/Bearer masked-token-[\w-]{8}"/);

  const stored = stateOf(engine.folder).map(([, , , bytes]) => bytes);
  expect([made.rationale, token, leaseToken].map((text) => stored.join().includes(text.slice(-8)))).toEqual([
    ...[true, false, false],
  ]);
});
