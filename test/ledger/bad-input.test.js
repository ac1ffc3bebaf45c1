// Over HTTP. Each refusal has a stable code and a remedy, and leaves one audit event and no change.
import { expect, it, onTestFinished, vi } from 'vitest';
import { MAX_UNAUTHENTICATED_EVENTS } from '../../src-main/features/ledger/transactions';
import { MAX_LEDGER_BODY_BYTES } from '../../src-main/features/ledger/shared/inputs';
import { newProject, post, serving } from './support.js';

const HOUR = 3_600_000;
const RESULT = { summary: 'Faster.', trials: [{ candidate: 90 }] };

function later(ms) {
  vi.setSystemTime(Date.now() + ms);
  onTestFinished(() => void vi.useRealTimers());
}

/** `lab` holds an experimenter's package. */
async function started(more) {
  const made = await newProject({ hypothesisGate: 'off' });
  const { admin, engine, project, objective, total } = made;
  const { origin } = await serving(engine);
  await admin.propose({ objective, title: 'Cache it' });
  const lab = await made.agent('lab', undefined, more);
  const held = await lab.lease('experimenter');

  async function refused([status, code, outcome], token, operation, body) {
    // Reading lets leases that are due expire, which is a change of the ledger's own.
    await admin.projects();
    const before = [total('events'), total('changes')];
    const reply = await post(origin, token, operation, body);
    const sentence = expect.stringMatching(/\w.*\.$/);
    expect(reply).toEqual({ status, body: { code, message: sentence, remedy: sentence } });
    expect([total('events'), total('changes')]).toEqual([before[0] + 1, before[1]]);
    const [event] = (await admin.events({ project })).rows;
    expect(event).toMatchObject({ operation, outcome, changes: 0 });
    expect([code, 'repeated']).toContain(event.code);
    return { ...event, ...reply.body };
  }
  return { ...made, origin, lab, held, refused, result: { ...held, ...RESULT } };
}

it('refuses a missing, wrong, replaced or expired token', async () => {
  const { admin, lab, refused, result } = await started({ days: 1 });
  expect(await refused([401, 'no-token', 'denied'], '', 'submit', result)).toMatchObject({ actor: 'anonymous' });
  await refused([401, 'bad-token', 'denied'], `${lab.token}x`, 'submit', result);
  await refused([401, 'bad-token', 'denied'], result.leaseToken, 'submit', result);
  later(24 * HOUR);
  expect(await refused([401, 'token-expired', 'denied'], lab.token, 'whoami')).toMatchObject({ actor: lab.id });
  await admin.issueToken({ agent: 'lab' });
  await refused([401, 'bad-token', 'denied'], lab.token, 'whoami');
});

it('refuses a wrong or expired lease token', async () => {
  const { lab, refused, result } = await started();
  await refused([403, 'wrong-lease-token', 'denied'], lab.token, 'submit', { ...result, leaseToken: 'cpl_wrong' });
  later(HOUR / 2);
  await refused([409, 'lease-expired', 'conflict'], lab.token, 'submit', result);
});

it('refuses a revoked agent, and gives its work to another', async () => {
  const { admin, agent, project, lab, refused, result } = await started();
  await admin.revoke({ agent: 'lab', project });
  await refused([403, 'not-authorized', 'denied'], lab.token, 'submit', result);
  await admin.revoke({ agent: 'lab' });
  expect(await refused([401, 'agent-revoked', 'denied'], lab.token, 'submit', result)).toMatchObject({ actor: lab.id });
  expect(await (await agent('other')).complete('experimenter', 'submit', RESULT)).toMatchObject({
    hypothesis: 'hyp-1',
  });
});

it('refuses a second submission and a self-review', async () => {
  const { admin, project, objective, lab, held, refused, result } = await started();
  const { id } = await lab.call('submit', result);
  await refused([409, 'already-submitted', 'conflict'], lab.token, 'submit', { ...result, summary: 'Faster yet.' });

  const verdict = { decision: 'approve', reason: 'Good.' };
  expect((await lab.call('lease', { project, role: 'reviewer' })).noWork.code).toBe('own-work');
  await refused([403, 'self-review', 'denied'], lab.token, 'review', { ...held, ...verdict, subject: id });
  await admin.editProject({ project, hypothesisGate: 'required' });
  const { id: subject } = await admin.propose({ objective, title: 'Mine' });
  await expect(admin.review({ subject, ...verdict })).rejects.toMatchObject({ code: 'self-review' });
  const reviewing = await lab.lease('reviewer');
  await refused([403, 'self-review', 'denied'], lab.token, 'review', { ...reviewing, ...verdict, subject: id });
});

