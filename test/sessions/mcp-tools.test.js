import { describe, expect, it } from 'vitest';
import { readLog } from '../../src-main/features/sessions/read';
import { textsOf } from '../replay/stage.js';
import { ClaudeLog } from '../support/claude-log.js';
import { openReplay } from '../support/replay.js';
import { eventsOf, noticed } from '../support/session-views.js';

const A = '/work/project/a.txt';

/** The session in which these tools were called, each as `[name, input, answer]`. */
async function after(...calls) {
  const log = new ClaudeLog().request('One');
  for (const [name, input, text] of calls) log.tool(name, input, { text });
  const session = await readLog(log.request('Two').save());
  return { session, files: textsOf(openReplay(session).at(2)) };
}

describe('the file tools of ACP', () => {
  const READ = ['mcp__acp__Read', { file_path: A }, 'one\ntwo\n\n\n<system-reminder>\nTake care.\n</system-reminder>'];

  it('read, edit and write', async () => {
    const { session, files } = await after(
      READ,
      ['mcp__acp__Edit', { file_path: A, old_string: 'two', new_string: 'six' }, ''],
      ['mcp__acp__write', { abs_path: '/work/project/b.txt', content: 'new\n' }, ''],
    );
    expect([files, noticed(session)]).toEqual([{ 'a.txt': 'one\nsix\n', 'b.txt': 'new\n' }, {}]);
  });

  it('change nothing when they fail', async () => {
    const failed = ['mcp__acp__Write', { file_path: A, content: 'lost' }, 'Writing file failed: denied'];
    expect((await after(READ, failed)).files).toEqual({ 'a.txt': 'one\ntwo\n' });
  });

  it('do not take a part of a file for the whole', async () => {
    expect((await after(['mcp__acp__Read', { file_path: A, limit: 1 }, 'one\n'])).files).toEqual({});
  });

  it('include a shell', async () => {
    const { session, files } = await after([
      'mcp__acp__Bash',
      { command: 'echo hi > a.txt' },
      'Exited with code 0.Final output:\n\n',
    ]);
    expect([files, eventsOf(session, 'command')[0].exitCode]).toEqual([{ 'a.txt': 'hi\n' }, 0]);
  });
});

describe('the MCP filesystem server', () => {
  const tool = (name, ...rest) => [`mcp__filesystem__${name}`, ...rest];
  const WRITE = tool('write_file', { path: A, content: 'one\ntwo\n' }, `Successfully wrote to ${A}`);
  const DIFF = `\`\`\`diff\nIndex: ${A}\n====\n--- ${A}\toriginal\n+++ ${A}\tmodified\n@@ -1,2 +1,2 @@\n one\n-two\n+six\n\`\`\`\n\n`;

  it('reads, writes, edits and moves', async () => {
    const { session, files } = await after(
      tool('read_text_file', { path: '/work/project/c.txt' }, 'seen\n'),
      WRITE,
      tool('edit_file', { path: A, edits: [{ oldText: '  two', newText: 'six' }] }, DIFF),
      tool('move_file', { source: A, destination: '/work/project/b.txt' }, 'Successfully moved it'),
    );
    expect([files, noticed(session)]).toEqual([{ 'b.txt': 'one\nsix\n', 'c.txt': 'seen\n' }, {}]);
  });

  it('changes nothing in a dry run', async () => {
    const { files } = await after(WRITE, tool('edit_file', { path: A, edits: [], dryRun: true }, DIFF));
    expect(files).toEqual({ 'a.txt': 'one\ntwo\n' });
  });

  it('is not mistaken for another server with tools of the same names', async () => {
    const { session, files } = await after(
      ['mcp__github__read_file', { path: 'a.txt' }, 'remote\n'],
      ['mcp__drive__write_file', { path: 'b.txt', content: 'remote\n' }, '{"id": 7}'],
    );
    expect([files, Object.keys(noticed(session)).length]).toEqual([{}, 2]);
  });
});
