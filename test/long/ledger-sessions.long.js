// What `ledger work` attaches has to be the session that an import of the agent's home would give.
import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { runWorkLoop } from '../../src-main/features/ledger/worker/work-loop';
import { newApi } from '../support/api.js';
import { newProject } from '../ledger/support.js';
import { RECORDINGS, unpackRecording } from '../support/files.js';

async function seenIn(api, session) {
  const { format, title, requests, notices } = (await api.sessions.list()).find(({ id }) => id === session);
  return { format, title, requests, notices, files: (await api.workspace.tree({ session, at: requests })).files };
}

it.each(RECORDINGS.filter((name) => name.endsWith('-tools')))('attaches the session of %s', async (name) => {
  const { folder, log } = unpackRecording(name);
  fs.rmSync(path.join(folder, 'home/opencode-export.json'), { force: true });
  const { api, admin, engine, project, agent } = await newProject();
  const setup = { command: `cp -a home/. ~ && echo '{"title": "Idea"}' > "$CUTPOINT_ANSWER"` };
  const order = { project, roles: ['proposer'], setup, workspace: folder, most: 1 };
  const { token } = await agent('lab');
  const { packages } = await runWorkLoop(engine, { token }, order, new AbortController().signal, { onWorked() {} });
  expect(packages).toMatchObject([{ state: 'completed', attached: true, warnings: [] }]);

  const { api: direct } = await newApi();
  const { sessions } = await direct.sessions.import({ paths: [log] });
  const { session } = await admin.package({ package: 'pkg-1' });
  expect(await seenIn(api, session.id)).toEqual(await seenIn(direct, sessions[0].id));
});
