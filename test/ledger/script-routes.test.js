// An agent's operations, the work loop and profiles, through the main router.
import fs from 'node:fs';
import { afterEach, expect, it } from 'vitest';
import { connect } from '../../src-main/app';
import { agentRouter } from '../../src-main/features/ledger/agent-api/router';
import { profilesFolder } from '../../src-main/features/ledger/client/profiles';
import { router } from '../../src-main/app/router';
import { newApi } from '../support/api.js';
import { heldBy, newProject, serving } from './support.js';

afterEach(() => fs.rmSync(profilesFolder(), { recursive: true, force: true }));

it('offers every operation of an agent, and leaves the administrator’s names alone', async () => {
  const operations = Object.keys(agentRouter);
  expect(Object.keys(router.ledger.agent)).toEqual(operations);
  expect(Object.keys(router.ledger)).toEqual(expect.arrayContaining(operations));

  const { api, agent, project, objective } = await newProject();
  const { id, token } = await agent('lab');
  await api.ledger.profiles.add({ name: 'lab', token });
  expect((await api.ledger.whoami()).agent.name).toBe('lab');
  const held = heldBy(await api.ledger.lease({ project, role: 'proposer' }));
  expect(await api.ledger.renew(held)).toMatchObject({ state: 'leased' });
  expect(await api.ledger.agent.propose({ ...held, title: 'Theirs' })).toMatchObject({ author: id });
  expect(await api.ledger.propose({ objective, title: 'Mine' })).toMatchObject({ author: 'administrator' });

  await expect(api.ledger.renew(held)).rejects.toMatchObject({ code: 'already-submitted' });
  await expect(api.ledger.lease({ project, role: 'king' })).rejects.toMatchObject({ code: 'bad-input' });
  expect((await api.ledger.events({ project })).rows[0]).toMatchObject({ actor: id, code: 'bad-input' });
});

it('keeps profiles without showing their tokens, and reaches another library or a server through them', async () => {
  const { api, engine, agent } = await newProject();
  const { origin, url } = await serving(engine);
  await expect(api.ledger.whoami()).rejects.toThrow('needs a profile');
  const added = [
    await api.ledger.profiles.add({ name: 'far', token: (await agent('one')).token, url }),
    await api.ledger.profiles.add({ name: 'near', token: (await agent('two')).token }),
  ];
  expect(added).toEqual([
    { name: 'far', url: origin },
    { name: 'near', library: engine.folder },
  ]);
  expect(await api.ledger.profiles.list()).toStrictEqual(added);

  const { ledger } = (await newApi()).api;
  await expect(ledger.whoami()).rejects.toThrow('Say which agent');
  expect((await ledger.whoami({ profile: 'far' })).agent.name).toBe('one');
  expect((await ledger.whoami({ profile: 'near' })).agent.name).toBe('two');
  await ledger.profiles.remove({ name: 'far' });
  expect((await ledger.whoami()).agent.name).toBe('two');
});

it('reports the work loop’s progress, and can be cancelled while it waits', async () => {
  const { api, engine, agent, project } = await newProject();
  await api.ledger.profiles.add({ name: 'lab', token: (await agent('lab')).token });
  const stopping = new AbortController();
  const heard = [];
  const report = (detail) => heard.push(detail) > 1 && stopping.abort();
  await api.ledger.editProject({ project, maxPackages: 1 });
  const setup = { command: `echo '{"title": "Cache it"}' > "$CUTPOINT_ANSWER"` };
  const working = connect({ engine, report }, stopping.signal).ledger.work({
    project,
    roles: ['proposer'],
    setup,
    poll: 600,
  });
  await expect(working).rejects.toMatchObject({ code: 'cancelled' });
  expect(heard).toEqual(['pkg-1: completed', 'Waiting for work']);
});