it('refuses a body that is one byte too large, or is not the operation’s JSON', async () => {
  const { origin, lab, refused, result } = await started();
  const body = JSON.stringify(result);
  await refused([413, 'too-large', 'invalid'], lab.token, 'submit', body.padEnd(MAX_LEDGER_BODY_BYTES + 1));
  await refused([413, 'too-large', 'invalid'], lab.token, 'submit', body.padEnd(20 * MAX_LEDGER_BODY_BYTES));
  const bad = async (given) => (await refused([400, 'bad-input', 'invalid'], lab.token, 'submit', given)).message;
  for (const given of [body.slice(0, -1), 'null', '[]', '['.repeat(100_000) + ']'.repeat(100_000)]) await bad(given);
  expect(await bad({ ...result, trial: [] })).toContain('"trial"');
  expect(await bad({ ...result, trials: [{ candidate: '90' }] })).toContain('trials.0.candidate');
  expect(await bad({ ...result, trials: [] })).toContain('either `trials` or a `failure`');
  expect((await post(origin, lab.token, 'submit', `\ufeff${body}`.padEnd(MAX_LEDGER_BODY_BYTES - 2))).status).toBe(200);
});

it('refuses a measurement that is not finite, however it is written', async () => {
  const { admin, objective, lab, refused, result } = await started();
  for (const written of ['NaN', 'Infinity', '-Infinity', '1e999', 'null', '"NaN"', '"-inf"']) {
    for (const trial of [`"candidate": ${written}`, `"candidate": 1, "baseline": ${written}`]) {
      const body = JSON.stringify(result).replace('"candidate":90', trial);
      await refused([400, 'non-finite', 'invalid'], lab.token, 'submit', body);
    }
  }
  await expect(admin.setBaseline({ objective, value: NaN })).rejects.toMatchObject({ code: 'non-finite' });
  const trials = [{ candidate: 1.5e308 }, { candidate: 1.7e308 }];
  expect((await lab.call('submit', { ...result, trials })).value).toBe(1.6e308);
});

it('gives a repeated request its first reply, and another request with that id a refusal', async () => {
  const { admin, origin, project, lab, refused, result, total } = await started();
  const lease = { project, role: 'proposer', requestId: 'one' };
  const submit = { ...result, requestId: 'two' };
  const send = async () => [
    await post(origin, lab.token, 'lease', lease),
    await post(origin, lab.token, 'submit', submit),
  ];
  const first = await send();
  expect(first).toMatchObject([{ body: { work: { package: { id: 'pkg-2' } } } }, { body: { state: 'submitted' } }]);
  await admin.review({ subject: 'res-1', decision: 'reject', reason: 'No.' });
  const changes = total('changes');
  expect([await send(), total('changes')]).toEqual([first, changes]);
  await refused([409, 'request-conflict', 'conflict'], lab.token, 'submit', { ...submit, summary: 'Another.' });

  const again = { ...result, requestId: 'three' };
  const refusal = await refused([409, 'already-submitted', 'conflict'], lab.token, 'submit', again);
  expect((await post(origin, lab.token, 'submit', again)).body.message).toBe(refusal.message);
});

it('lets a caller with no token write only so much', async () => {
  const { admin, engine, origin, project, total, lab } = await started();
  const events = total('events');
  const knock = async (times) => {
    for (let n = 0; n < times; n++)
      await post(origin, n % 2 ? `cpa_${n}` : '', `${n}`.repeat(1000), { requestId: `${n}` });
  };
  later(0);
  await knock(MAX_UNAUTHENTICATED_EVENTS.anHour + 30);
  const { rows, unlisted } = await admin.events({ project, agent: 'anonymous' });
  expect([total('events') - events, unlisted]).toEqual([MAX_UNAUTHENTICATED_EVENTS.anHour, 30]);
  expect(JSON.stringify(rows[0]).length).toBeLessThan(400);

  engine.library.db.prepare('UPDATE ledger_strangers SET listed = ?').run(MAX_UNAUTHENTICATED_EVENTS.ever - 1);
  for (let hour = 0; hour < 2; hour++) await knock((later(HOUR), 5));
  expect((await admin.events({ project, agent: 'anonymous' })).rows).toHaveLength(
    MAX_UNAUTHENTICATED_EVENTS.anHour + 1,
  );
  expect([total('strangers'), total('replies')]).toEqual([1, 0]);
  expect((await post(origin, lab.token, 'whoami')).status).toBe(200);
});
