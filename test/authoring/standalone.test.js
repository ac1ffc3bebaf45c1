import { describe, expect, it } from 'vitest';
import { createTaskCheckContext } from '../../src-main/features/authoring/check/context';
import { findAbsentReferences } from '../../src-main/features/authoring/check/fairness';
import { findUnclearRequest } from '../../src-main/features/authoring/check/standalone';
import { draftInstruction } from '../../src-main/features/authoring/draft-instruction';
import { draftTitle } from '../../src-main/features/authoring/draft-title';
import { collectSessionEvidence } from '../../src-main/features/authoring/session-evidence';
import { LOST_COMMIT } from '../../src-main/features/replay/shared/workspace';
import { readLog } from '../../src-main/features/sessions/read';
import { findOriginalRequest } from '../../src-main/features/tasks/task';
import { newApi, RUBRIC, smallStudy } from '../support/api.js';
import { ClaudeLog } from '../support/claude-log.js';

const FINDINGS = `I found two faults.

1. **Close the socket on timeout** — the reader leaks one descriptor for each slow peer.
2. **Escape commas in exported names** — spreadsheets split such a row.`;
const BATCHES = `## Batch 1: Rename the settings module

## Batch 2: Paginate the invoice endpoint

## Batch 3: Retire the legacy importer`;
const LATER = 'Words from after the cut.';

/** Cuts at the last of the log's requests. */
async function draft(log, context) {
  const session = await readLog(log.reply(LATER).save());
  const n = session.requests.length;
  session.requests[n - 1].context = context;
  const text = draftInstruction(session, n);
  expect(JSON.stringify(text)).not.toContain(LATER);
  const provenance = { ...collectSessionEvidence(session, n), cut: { request: n } };
  return { ...text, title: draftTitle({ text, provenance }), source: provenance.sources.at(-1).text };
}

const reviewed = () => new ClaudeLog().request('What is wrong with the exporter?').reply(FINDINGS);

