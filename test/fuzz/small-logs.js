// The same small session in every format: a request, a file written, a command, a reply and a second request.
import { createHash } from 'node:crypto';
import { ClaudeLog } from '../support/claude-log.js';
import { CodexLog } from '../support/codex-log.js';
import { DroidLog } from '../support/droid-log.js';
import { OpenCode2Log } from '../support/opencode-2-log.js';
import { called as copilotCall, chat, chatTurn, EDITED, eventRows, said as typed } from '../support/copilot-logs.js';
import { query, reply, use } from '../support/cursor-log.js';
import { OpenCodeLog } from '../support/opencode-log.js';

export const ROOT = '/work/project';
export const FILE = `${ROOT}/a.txt`;
export const LAST_REQUEST = 'Go on.';

const stamp = (second) => new Date(Date.UTC(2026, 0, 5, 0, 0, second)).toISOString();

function geminiMessages({ request, content, command }) {
  const called = (name, args, output) => ({
    type: 'gemini',
    content: '',
    toolCalls: [{ id: name, name, args, status: 'success', result: [{ functionResponse: { response: { output } } }] }],
  });
  return [
    { type: 'user', content: [{ text: request }] },
    called('write_file', { file_path: FILE, content }, `Successfully created and wrote to new file: ${FILE}.`),
    called('run_shell_command', { command }, 'Output: (empty)'),
    { type: 'gemini', content: 'Done.' },
    { type: 'user', content: [{ text: LAST_REQUEST }] },
  ].map((message, at) => ({ id: `m${at}`, timestamp: stamp(at), ...message }));
}

const GEMINI_HEADER = { sessionId: 'g1', projectHash: createHash('sha256').update(ROOT).digest('hex') };

const codex =
  (legacy) =>
  ({ request, content, command }) => {
    const log = new CodexLog({ legacy }).request(request).call('apply_patch', '*** Begin Patch\n*** End Patch');
    const changes = { [FILE]: { type: 'add', content } };
    if (legacy) log.event('patch_apply_end', { call_id: log.lastCall, success: true, changes });
    else log.changed(changes);
    log.output('Success.').call('exec_command', { cmd: command });
    if (!legacy) log.ran(command);
    return log.output('Process exited with code 0\nOutput:\n').reply('Done.').request(LAST_REQUEST).rows;
  };

const chatTurns = ({ request, content, command }) => [
  chatTurn(1, request, [
    ['create_file', { filePath: FILE, content }, EDITED],
    ['run_in_terminal', { command }, 'ok'],
  ]),
  chatTurn(2, LAST_REQUEST),
];

/** Each gives the log's records. */
export const SMALL_LOGS = {
  'claude-code': ({ request, content, command }) =>
    new ClaudeLog().request(request).write(FILE, content).bash(command).reply('Done.').request(LAST_REQUEST).rows,
  codex: codex(false),
  'older codex': codex(true),
  'gemini-cli': (said) => [GEMINI_HEADER, ...geminiMessages(said)],
  'gemini-cli in one document': (said) => [{ ...GEMINI_HEADER, messages: geminiMessages(said) }],

  opencode({ request, content, command }) {
    const { info, messages } = new OpenCodeLog()
      .request(request)
      .tool('write', { filePath: FILE, content })
      .tool('bash', { command }, { metadata: { exit: 0 } })
      .reply('Done.')
      .request(LAST_REQUEST);
    return [{ info, messages }];
  },

  'opencode 2'({ request, content, command }) {
    const { info, messages } = new OpenCode2Log()
      .request(request)
      .tool('write', { path: FILE, content })
      .tool('shell', { command }, { metadata: { exit: 0 } })
      .reply('Done.')
      .request(LAST_REQUEST);
    return [{ info, messages }];
  },

  droid: ({ request, content, command }) =>
    new DroidLog()
      .request(request)
      .tool('Create', { file_path: FILE, content })
      .tool('Execute', { command }, '[Process exited with code 0]')
      .reply('Done.')
      .request(LAST_REQUEST).rows,

  pi({ request, content, command }) {
    const called = (name, args) => [
      { role: 'assistant', content: [{ type: 'toolCall', id: name, name, arguments: args }], stopReason: 'toolUse' },
      { role: 'toolResult', toolCallId: name, content: [{ type: 'text', text: '(no output)' }], isError: false },
    ];
    const rows = [
      { role: 'user', content: [{ type: 'text', text: request }] },
      ...called('write', { path: FILE, content }),
      ...called('bash', { command }),
      { role: 'assistant', content: [{ type: 'text', text: 'Done.' }], stopReason: 'stop' },
      { role: 'user', content: LAST_REQUEST },
    ].map((message, at) => ({
      ...{ type: 'message', id: `${at}`, parentId: at > 0 ? `${at - 1}` : null, timestamp: stamp(at + 1) },
      message,
    }));
    return [{ type: 'session', version: 3, id: 'p1', cwd: ROOT, timestamp: stamp(0) }, ...rows];
  },

  'copilot-cli': ({ request, content, command }) =>
    eventRows([
      typed(request),
      ...copilotCall('create', { path: FILE, file_text: content }),
      ...copilotCall('bash', { command }, '<shellId: 0 completed with exit code 0>'),
      ['assistant.message', { content: 'Done.' }],
      typed(LAST_REQUEST),
    ]),
  'copilot-vscode': (said) => [
    { kind: 0, v: chat([]) },
    ...chatTurns(said).map((turn) => ({ kind: 2, k: ['requests'], v: [turn] })),
  ],
  'copilot-vscode in one document': (said) => [chat(chatTurns(said))],
  cursor: ({ request, content, command }) => [
    query(request),
    use('Write', { path: FILE, contents: content }),
    use('Shell', { command }),
    reply('Done.'),
    query(LAST_REQUEST),
  ],

  atif({ request, content, command }) {
    const called = (name, args, result) => ({
      source: 'agent',
      message: '',
      tool_calls: [{ tool_call_id: name, function_name: name, arguments: args }],
      observation: { results: [{ source_call_id: name, content: result }] },
    });
    const steps = [
      { source: 'user', message: request },
      called('Write', { file_path: FILE, content }, `File created successfully at: ${FILE}`),
      called('bash', { command }, 'ok'),
      { source: 'agent', message: 'Done.' },
      { source: 'user', message: LAST_REQUEST },
    ].map((step, at) => ({ step_id: at + 1, timestamp: stamp(at), ...step }));
    return [{ schema_version: 'ATIF-v1.7', session_id: 't1', agent: { name: 'a', extra: { cwd: ROOT } }, steps }];
  },
};
