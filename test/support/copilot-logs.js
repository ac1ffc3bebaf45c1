// Records of Copilot's logs: the stream of events, and VS Code's chat.
export const START = Date.UTC(2026, 0, 5);
export const ROOT = '/work/project';

export const said = (content, more) => ['user.message', { content, ...more }];

export const called = (toolName, args, content = '', more) => [
  ['tool.execution_start', { toolCallId: 'c', toolName, arguments: args }],
  ['tool.execution_complete', { toolCallId: 'c', success: true, result: { content }, ...more }],
];

/** Each event is `[type, data, envelope]`. Event `n`, from 1, is logged at second `n` with the id `n`. */
export function eventRows(events, header) {
  const start = ['session.start', { sessionId: 'c1', version: 1, context: { cwd: ROOT }, ...header }];
  return [start, ...events].map(([type, data, envelope], n) => ({
    ...{ type, data, id: `${n}`, timestamp: new Date(START + n * 1000).toISOString() },
    ...envelope,
  }));
}

export const EDITED = 'The following files were successfully edited:';

/** Turn `n` is sent at minute `n` and takes 20 seconds. Each call is `[name, arguments, result]`. */
export function chatTurn(n, text, calls = [], more = {}) {
  const toolCalls = calls.map(([name, args], at) => ({ id: `c${at}`, name, arguments: JSON.stringify(args) }));
  const results = calls.flatMap(([, , value], at) => (value ? [[`c${at}`, { content: [{ value }] }]] : []));
  const metadata = {
    cacheKey: `file://${ROOT}`,
    toolCallRounds: [{ response: 'Done.', toolCalls }],
    toolCallResults: Object.fromEntries(results),
  };
  return {
    requestId: `r${n}`,
    timestamp: START + n * 60_000,
    message: { text },
    response: calls.map((_, at) => ({ kind: 'toolInvocationSerialized', toolCallId: `shown${at}` })),
    result: { timings: { totalElapsed: 20_000 }, metadata },
    ...more,
  };
}

export const chat = (requests, more) => ({
  version: 3,
  responderUsername: 'Copilot',
  sessionId: 'v1',
  requests,
  ...more,
});
