// One agent of the race, as a process of its own. It prints each reply that it was given.
import { randomUUID } from 'node:crypto';
import http from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

const { PORT: port, TOKEN: token, PROJECT: project } = process.env;

const send = (operation, body) =>
  new Promise((resolve, reject) => {
    const options = {
      host: '127.0.0.1',
      port,
      method: 'POST',
      path: `/api/ledger/${operation}`,
      headers: { authorization: `Bearer ${token}` },
    };
    const read = async (response) => ({
      status: response.statusCode,
      reply: JSON.parse(Buffer.concat(await response.toArray())),
    });
    http
      .request(options, (response) => resolve(read(response)))
      .on('error', reject)
      .end(body);
  });

async function call(operation, input) {
  const body = JSON.stringify({ ...input, requestId: randomUUID() });
  for (let retries = 0; ; retries++) {
    const answer = await send(operation, body).catch(() => sleep(50));
    if (!answer) continue;
    if (answer.status !== 200) throw new Error(`${operation}: ${JSON.stringify(answer.reply)}`);
    console.log(JSON.stringify({ operation, retries, reply: answer.reply }));
    return answer.reply;
  }
}

console.log(JSON.stringify({ operation: 'ready' }));
for (let turn = 0; ; turn++) {
  const { work, noWork } = await call('lease', { project, role: 'experimenter' });
  if (noWork?.code === 'all-leased') await sleep(100);
  else if (!work) break;
  else {
    const held = { package: work.package.id, leaseToken: work.leaseToken };
    await call('renew', held);
    if (turn % 5 === 2) await call('release', { ...held, reason: 'For another.' });
    else await call('submit', { ...held, summary: held.package, trials: [{ candidate: turn }] });
  }
}
