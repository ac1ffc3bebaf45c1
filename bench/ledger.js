// Fifty agents take ideas from proposal to outcome through `cutpoint serve`, until the ledger holds 100,000 events.
// The administrator's views are then timed on what they left, through the same server.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import readline from 'node:readline';
import { json } from 'node:stream/consumers';
import { createORPCClient } from '@orpc/client';
import { RPCLink } from '@orpc/client/fetch';
import { CLI, inScratch, inTurns } from './measure.js';
import { absolute, atLeast } from './rows.js';

const AGENTS = 50;
const EVENTS = 100_000;
const ROLES = ['proposer', 'reviewer', 'experimenter', 'reviewer', 'integrator'];
const PROSE = 'A sentence of about the length that an agent would write. ';

function post(port, token, operation, input) {
  const path = `/api/ledger/${operation}`;
  const options = { host: '127.0.0.1', port, method: 'POST', path, headers: { authorization: `Bearer ${token}` } };
  return new Promise((resolve, reject) => {
    const read = async (response) => {
      const reply = await json(response);
      if (response.statusCode !== 200) throw new Error(`${operation}: ${JSON.stringify(reply)}`);
      return reply;
    };
    http
      .request(options, (response) => resolve(read(response)))
      .on('error', reject)
      .end(JSON.stringify({ ...input, requestId: randomUUID() }));
  });
}

const ANSWERS = {
  propose: (_, n) => ({ title: `Idea ${n}`, rationale: PROSE.repeat(4) }),
  review: ([{ subject }], n) => ({ subject, decision: n % 7 ? 'approve' : 'reject', reason: PROSE }),
  submit: (_, n) => ({ summary: PROSE.repeat(4), trials: [0, 1, 2].map((seed) => ({ candidate: (n % 97) + seed })) }),
  integrate: (tasks, n) => ({ results: tasks.map(({ subject }) => subject), reference: `pull/${n}` }),
};

/** Returns when each write was answered. A reply of "no work" is cheap, and so is not among them. */
async function work(port, project, tokens) {
  const answered = [];
  let events = 0;
  async function agent(token, first) {
    const call = async (operation, input) => {
      const reply = await post(port, token, operation, input);
      events++;
      if (!reply.noWork) answered.push(performance.now());
      return reply;
    };
    for (let turn = first; events < EVENTS; turn++) {
      const { work: given } = await call('lease', { project, role: ROLES[turn % ROLES.length] });
      if (!given) continue;
      const { completeWith, tasks } = given.snapshot;
      const held = { package: given.package.id, leaseToken: given.leaseToken };
      const n = events;
      if (n % 3 === 0) await call('renew', held);
      if (n % 23 === 0) await call('release', { ...held, reason: PROSE });
      else {
        const { id } = await call(completeWith, { ...held, ...ANSWERS[completeWith](tasks, n) });
        if (completeWith === 'integrate') await call('report', { changeSet: id, outcome: 'adopted', reason: PROSE });
      }
    }
  }
  await Promise.all(tokens.map(agent));
  return answered;
}

/** Each list is also asked for what is rare or absent, since that is when it has to look furthest. */
function viewsOf(project) {
  const idle = { agent: 'idle' };
  const past = { until: '2001-01-01' };
  const lists = {
    queue: [{}, { waiting: 'changes' }, { waiting: 'integration' }, { waiting: 'hold' }],
    packages: [{}, idle, past, { objective: 'obj-1' }, { state: 'expired' }, { before: 100 }],
    contributions: [{}, idle, past, { objective: 'obj-1' }, { outcome: 'expired' }, { role: 'integrator' }],
    integrations: [{}, { outcome: 'withdrawn' }],
    events: [{}, idle, { outcome: 'denied' }, { request: 'none' }, { project: 'quiet' }],
    changes: [{}, { kind: 'baseline' }, { id: 'res-1' }, { request: 'none' }, { project: 'quiet' }],
  };
  return [
    ['projects'],
    ['agents'],
    ['project', { project }],
    ['progress', { objective: 'obj-2', limit: 100 }],
    ['thread', { id: 'cs-1' }],
    ['package', { package: 'pkg-1' }],
    ...[...new Set(ROLES)].map((role) => ['why', { agent: 'agt-1', project, role }]),
    ...Object.entries(lists).flatMap(([name, filters]) => filters.map((filter) => [name, { project, ...filter }])),
  ];
}

async function measure({ origin, port, searchParams }) {
  const headers = { authorization: `Bearer ${searchParams.get('token')}` };
  const admin = createORPCClient(new RPCLink({ url: `${origin}/rpc`, headers })).ledger;
  await admin.addProject({ name: 'quiet' });
  const settings = { name: 'busy', context: PROSE.repeat(30), maxOpenHypotheses: 100 };
  const { id: project } = await admin.addProject(settings);
  for (let n = 0; n <= 10; n++) {
    const { id } = await admin.addObjective({ project, name: `Objective ${n}`, metric: 'Time', direction: 'lower' });
    if (n === 0) await admin.editObjective({ objective: id, state: 'paused' });
  }
  const tokens = [];
  for (let n = 0; n < AGENTS; n++) tokens.push((await admin.addAgent({ name: `a${n}`, project, roles: ROLES })).token);
  await admin.addAgent({ name: 'idle' });

  const answered = await work(port, project, tokens);
  const perSecond = (times) => ((times.length - 1) * 1000) / (times.at(-1) - times[0]);
  const [{ seq }] = (await admin.events({ project, limit: 1 })).rows;
  const { problems } = await admin.verify();
  if (seq < EVENTS || problems.length > 0) throw new Error(`The ledger has ${seq} events. ${problems.join(' ')}`);

  const timed = ([name, input]) => [
    `${name} ${JSON.stringify(input ?? {})}`,
    async () => {
      const start = performance.now();
      await admin[name](input);
      return performance.now() - start;
    },
  ];
  const times = Object.entries(await inTurns(5, Object.fromEntries(viewsOf(project).map(timed))));
  const [[slowest, time]] = times.sort((a, b) => b[1] - a[1]);
  return [
    atLeast('Ledger writes by 50 agents at once', perSecond(answered), 200, 'a second'),
    atLeast('The last 5,000 of them', perSecond(answered.slice(-5000)), 200, 'a second'),
    { ...absolute(`The slowest of ${times.length} ledger views, 100,000 events`, time, 200, 'ms'), basis: slowest },
  ];
}

export function rows() {
  return inScratch(async (_, env) => {
    const server = spawn(process.execPath, [CLI, 'serve', '--json'], { env, stdio: ['ignore', 'pipe', 'inherit'] });
    const ended = once(server, 'close');
    try {
      const [line] = await Promise.race([once(readline.createInterface(server.stdout), 'line'), ended]);
      if (typeof line !== 'string') throw new Error('The server did not start.');
      return await measure(new URL(JSON.parse(line).url));
    } finally {
      server.kill();
      await ended;
    }
  });
}