describe('what a request points to', () => {
  it.each([
    'Apply them both in separate commits',
    'knock those out',
    'the socket leak worries me most',
    'just #2',
    'the second one',
    'hazlo',
    'did we miss some impact or regression before moving on?',
    '把这些都修掉',
  ])('is the last reply for “%s”', async (request) => {
    expect((await draft(reviewed().request(request))).inReplyTo).toBe(FINDINGS);
  });

  it('is the question that a long answer takes up in its own words', async () => {
    const question =
      'The short alias is taken. Should I publish a wrapper, or name only the full command in the manual?';
    const log = new ClaudeLog().request('The alias fails.').reply(question);
    log.request(
      'update the manual, the website pages, the tutorial series, the launch article and every template folder',
    );
    expect((await draft(log)).inReplyTo).toBe(question);
  });

  it('is the list whose items a long request shares with the last reply', async () => {
    const steps = Array.from({ length: 50 }, (_, at) => `${String.fromCharCode(97 + (at % 26), 97 + (at >> 1))}xyz`);
    const log = reviewed().request('Which branch?').reply('Main. Say when to start on #2.');
    const { inReplyTo } = await draft(log.request(`Do #2 on a branch, by way of ${steps.join(', ')}.`));
    expect(inReplyTo).toContain(FINDINGS);
  });

  it('is the list whose item the last reply promised to take up', async () => {
    const report = `The pipeline passed lint, formatting, packaging, signing, upload and smoke stages. Coverage, latency, memory, startup, bundle, licence, audit, docs, links, spelling, types, schema, migration, backup and restore numbers held.`;
    const log = reviewed().request('Is CI green?').reply(`${report}\n\nTell me, and I'll start on finding 2.`);
    expect((await draft(log.request('merged'))).inReplyTo).toContain(FINDINGS);
  });

  it('is not the same words sent once before', async () => {
    const request = 'also update the section on exports';
    const { inReplyTo } = await draft(reviewed().request(request).request(request));
    expect(inReplyTo).not.toContain(request);
  });

  it('is nothing for a request on another subject', async () => {
    const log = reviewed().request('Translate the installation guide into Portuguese and publish the website.');
    expect((await draft(log)).inReplyTo).toBe('');
  });

  it.each(['Apply them both in separate commits', 'do 2', 'now escape the commas'])(
    'is a list from before a passing question for “%s”',
    async (request) => {
      const log = reviewed().request('Which branch is checked out?').reply('We are on main.').request(request);
      const { inReplyTo, source } = await draft(log);
      expect(inReplyTo).toContain(`**The agent (request 1):**\n\n${FINDINGS}`);
      expect(source).toContain(FINDINGS);
    },
  );

  it('is the message that defined an item, and not only the one that repeats its name', async () => {
    const log = new ClaudeLog().request('How would you split the work?').reply(BATCHES);
    log.request('batch 1').write('settings.py', 'x = 1\n').reply('Finished. Shall I go on with batch 2?');
    const { inReplyTo, title } = await draft(log.request('batch 2'));
    expect(inReplyTo).toContain(BATCHES);
    expect(title).toBe('Paginate the invoice endpoint');
  });

  it('is not an old list for a number that is an amount', async () => {
    const log = reviewed().request('Which branch?').reply('Main.').request('Raise the upload retries to 2');
    expect((await draft(log)).inReplyTo).toBe('');
  });

  it('is the plan that is being carried out', async () => {
    const plan = '# Plan: Stream large exports\n\nWrite rows as they arrive.';
    const log = new ClaudeLog().request('Exports exhaust the memory of small workers.');
    log.tool('ExitPlanMode', { plan }).write('export.py', 'x = 1\n').reply('The writer is in place.');
    const { inReplyTo, title } = await draft(log.request('keep going'));
    expect(inReplyTo).toContain(plan);
    expect(title).toBe('Stream large exports');
  });

  it('is the discussion before a command that has no arguments', async () => {
    const log = reviewed().request('/build');
    expect((await draft(log)).inReplyTo).toContain(FINDINGS);
  });

  it('is the discussion before a command whose arguments name no subject', async () => {
    expect((await draft(reviewed().request('/build in small steps'))).inReplyTo).toContain(FINDINGS);
  });

  it('is the job in hand after several remarks that were typed in mid-turn', async () => {
    const job = 'Port the invoice exporter to the streaming writer.';
    const log = new ClaudeLog().request(job).reply('Reading it.').bash('ls');
    log.request('Afterwards update the changelog and bump the minor version', { midTurn: true }).bash('ls');
    expect((await draft(log.request('and tag it', { midTurn: true }))).inReplyTo).toContain(job);
  });

  it('is the interrupted job for an apology', async () => {
    const job = 'Port the invoice exporter to the streaming writer.';
    const log = new ClaudeLog().request(job).reply('Reading it.').bash('ls').request('oops, slipped, continue');
    expect((await draft(log)).inReplyTo).toContain(job);
  });

  it('is the exchange that spoke of what “this” stands before', async () => {
    const idea = 'One idea is to split each upload by branch.';
    const log = new ClaudeLog().request('Why so slow?').reply(idea);
    log.request('Name a large repository.').reply('The compiler project is one.');
    const { inReplyTo } = await draft(log.request('Put this idea behind a flag, with a dry mode and timing output'));
    expect(inReplyTo).toContain(idea);
  });

  it('is the request whose result it complains of', async () => {
    const asked = 'Run the nightly workflow on tags as well as branches.';
    const log = new ClaudeLog().request(asked).write('ci.yml', 'on: push\n').reply('Updated.');
    expect((await draft(log.request("the tags aren't there"))).inReplyTo).toContain(`(request 1):**\n\n${asked}`);
  });

  it('is not a rule of an earlier request, which the Background may withhold', async () => {
    const log = new ClaudeLog().request('Never change the seed. Write the trainer.').write('train.py', 'x = 1\n');
    const { inReplyTo } = await draft(log.reply('Written. Shall I add logging?').request('yes'));
    expect(inReplyTo).toBe('Written. Shall I add logging?');
  });

  it('is the selection, in a fence that its text cannot close', async () => {
    const selection = { kind: 'selection', path: '/work/project/a.md', lines: [3, 5], text: '```\nx\n```' };
    const { environment, title } = await draft(new ClaudeLog().request('Simplify this'), [selection]);
    expect(environment).toBe('The user had selected lines 3 to 5 of a.md:\n\n````\n```\nx\n```\n````');
    expect(title).toBe('Simplify this: lines 3 to 5 of a.md');
  });

  it('is the open file only if the request points at something', async () => {
    const open = [{ kind: 'open-file', path: '/work/project/a.py', text: '' }];
    const environmentFor = async (request) => (await draft(new ClaudeLog().request(request), open)).environment;
    expect(await environmentFor('Document this module')).toBe('The user had a.py open in their editor.');
    expect(await environmentFor('Translate the installation guide into Portuguese')).toBe('');
  });

  it('is the call that the user stopped, and the skill that they named', async () => {
    const context = [
      { kind: 'rejected-call', text: 'rm -r build' },
      { kind: 'skill', text: 'Archive before deleting.' },
    ];
    const { inReplyTo, requirements } = await draft(reviewed().request('move it aside instead'), context);
    expect(inReplyTo).toContain('which the user stopped:**\n\n```\nrm -r build\n```');
    expect(requirements).toBe('Archive before deleting.');
  });
});

