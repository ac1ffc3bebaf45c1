// Recognises the logs of agents that Cutpoint does not read, just well enough to name them in a refusal.
import path from 'node:path';
import { CutpointError } from '../../../lib/errors';
import { decodeText } from '../../../lib/node/text';

const MAX_SEARCHED_BYTES = 16_384;

/** All of an agent's marks are near the start of its logs. Quotes in a message are escaped, so they do not match. */
const LOG_MARKS: [agent: string, ...marks: RegExp[]][] = [
  ['Aider', /^\s*# aider chat started at /],
  ['Amp', /"id":\s*"T-[\da-f]{8}-/, /"(messages|created)":/],
  ['Antigravity', /"step_index":\s*\d/, /"source":\s*"(USER_EXPLICIT|SYSTEM|MODEL)"/],
  ['Cline or a fork of it', /^\s*\[/, /"ts":\s*\d+/, /"type":\s*"say"/],
  ['Cline or a fork of it', /^\s*\[/, /"role":\s*"user"/, /"(text|content)":\s*"<(task|environment_details)>/],
  ['Continue', /"sessionId":/, /"workspaceDirectory":/, /"history":/],
  [
    '`droid exec` in its stream format',
    /"session_id":/,
    /"type":\s*"(tool_call|completion)"/,
    /"(toolName|finalText)":/,
  ],
  ['Goose', /"working_dir":/, /"(message_count|conversation)":/],
  ['Hermes', /"role":/, /"tool_name":/, /"display_kind":/],
  ['Kiro', /"kind":\s*"(Prompt|AssistantMessage)"/, /"message_id":/],
  ['Kiro', /"session_id":/, /"session_state":/, /"cwd":/],
  ['Mistral Vibe', /"role":/, /"injected":\s*(true|false)/],
  ['Windsurf', /"type":\s*"(user_input|planner_response)"/, /"(user_input|planner_response)":\s*\{/],
];

const DATABASE_TABLES: [agent: string, ...tables: string[]][] = [
  ['Antigravity', 'trajectory_meta', 'steps'],
  ['Crush', 'sessions', 'messages', 'files', 'goose_db_version'],
  ['Hermes', 'sessions', 'messages', 'schema_version', 'messages_fts'],
  ['Goose', 'sessions', 'messages', 'schema_version'],
  ['Kiro', 'conversations_v2'],
  ['Kiro or Amazon Q', 'conversations', 'auth_kv'],
];

/** The logs whose names no search for a known format would open. */
export const isUnreadLogName = (file: string): boolean =>
  /^(\.aider\.chat\.history\.md|(sessions|crush)\.db|data\.sqlite3)$/.test(path.basename(file));

function refuse(log: string, agent: string | undefined): void {
  if (agent) throw new CutpointError('not-a-session', `${log} is a log of ${agent}, which Cutpoint does not read.`);
}

/** Only for a file that no format has detected. */
export function refuseUnreadLog(log: string, firstBytes: Buffer): void {
  const start = decodeText(firstBytes.subarray(0, MAX_SEARCHED_BYTES));
  refuse(log, LOG_MARKS.find(([, ...marks]) => marks.every((mark) => mark.test(start)))?.[0]);
}

export function refuseUnreadDatabase(log: string, tables: Set<unknown>): void {
  refuse(log, DATABASE_TABLES.find(([, ...names]) => names.every((name) => tables.has(name)))?.[0]);
}
