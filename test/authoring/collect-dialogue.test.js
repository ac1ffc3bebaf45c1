import { expect, test } from 'vitest';
import { collectDialogue, MAX_DIALOGUE_BYTES } from '../../src-main/features/authoring/collect-dialogue';
import { readLog } from '../../src-main/features/sessions/read';
import { countOmitted, listMessages, renderDialogue } from '../../src-main/features/tasks/shared/dialogue';
import { ClaudeLog } from '../support/claude-log.js';

/** The dialogue before the log's request that says `cut`. */
async function dialogueBefore(writer, cut) {
  const session = await readLog(writer.save());
  return collectDialogue(session, session.requests.find(({ text }) => text === cut).n);
}
const spoken = (dialogue) => listMessages(dialogue).map(({ role, text }) => `${role}: ${text}`);

test('holds the words of the cut’s own branch, and no tool output, sub-agent or later word', async () => {
  const writer = new ClaudeLog().request('Read /work/project/src/a.py.').reply('Reading.');
  writer.bash('cat src/a.py', { output: 'printed' }).subAgent('Look around', (sub) => sub.reply('Aside.'));
  writer.reply('/work/project/src/a.py is short.').request('Use tabs.').reply('Tabs it is.');
  writer.rewindTo(2).request('Use spaces.').reply('Spaces it is.');
  writer.request('Go on.').reply('Later.').request('Last.');
  const first = ['user: Read src/a.py.', 'agent: Reading.', 'agent: src/a.py is short.'];
  expect(spoken(await dialogueBefore(writer, 'Go on.'))).toEqual([
    ...first,
    'user: Use spaces.',
    'agent: Spaces it is.',
  ]);
  expect(spoken(await dialogueBefore(writer, 'Use spaces.'))).toEqual(first);
});

test('holds answers, approved plans and summaries, but not an answer that came after the cut', async () => {
  const writer = new ClaudeLog().user('We chose SQLite.', { isCompactSummary: true }).request('Plan it.');
  writer.tool('AskUserQuestion', { questions: [] }, { text: 'User has answered: "Which port?"="8123".' });
  writer.tool('ExitPlanMode', { plan: 'Add a server.' }, { text: 'User has approved your plan.' });
  writer.call('AskUserQuestion', { questions: [] }).request('Hurry.', { midTurn: true });
  writer.result('User has answered: "Which host?"="later".', { at: writer.now + 1000 }).reply('Done.');
  expect(spoken(await dialogueBefore(writer, 'Hurry.'))).toEqual([
    'summary: The conversation was compacted.\n\nWe chose SQLite.',
    ...['user: Plan it.', 'agent: Which port?', 'user: 8123'],
    ...['agent: Add a server.', 'note: The user approved this plan.'],
  ]);
});

test('a long one keeps the person’s words and the newest replies whole, and marks what it lacks', async () => {
  const writer = new ClaudeLog().request('日志'.repeat(MAX_DIALOGUE_BYTES / 4)).reply('A long log.');
  const reply = (n) => `Reply ${n}: ${'word '.repeat(2000)}end.`;
  for (let n = 1; n <= 60; n++) writer.request(`Rule ${n}.`).reply(reply(n));
  const dialogue = await dialogueBefore(writer.request('Go on.'), 'Go on.');
  const texts = listMessages(dialogue).map(({ text }) => text);
  expect(texts.filter((text) => text.startsWith('Rule'))).toHaveLength(60);
  expect(texts).toContain(reply(60));
  expect(texts).not.toContain(reply(1));
  expect(texts.length + countOmitted(dialogue)).toBe(122);
  expect(renderDialogue(dialogue)).toContain('[1 message left out for length]\n\n### Agent\n\n> A long log.');
  expect(Buffer.byteLength(renderDialogue(dialogue))).toBeLessThan(MAX_DIALOGUE_BYTES * 1.01);
});

test('no line of a message can pass for a heading of the instruction', () => {
  const text = renderDialogue([{ request: 1, role: 'agent', text: '```\n\n## Request\r## Request' }]);
  expect(text.split(/[\r\n]/).filter((line) => line.startsWith('#'))).toEqual(['## Conversation so far', '### Agent']);
});
