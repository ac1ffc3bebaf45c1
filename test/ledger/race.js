// Processes race for tasks through the real server, which is killed outright and started again as they go.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import readline from 'node:readline';
import { expect, onTestFinished } from 'vitest';
import { newUser } from '../support/cli.js';
import { newProject } from './support.js';

export async function race({ processes, tasks, kills }) {
  const user = newUser();
  const { admin, engine, project, objective, agent } = await newProject({
    library: user.library,
    hypothesisGate: 'off',
  });
  for (let n = 0; n < tasks; n++) await admin.propose({ objective, title: `Idea ${n}` });
  const tokens = [];
  for (let n = 0; n < processes; n++) tokens.push((await agent(`racer-${n}`, ['experimenter'])).token);
  // With this connection gone, each restart has to recover the log that the killed server left.
  await engine.close();

  let server;
  const serve = async (port) =>
    new URL(JSON.parse(await (server = user.start('serve', '--json', '--port', port)).firstLine).url).port;
  const kill = () => (server.child.kill('SIGKILL'), server.ended);
  onTestFinished(kill);
  const port = await serve(0);
  await kill();

  const acknowledged = [];
  const of = (name) => acknowledged.filter(({ operation }) => operation === name).map(({ reply }) => reply);
  let heard = () => undefined;
  const until = (done) => new Promise((resolve) => (heard = () => done() && resolve())());
  const racers = tokens.map(async (token) => {
    const env = { HOME: user.home, PORT: port, TOKEN: token, PROJECT: project };
    const child = spawn(process.execPath, [path.join(import.meta.dirname, 'racer.js')], {
      env,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    readline.createInterface(child.stdout).on('line', (line) => heard(acknowledged.push(JSON.parse(line))));
    expect(await once(child, 'close')).toEqual([0, null]);
  });
  const finished = Promise.all(racers);

  await Promise.race([until(() => of('ready').length === processes), finished]);
  for (let round = 1; round <= kills; round++) {
    await serve(port);
    await Promise.race([until(() => of('submit').length >= (round * tasks) / (kills + 2)), finished]);
    expect((await kill()).signal).toBe('SIGKILL');
    expect(of('submit').length).toBeLessThan(tasks);
  }
  await serve(port);
  await finished;
  await kill();

  const { db } = engine.library;
  const stored = (table) => db.prepare(`SELECT data FROM ledger_${table} ORDER BY seq`).pluck().all().map(JSON.parse);
  const byNumber = (a, b) => a.event - b.event;
  const packages = stored('packages');
  const results = stored('results');

  // Nothing that was acknowledged is lost, and nothing was done twice or unacknowledged.
  expect(of('submit').sort(byNumber)).toEqual(results);
  expect([results.length, new Set(results.map(({ hypothesis }) => hypothesis)).size]).toEqual([tasks, tasks]);
  const leases = of('lease').flatMap(({ work }) => work?.package ?? []);
  const identity = ({ id, agent: holder, tasks: held }) => [id, holder, held];
  expect(leases.sort(byNumber).map(identity)).toEqual(packages.map(identity));
  expect(of('release').sort(byNumber)).toEqual(packages.filter(({ state }) => state === 'released'));
  expect(stored('renewals')).toHaveLength(of('renew').length);

  // No task had two live leases: each began after the one before it had ended.
  const ends = new Map();
  for (const {
    event,
    endEvent,
    tasks: [task],
  } of packages) {
    expect(event).toBeGreaterThan(ends.get(task) ?? 0);
    ends.set(task, endEvent ?? Infinity);
  }
  expect(packages.length).toBeGreaterThan(ends.size);
  expect([(await admin.verify()).problems, db.pragma('integrity_check', { simple: true })]).toEqual([[], 'ok']);
  const repeated = db.prepare(`SELECT count(*) FROM ledger_events WHERE code = 'repeated'`).pluck().get();
  return { packages: packages.length, retried: acknowledged.filter(({ retries }) => retries > 0).length, repeated };
}
