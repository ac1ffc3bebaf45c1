// The routes that no dialog test reaches. `test/renderer/dialogs.long.js` has the others.
import { expect, it } from 'vitest';
import { newApi } from '../support/api.js';

const CONFLICT = { code: 'conflict' };

it('does not add a model over one that has taken its name, nor bring back one that was removed', async () => {
  const { models } = (await newApi()).api;
  const model = { name: 'big', provider: 'anthropic', model: 'one' };
  const base = await models.save({ ...model, base: null });
  await expect(models.save({ ...model, model: 'two', base: null })).rejects.toMatchObject(CONFLICT);
  expect((await models.list()).models.map(({ settings }) => settings)).toEqual([model]);
  await models.remove({ name: 'big' });
  await expect(models.save({ ...model, base })).rejects.toMatchObject(CONFLICT);
});

it('assigns the roles of models only over those that the caller read', async () => {
  const { models } = (await newApi()).api;
  await models.save({ name: 'big', provider: 'anthropic', model: 'one' });
  const { roles: base } = await models.list();
  const newer = await models.assign({ ...base, draft: undefined, base });
  await expect(models.assign({ ...base, votes: 3, base })).rejects.toMatchObject(CONFLICT);
  expect(await models.assign({ ...newer, votes: 3, base: newer })).toEqual({ audit: 'big', judge: ['big'], votes: 3 });
});

it('refuses a stale write to the ledger with an audit event', async () => {
  const { ledger } = (await newApi()).api;
  const { id: project } = await ledger.addProject({ name: 'Lab' });
  const { id: agent } = (await ledger.addAgent({ name: 'ada', project, roles: ['reviewer'] })).agent;
  const authorize = (base) => ledger.authorize({ agent, project, roles: ['proposer'], base });
  await expect(authorize(null)).rejects.toMatchObject(CONFLICT);
  expect((await ledger.events({ project, outcome: 'conflict' })).rows).toMatchObject([{ operation: 'authorize' }]);
  expect(await authorize({ roles: ['reviewer'] })).toMatchObject({ roles: ['proposer'] });

  await ledger.limitAccount({ maxLeases: 2, base: { maxLeases: null } });
  await expect(ledger.limitAccount({ maxLeases: 3, base: { maxLeases: null } })).rejects.toMatchObject(CONFLICT);
});