it.each([
  [FINDINGS, '1', 'Close the socket on timeout'],
  [FINDINGS, 'fix both', 'Close the socket on timeout; Escape commas in exported names'],
  ['It reads twice. Want me to cache the parsed schema between calls?', 'yes', 'Cache the parsed schema between calls'],
  ['- **[F]ix** the three broken links\n- **[D]one**', 'F', 'Fix the three broken links'],
  [
    'Saved. Ready to port the invoice module to the streaming writer, or want to discuss it first?',
    'yes',
    'Port the invoice module to the streaming writer',
  ],
  [
    'Sort the branches by age, then cache their parents. Want me to sketch a design note?',
    'can we just implement both?',
    'Sort the branches by age, then cache their parents.',
  ],
  [
    "Green. Once it is merged, I'll port the invoice module to the streaming writer. Or say stop, and I will close the whole export series.",
    'merged',
    'Port the invoice module to the streaming writer.',
  ],
  ['Merged.', 'https://example.org/acme/rows/issues/7', 'Issue 7'],
  ['Merged.', 'ok, can you add retries to the upload client? Thanks.', 'Add retries to the upload client'],
  ['Merged.', 'Implement the following plan:\n\n# Plan: Split the parser\n\nMove it.', 'Split the parser'],
  ['Merged.', '$ ./run.sh --all -v\nKeyError: missing locale', 'Fix KeyError: missing locale'],
  ['Merged.', '[lint] src/rows.py:4:1: unused import\n[lint] 1 issue', 'Fix rows.py:4:1: unused import'],
  ['Merged.', 'al@box app % make upload\nsent 3 of 9\nwaiting', 'Look into the output of make upload'],
  ['Merged.', '=== Totals ===\nrows: 0\nno rows were read', 'Look into the output “no rows were read”'],
  ['Merged.', '$ make\nerror: 500\n\ncan we print the response body too?', 'Print the response body too'],
])('after “%s”, names the task “%s” for its work', async (reply, request, title) => {
  expect((await draft(new ClaudeLog().request('Well?').reply(reply).request(request))).title).toBe(title);
});

describe('a request that a stranger could not act on', () => {
  const findKinds = (request, inReplyTo = '') => {
    const text = { background: [], inReplyTo, request, requirements: '', environment: '', rubric: '' };
    return findUnclearRequest(createTaskCheckContext({ text, parts: {} })).map(({ kind }) => kind);
  };

  it.each([
    ['Apply them both in separate commits', ''],
    ['Apply them both in separate commits', 'Shall I apply both fixes?'],
    ['batch 2', 'Batch 1 is finished, and the whole suite passes.'],
    ['Fix #41', ''],
    ['Verify the state of the docs, then move on to batch 2', ''],
    ['merged', ''],
    ['continue', 'Done.'],
    ['Make it faster', ''],
    ['Add the tests you listed', ''],
    ['/tidy', ''],
    ['@docs/spec.md', ''],
  ])('is “%s” in reply to “%s”', (request, reply) => expect(findKinds(request, reply)).toEqual(['unclear-request']));

  it.each([
    ['Apply them both in separate commits', FINDINGS],
    ['batch 2', BATCHES],
    ['yes', 'Shall I add logging?'],
    ['Fix CI', ''],
    ['Build phase 2: paginate the invoice endpoint', ''],
    ['Fix the handler', ''],
    ['Use Python 3', ''],
    ['Commit the changes', ''],
    ['Run both test suites', ''],
    ['Find the TODOs and fix them', ''],
    ['Fix #41: the exporter drops the last row', ''],
    ['按日期排序', ''],
  ])('is not “%s” in reply to “%s”', (request, reply) => expect(findKinds(request, reply)).toEqual([]));
});

