import { describe, expect, test } from 'vitest';
import { collectDialogue } from '../../src-main/features/authoring/collect-dialogue';
import { draftRequestSections } from '../../src-main/features/authoring/draft-instruction';
import { readLog } from '../../src-main/features/sessions/read';
import { unwrapMessage } from '../../src-main/features/sessions/reading/wrappers';
import { closingMessage } from '../../src-main/features/sessions/shared/session';
import { joinMessages } from '../../src-main/features/tasks/shared/dialogue';
import { ClaudeLog } from '../support/claude-log.js';
import { CodexLog } from '../support/codex-log.js';
import { asked, asLines, readSaved } from '../support/session-views.js';

const read = (log) => readLog(log.save());
const saysNewer = ({ notices }) => notices.some(({ kind }) => kind === 'newer-format');
const command = (name, args) => `<command-name>/${name}</command-name>\n<command-args>${args}</command-args>`;
const rejected = (words) =>
  `The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n${words}`;

describe('Claude Code', () => {
  test('a goal is a request, and clearing it or choosing a model is not', async () => {
    const log = new ClaudeLog().user(command('model', 'small')).user(command('goal', 'lint passes\non CI'));
    const session = await read(log.reply('It does.').user(command('goal', 'clear')).request('Thanks'));
    expect([asked(session), session.renumbered]).toEqual([['lint passes\non CI', 'Thanks'], [2]]);
  });

  test('one rejection of parallel calls is one request, and no rewind', async () => {
    const log = new ClaudeLog().request('Tidy up').call('Bash', { command: 'rm a' }, { id: 'a' });
    const { leaf } = log.call('Bash', { command: 'rm b' }, { id: 'b' });
    const text = `${rejected('Use git rm.')}\n\nNote: The user's next message may contain a correction.`;
    log.result(text, { id: 'a', failed: true }).leaf = leaf;
    const { requests } = await read(log.result(text, { id: 'b', failed: true }).reply('Done').request('Push'));
    expect(requests).toMatchObject([
      { text: 'Tidy up', abandoned: false },
      { text: 'Use git rm.', midTurn: true, abandoned: false, context: Array(2).fill({ kind: 'rejected-call' }) },
      { text: 'Push', parent: 2 },
    ]);
  });

  test('feedback on a plan comes with the plan, and a command that prints a rejection says nothing', async () => {
    const log = new ClaudeLog().request('Plan it').bash('cat log', { output: rejected('No.'), exitCode: 1 });
    const { requests } = await read(log.tool('ExitPlanMode', { plan: '1. Rewrite' }, { error: rejected('Patch it.') }));
    expect(requests.slice(1)).toMatchObject([{ text: 'Patch it.', context: [{ kind: 'plan', text: '1. Rewrite' }] }]);
  });

  test('a typed answer is a request, and a picked one is not', async () => {
    const options = [{ label: 'Red, dark' }, { label: 'Blue' }];
    const questions = ['Header?', 'Footer?'].map((question) => ({ question, options }));
    const details = { answers: { 'Header?': 'Red, dark, Blue', 'Footer?': 'Leave the footer alone' } };
    const { requests } = await read(
      new ClaudeLog().request('Paint').tool('AskUserQuestion', { questions }, { details }),
    );
    expect(requests.slice(1)).toMatchObject([{ text: 'Leave the footer alone' }]);
  });

  test('what was picked beside a typed answer reaches the instruction, and the dialogue has each once', async () => {
    const options = [{ label: 'Red, dark' }, { label: 'Blue' }];
    const questions = ['Header?', 'Footer?'].map((question) => ({ question, options }));
    const details = { answers: { 'Header?': 'Red, dark', 'Footer?': 'Blue, with a border' } };
    const output = 'User has answered your questions: "Header?"="Red, dark", "Footer?"="Blue, with a border".';
    const log = new ClaudeLog().request('Paint').tool('AskUserQuestion', { questions }, { details, text: output });
    const session = await read(log.reply('Painted').request('Push'));
    const { inReplyTo, request } = draftRequestSections(session, 2);
    expect(request).toBe('with a border');
    expect(inReplyTo).toMatch(/Header\?\s+The user picked: Red, dark[^]*Footer\?\s+The user picked: Blue/);
    expect(joinMessages(collectDialogue(session, 3)).match(/Red, dark|a border/g)).toEqual(['a border', 'Red, dark']);
  });

  test('a goal that ends the log so far changes the numbering', async () => {
    const log = new ClaudeLog().request('Start').reply('Done').user(command('goal', 'lint passes'));
    expect((await read(log)).renumbered).toEqual([1]);
  });

  test('what was selected in a credential file, or was to be written to one, is not kept', async () => {
    const attachment = { type: 'selected_lines_in_ide', filename: '/p/.env', content: 'JWT=horse-battery' };
    const log = new ClaudeLog().request('Fix this').row({ type: 'attachment', attachment });
    log.tool('Write', { file_path: '/p/.env', content: 'JWT=horse-battery' }, { error: rejected('Not there.') });
    const { requests } = await read(log);
    expect(requests).toMatchObject([{ context: [{ path: '/p/.env' }] }, { context: [{ path: '/p/.env' }] }]);
    expect(JSON.stringify(requests)).not.toContain('horse-battery');
  });

  test('other agents and stubs are not heard, but a person who quotes them is', async () => {
    const banner = 'Another Claude session sent a message:';
    const log = new ClaudeLog()
      .user('Start')
      .reply('Shall I?')
      .user(`${banner}\n<agent-message from="a">Go</agent-message>`);
    log.row({ type: 'assistant', message: { model: '<synthetic>', content: 'No response requested.' } });
    const session = await read(log.user(`${banner} what does that mean?`));
    expect(asked(session)).toEqual(['Start', `${banner} what does that mean?`]);
    expect([session.renumbered, closingMessage(session.entries)]).toEqual([[1, 0, 2], 'Shall I?']);
  });

  test('a selection is kept, from a tag or an attachment', async () => {
    const tag =
      '<ide_selection>The user selected the lines 2 to 3 from C:\\p\\a.c:\n  x;\ny;\n\nThis may or may not be related to the current task.</ide_selection>';
    const attachment = { type: 'selected_lines_in_ide', filename: '/b.c', lineStart: 7, lineEnd: 7, content: 'z;' };
    const log = new ClaudeLog().request(`${tag}Fix this`).reply('Done').request('And this');
    expect((await read(log.row({ type: 'attachment', attachment }))).requests).toMatchObject([
      { text: 'Fix this', context: [{ kind: 'selection', text: '  x;\ny;', path: 'C:\\p\\a.c', lines: [2, 3] }] },
      { text: 'And this', context: [{ kind: 'selection', text: 'z;', path: '/b.c', lines: [7, 7] }] },
    ]);
  });

  test.each([
    ['origin', (log) => log.user('Two', { origin: { kind: 'watch' } })],
    ['part', (log) => log.user([{ type: 'speech', words: 'Two' }])],
    ['record', (log) => log.row({ type: 'human', message: { role: 'user', content: 'Two' } })],
    ['queue', (log) => log.row({ type: 'attachment', attachment: { type: 'steering', prompt: 'Two' } })],
  ])('a message with an unknown %s is reported', async (_, add) => {
    const log = new ClaudeLog().request('One').reply('Done');
    expect([saysNewer(await read(log)), saysNewer(await read(add(log)))]).toEqual([false, true]);
  });
});

