// Every command here says whether it ran.
import { expect, test } from 'vitest';
import { listCommands } from '../../src-main/features/sessions/shared/session';
import { readLog } from '../../src-main/features/sessions/read';
import { ClaudeLog } from '../support/claude-log.js';
import { CodexLog } from '../support/codex-log.js';
import { OpenCodeLog } from '../support/opencode-log.js';
import { asLines, eventsOf, readSaved, saved } from '../support/session-views.js';

const ranIn = async (log) => listCommands((await readLog(log)).entries);
const ran = (total) => Array.from({ length: total }, (_, index) => `ran ${index + 1}`);
const REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected.";

test('Claude Code', async () => {
  const log = new ClaudeLog().request('Go');
  for (const error of [
    `${REJECTED} To tell you how to proceed, the user said:\nlater`,
    'Permission to use Bash with command rm -rf build has been denied.',
    'PreToolUse:Bash hook error: [guard.sh]: interrupts are not allowed',
    'This command requires approval',
    'Use rg in place of grep.',
    '<tool_use_error>Cancelled: parallel tool call Bash(make) errored</tool_use_error>',
  ])
    log.bash('blocked', { error });
  log
    .bash('ran 1', { exitCode: 1, output: 'Permission to use it was denied' })
    .bash('ran 2', { error: 'Command timed out after 2m 0.0s' })
    .bash('ran 3', { error: REJECTED })
    .tool('PowerShell', { command: 'ran 4' })
    .tool('Monitor', { command: 'ran 5' })
    .tool('mcp__desktop-commander__start_process', { command: 'ran', args: ['6'] })
    .tool('mcp__ide__execute_terminal_command', { command: 'ran 7' }, { error: 'It failed.' })
    .tool('mcp__shell__run', { command: 'blocked' }, { error: 'Permission to use mcp__shell__run has been denied.' })
    .tool('SlashCommand', { command: '/review' })
    .tool('mcp__notes__memory', { command: 'view' });
  expect(await ranIn(log.save())).toEqual(ran(7));
});

test('Claude Code before it marked denials, whose rejected command replay still reckons with', async () => {
  const log = new ClaudeLog().request('Go').bash('blocked', { error: REJECTED }).bash('ran 1', { error: 'No rule.' });
  const session = await readSaved(log.text().replaceAll('2.1.358', '1.0.53'));
  expect([listCommands(session.entries), eventsOf(session, 'command').length]).toEqual([ran(1), 2]);
  expect(session.notices).toMatchObject([{ message: expect.stringContaining('may have been interrupted') }]);
});

test('Codex', async () => {
  const log = new CodexLog().request('Go');
  const running = (id) => `Process running with session ID ${id}\nOutput:\n`;
  log.call('exec_command', { cmd: 'blocked' }).output('Command blocked by PreToolUse hook: no.');
  log.call('shell', { command: ['blocked'] }).output("`/bin/bash -lc 'blocked'` rejected: policy forbids it");
  log.call('mcp__box__run_command', { command: 'ran 1' }).output('ok');
  log.call('exec_command', { cmd: 'bash -i' }).output(running(7));
  log.call('write_stdin', { session_id: 7, chars: 'ran 2\n' }).output(running(7));
  log.call('exec_command', { cmd: 'cat' }).output(running(8));
  log.call('write_stdin', { session_id: 8, chars: 'mere text\n' }).output(running(8));
  log.item('McpToolCall', { id: 'm', server: 'box', tool: 'exec', arguments: { cmd: 'ran 3' }, status: 'completed' });
  expect(await ranIn(log.save())).toEqual(['ran 1', 'bash -i', 'ran 2', 'cat', 'ran 3']);
});

test('Gemini CLI', async () => {
  const toolCalls = [
    ['run_shell_command', 'blocked', 'error', 'Tool execution denied by policy.'],
    ['run_shell_command', 'blocked', 'error', 'Tool "run_shell_command" not found in registry.'],
    ['run_shell_command', 'ran 1', 'success', 'Output: no\nExit Code: 2'],
    ['mcp_box_execute_command', 'ran 2', 'success', 'ok'],
    ['run_shell_command', 'blocked', 'awaiting_approval', ''],
  ].map(([name, command, status, output], id) => {
    return { id: `${id}`, name, args: { command }, status, result: [{ functionResponse: { response: { output } } }] };
  });
  const timestamp = '2026-01-05T00:00:00Z';
  const messages = [
    { id: 'u', timestamp, type: 'user', content: 'Go' },
    { id: 'g', timestamp, type: 'gemini', content: '', toolCalls },
  ];
  const log = saved(JSON.stringify({ sessionId: 'g1', projectHash: 'a', messages }), 'session.json');
  expect(await ranIn(log)).toEqual(ran(2));
});

test('OpenCode', async () => {
  const log = new OpenCodeLog()
    .request('Go')
    .tool('bash', { command: 'blocked' }, { status: 'error', error: 'Error: a plugin says no' })
    .tool('bash', { command: 'ran 1' }, { status: 'error', error: 'Tool execution aborted' })
    .tool('box_run_command', { command: 'ran 2' });
  expect(await ranIn(log.saveExport())).toEqual(ran(2));
});

test('pi', async () => {
  const messages = [
    ['bash', 'blocked', 'Dangerous, and so stopped by an extension'],
    ['bash', 'ran 1', 'Command not allowed here\n\nCommand exited with code 1'],
    ['powershell', 'ran 2', 'Command timed out after 5 seconds'],
  ].flatMap(([name, command, text]) => [
    {
      role: 'assistant',
      stopReason: 'toolUse',
      content: [{ type: 'toolCall', id: text, name, arguments: { command } }],
    },
    { role: 'toolResult', toolCallId: text, isError: true, content: [{ type: 'text', text }] },
  ]);
  const timestamp = '2026-01-05T00:00:00Z';
  const rows = [{ role: 'user', content: 'Go' }, ...messages].map((message) => ({
    type: 'message',
    timestamp,
    message,
  }));
  expect(await ranIn(saved(asLines([{ type: 'session', id: 'p', cwd: '/study', timestamp }, ...rows])))).toEqual(
    ran(2),
  );
});

test('a trajectory', async () => {
  const calls = [
    ['Bash', 'blocked', 'Permission to use Bash has been denied.'],
    ['PowerShell', 'ran 1', 'ok'],
  ].map(([function_name, command, content]) => ({
    source: 'agent',
    message: '',
    tool_calls: [{ tool_call_id: 'c', function_name, arguments: { command } }],
    observation: { results: [{ source_call_id: 'c', content }] },
  }));
  const steps = [{ source: 'user', message: 'Go' }, ...calls].map((step, index) => ({ step_id: index + 1, ...step }));
  const trajectory = { schema_version: 'ATIF-v1.7', agent: { name: 'a' }, steps };
  expect(await ranIn(saved(JSON.stringify(trajectory), 'trajectory.json'))).toEqual(ran(1));
});