it('reports an instruction that spells out the change, but not one that names a part of it', async () => {
  const lines = [
    'def mean_score(scores):',
    '    known = [score for score in scores if score is not None]',
    '    return sum(known) / max(len(known), 1)',
  ];
  const code = `${lines.join('\n')}\n`;
  const { writer, put, home } = smallStudy();
  writer.request('How would you average scores?').reply(`Like so:\n\n\`\`\`\n${code}\`\`\`\n\nShall I add it?`);
  writer.request('yes').write('mean.py', code);
  put('mean.py', code);
  const { api } = await newApi();
  const { id } = await api.tasks.cut({ session: writer.reply('Added.').save(home), at: 5 });
  const findLeaks = async () =>
    (await api.check.problems({ task: id })).problems.filter(({ kind }) => kind === 'leaked-solution');
  expect(await findLeaks()).toMatchObject([
    { place: { section: 'inReplyTo' }, message: expect.stringContaining('3 of the 3 lines') },
  ]);
  await api.tasks.edit({ id, fields: { inReplyTo: `Shall I add \`${lines[0]}\`, skipping missing scores?` } });
  // The history arm is still given the reply as it was.
  expect(await findLeaks()).toMatchObject([{ place: { part: 'dialogue' } }]);
});

it('reports an issue that only the recorded agent read, and attaches it', async () => {
  const { writer, put, home } = smallStudy();
  writer.request('Have a look at the newest bug report.');
  writer
    .bash('gh api repos/acme/row-export-tool/issues/7 2>&1', { output: 'The last row is dropped.' })
    .write('rows.py', 'x = 1\n');
  put('rows.py', 'x = 1\n');
  writer.bash('gh run view 12', { output: 'success' }).reply('Fixed.');
  const { api } = await newApi();
  const { id } = await api.tasks.cut({ session: writer.save(home), at: 4 });
  const findOutside = async () =>
    (await api.check.problems({ task: id })).problems.flatMap(({ action }) => action?.outside ?? []);
  expect(await findOutside()).toEqual(['gh api repos/acme/row-export-tool/issues/7']);
  await api.check.attach({ id, outside: 'gh api repos/acme/row-export-tool/issues/7' });
  const [path] = (await api.tasks.get({ id })).attachments;
  expect((await api.tasks.file({ id, part: 'attachments', path })).view.text).toBe('The last row is dropped.');
  expect((await api.check.problems({ task: id })).problems.map(({ kind }) => kind)).toEqual(['bad-rubric']);
});

describe('what the instruction names outside the project', () => {
  async function cutAfter(request, work) {
    const { writer, home } = smallStudy();
    work(writer.request(request));
    const { api } = await newApi();
    const { id } = await api.tasks.cut({ session: writer.reply('Read.').save(home), at: 4 });
    const { problems } = await api.check.problems({ task: id });
    const { attachments } = await api.tasks.get({ id });
    return { attachments, outside: problems.flatMap(({ action }) => action?.outside ?? []) };
  }
  const readIssue = (log) => log.bash('gh issue view 7', { output: 'The last row is dropped.' });

  it.each(['Fix #7', 'Fix https://example.org/acme/rows/issues/7.', 'Fix all of https://example.org/acme/rows/issues'])(
    'is attached for “%s”',
    async (request) => {
      expect(await cutAfter(request, readIssue)).toEqual({ attachments: ['gh issue view 7'], outside: [] });
    },
  );

  it.each([
    ['Fix https://example.org/acme/rows/issues', 'gh issue list --json number,body'],
    ['Copy the header of https://example.org/acme/charts', 'gh api repos/acme/charts/readme'],
  ])('is attached for “%s”, which the agent read with `%s`', async (request, command) => {
    const { attachments, outside } = await cutAfter(request, (log) => log.bash(command, { output: 'Text.' }));
    expect([attachments.length, outside]).toEqual([1, []]);
  });

  it('gives the task its title, if the request is only the link', async () => {
    const { writer, home } = smallStudy();
    writer.request('https://example.org/acme/rows/issues/7');
    writer.bash('gh issue view 7', { output: 'title:\tThe last row is dropped\nstate:\tOPEN' });
    const { api } = await newApi();
    const { title } = await api.tasks.cut({ session: writer.reply('Read.').save(home), at: 4 });
    expect(title).toBe('Issue 7: The last row is dropped');
  });

  it('is not an issue whose number is part of another', async () => {
    expect(await cutAfter('Support version 3.7 and 170 rows', readIssue)).toEqual({
      attachments: [],
      outside: ['gh issue view 7'],
    });
  });

  it('is left to the author if it holds credentials, or was read only after the agent had changed it', async () => {
    const work = (log) =>
      log
        .read('/home/ana/.aws/credentials', '[default]\n')
        .edit('/home/ana/notes.md', 'old', 'new')
        .read('/home/ana/notes.md', 'new\n');
    expect(await cutAfter('Follow /home/ana/notes.md, and see /home/ana/.aws/credentials', work)).toEqual({
      attachments: [],
      outside: ['/home/ana/.aws/credentials', '/home/ana/notes.md'],
    });
  });
});