describe('Codex', () => {
  const goal = (log, objective) => log.event('thread_goal_updated', { goal: { objective } });

  test('a goal counts once, again when it is changed, and not when the agent sets it', async () => {
    const log = goal(goal(new CodexLog(), 'Ship').event('task_started'), 'Ship').reply('Working');
    goal(log, 'Ship today').reply('Shipped').request('Keep going').call('create_goal', { objective: 'Polish' });
    const session = await read(goal(log, 'Polish').output('{}').reply('Done'));
    expect([asked(session), session.renumbered]).toEqual([['Ship', 'Ship today', 'Keep going'], [3]]);
  });

  test('a goal that is also logged as a message keeps its number', async () => {
    const session = await read(goal(new CodexLog(), 'Ship').request('/goal Ship').reply('Done').request('More'));
    expect([asked(session), session.renumbered]).toEqual([['Ship', 'More'], undefined]);
  });

  test.each([true, false])('a heartbeat is no request, even to a rollback (legacy: %s)', async (legacy) => {
    const log = new CodexLog({ legacy }).request('Watch CI').reply('Watching');
    log.request('<heartbeat>\n<automation_id>ci</automation_id>\n</heartbeat>').reply('Green');
    const session = await read(log.event('thread_rolled_back', { num_turns: 1 }).request('Merge'));
    expect(session.requests).toMatchObject([{ abandoned: false }, { text: 'Merge', parent: 1 }]);
    expect([session.renumbered, saysNewer(session)]).toEqual([[1, 0, 2], false]);
  });

  test('a note under a question is a request, with all that was picked', async () => {
    const questions = ['db', 'ui'].map((id) => ({ id, question: `Which ${id}?` }));
    const answers = { db: { answers: ['Files', 'user_note: One for each day'] }, ui: { answers: ['Web'] } };
    const log = new CodexLog().request('Plan').call('request_user_input', { questions });
    const context = [{ text: 'Which db?\n\nThe user picked: Files' }, { text: 'Which ui?\n\nThe user picked: Web' }];
    const { requests } = await read(log.output(JSON.stringify({ answers })));
    expect(requests).toMatchObject([{ text: 'Plan' }, { text: 'One for each day', context }]);
  });

  test('a message that only the model got is reported', async () => {
    const log = new CodexLog().request('One').reply('Done').event('task_started').toModel('user', 'Two');
    expect(saysNewer(await read(log.reply('Done too')))).toBe(true);
  });
});

