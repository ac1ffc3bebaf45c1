import { onTestFinished } from 'vitest';
import { draftBackgroundFromCues } from '../../src-main/features/authoring/background/track-rules';
import { collectBeforeCut } from '../../src-main/features/authoring/background/before-cut';
import { readLog } from '../../src-main/features/sessions/read';
import { ClaudeLog } from '../support/claude-log.js';
import { startModelServer } from '../support/model-server.js';

/** The draft after these turns. Each is a request, or a function that adds to the log. */
export async function draftAfter(...turns) {
  const log = new ClaudeLog();
  for (const turn of turns) {
    if (typeof turn === 'string') log.request(turn).reply('Done.');
    else turn(log);
  }
  const session = await readLog(log.request('Next step.').save());
  return draftBackgroundFromCues(collectBeforeCut(session, session.requests.length));
}

export const textsOf = (statements) => statements.map(({ text }) => text);

export async function scriptedDrafter(api, script, settings) {
  const server = await startModelServer(script);
  onTestFinished(server.close);
  await server.addTo(api, 'compatible', settings);
  return server;
}

export const item = (id, check, more = {}) => ({
  id,
  text: `Item ${id}.`,
  source: 'contract',
  dimension: 'completeness',
  check,
  ...more,
});

export const rubricWith = (...items) => JSON.stringify({ items }, null, 2);

/** Built from pieces, so that no scanner takes this file for a leak. */
export const SECRET = ['ghp', 'Zq8Lr3Vt6Xw1Nb4Md7Kc0Hs5Jf2Gy9Pa8Eu3'].join('_');