it('does not count the agent’s own screenshots and scratch files as outside the task', async () => {
  const log = new ClaudeLog().request('Check the footer.');
  log.tool('mcp__browser__take_screenshot', { filePath: '/tmp/footer.png' }).read('/tmp/footer.png', 'x');
  log.read('/tmp/claude-1000/project/tasks/b1.output', 'x').read('/tmp/design.txt', 'x');
  expect(collectSessionEvidence(await readLog(log.save()), 1).outside).toEqual([{ place: '/tmp/design.txt' }]);
});

it.each([
  ['rebase onto main', true, 1],
  ['revisit all of the changes', true, 1],
  ['rebase onto main', false, 0],
  ['add retries, and commit them', true, 0],
])('for “%s”, with the checked-out commit lost: %s, reports %i missing history', (request, isLost, found) => {
  const text = { background: [], inReplyTo: '', request, requirements: '', environment: '', rubric: '' };
  const provenance = { files: [], warnings: isLost ? [`The commit that was checked out ${LOST_COMMIT}.`] : [] };
  expect(findAbsentReferences(createTaskCheckContext({ text, provenance, parts: {} }))).toHaveLength(found);
});

it('counts a ticket that was read through a tool, and a pull request, as outside the task', async () => {
  const log = new ClaudeLog().request('See OPS-12 and pull request 8.');
  log.tool('mcp__tracker__get_issue', { id: 'OPS-12' }, { text: 'Rows are dropped.' });
  log.bash('gh pr diff 8', { output: '+ x' }).bash('gh pr view --json url', { output: '{}' });
  const { outside } = collectSessionEvidence(await readLog(log.reply('Read.').save()), 1);
  expect(outside).toEqual([{ place: 'mcp__tracker__get_issue id: OPS-12' }, { place: 'gh pr diff 8' }]);
});

it('keeps the original of a reworded request, for citations too', async () => {
  const { api } = await newApi();
  const { id } = await api.tasks.cut({ session: smallStudy().log, at: 3 });
  const rubric = RUBRIC.replace('request: 1, quote: Never change the seed', 'request: 3, quote: Write notes');
  await api.tasks.edit({ id, fields: { request: 'Record the random seed in a new file.', rubric } });
  const { instruction, originalRequest, provenance } = await api.tasks.get({ id });
  expect(instruction).not.toContain('Write notes');
  expect([originalRequest, provenance.request]).toEqual(Array(2).fill('Write notes.\n在笔记里说明随机种子。'));
  expect((await api.check.problems({ task: id })).problems).toEqual([]);
});

it('finds the original request of an older task in its sources', () => {
  const provenance = { cut: { request: 2 }, sources: [{ request: 2, text: 'yes\n\nShall I?' }] };
  expect(findOriginalRequest({ text: { request: 'yes' }, provenance })).toBe('yes');
  expect(findOriginalRequest({ text: { request: 'Add logging.' }, provenance })).toBe('yes\n\nShall I?');
});