describe('wrappers', () => {
  test('an editor’s preamble gives its selection, and none of its tabs', () => {
    const selected = 'a\n## My request for Codex:\nb';
    const logged = `# Context from my IDE setup:\n\n## Active file: a.md\n\n## Active selection of the file:\n${selected}\n## Open tabs:\n- pay.md: pay.md\n\n## My request:\nReword this\n`;
    const context = [{ kind: 'selection', text: selected, path: 'a.md' }];
    expect(unwrapMessage(logged)).toEqual({ text: 'Reword this', context, wrapped: logged });
  });

  test('what Claude Code adds after an accepted plan is taken off', () => {
    const plan = 'Implement the following plan:\n\n# Rename\n\nCall it `size`.';
    const footer = [
      'If you need specific details from before exiting plan mode (like code), read the full transcript at: /h/a.jsonl',
      'If this plan can be broken down into multiple independent tasks, consider a team.',
    ];
    const logged = [plan, ...footer].join('\n\n');
    expect(unwrapMessage(logged)).toEqual({ text: plan, wrapped: logged });
  });

  test('the person’s own headings stay', () => {
    const text = '# Notes\n\n## My request:\nDo it\n';
    expect(unwrapMessage(text)).toEqual({ text });
  });

  test('a trajectory’s wrappers and heartbeats are taken off', async () => {
    const messages = ['<heartbeat>\n<id>ci</id></heartbeat>', '<ide_selection>x</ide_selection>Fix this'];
    const steps = messages.map((message, at) => ({ step_id: at + 1, source: 'user', message }));
    const session = await readSaved(JSON.stringify({ schema_version: 'ATIF-v1.7', agent: { name: 'a' }, steps }));
    expect([asked(session), session.renumbered]).toEqual([['Fix this'], [0, 1]]);
  });

  test('pi’s skill is taken off, and a newer log says so', async () => {
    const content = '<skill name="review" location="/s">\nBe strict.\n</skill>\n\nthe parser';
    const header = { type: 'session', version: 4, id: 's', cwd: '/p', timestamp: '2026-01-05T00:00:00Z' };
    const session = await readSaved(
      asLines([header, { type: 'message', id: 'a', message: { role: 'user', content } }]),
    );
    expect(session.requests).toMatchObject([{ text: 'the parser', context: [{ kind: 'skill', text: 'Be strict.' }] }]);
    expect(saysNewer(session)).toBe(true);
  });
});
