// Logs a generated session as Codex does: each tool runs inside a script, and has a record of its own.
import path from 'node:path';
import { LogFile, SESSION, textOf } from './log-file.js';

const USAGE = {
  input_tokens: 11533,
  cached_input_tokens: 8649,
  cache_write_input_tokens: 0,
  output_tokens: 59,
  reasoning_output_tokens: 11,
  total_tokens: 11592,
};

export class Codex {
  #ordinal = 0;
  #turn;

  constructor(home, cwd) {
    this.log = new LogFile(
      path.join(home, '.codex/sessions/2025/01/06', `rollout-2025-01-06T00-00-00-${SESSION}.jsonl`),
    );
    this.cwd = cwd;
    const meta = { id: SESSION, timestamp: this.log.stamp(), cwd, originator: 'codex_exec', cli_version: '0.177.3' };
    this.#row('session_meta', { ...meta, source: 'exec', history_mode: 'paginated' });
  }

  request(text) {
    if (this.#turn) this.#row('event_msg', { type: 'task_complete', turn_id: this.#turn });
    this.#turn = this.#newId('turn');
    this.#row('event_msg', { type: 'task_started', turn_id: this.#turn }, 30_000);
    this.#row('turn_context', { turn_id: this.#turn, cwd: this.cwd, approval_policy: 'never', model: 'scripted' });
    this.#sent({ type: 'message', role: 'user', content: [{ type: 'input_text', text }] });
    this.#completed({ type: 'UserMessage', content: [{ type: 'text', text, text_elements: [] }] }, 1);
  }

  reply(text) {
    this.#completed({ type: 'AgentMessage', content: [{ type: 'Text', text }], phase: 'commentary' }, 900);
    this.#sent({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }], phase: 'commentary' });
  }

  read(file) {
    this.run(`cat ${file.name}`, textOf(file));
  }

  edit(file, at, line) {
    const hunk = ` ${file.lines[at - 1]}\n-${file.lines[at]}\n+${line}\n ${file.lines[at + 1]}\n`;
    const change = { type: 'update', unified_diff: `@@ -${at},3 +${at},3 @@\n${hunk}`, move_path: null };
    this.#patch(file, `*** Update File: ${file.name}\n@@\n${hunk}`, change);
  }

  write(file, lines) {
    const added = textOf({ lines: lines.map((line) => `+${line}`) });
    this.#patch(file, `*** Add File: ${file.name}\n${added}`, { type: 'add', content: textOf({ lines }) });
  }

  run(cmd, output) {
    const item = {
      type: 'CommandExecution',
      process_id: String(this.#ordinal),
      command: ['/bin/bash', '-lc', cmd],
      cwd: `file://${this.cwd}`,
      parsed_cmd: [{ type: 'unknown', cmd }],
      source: 'unified_exec_startup',
      status: 'completed',
      aggregated_output: output,
      exit_code: 0,
      duration: { secs: 0, nanos: 634743 },
    };
    this.#script('exec_command', { cmd }, item, { wall_time_seconds: 0.06, exit_code: 0, output });
  }

  #patch(file, section, change) {
    const stdout = `Success. Updated the following files:\n${change.type === 'add' ? 'A' : 'M'} ${file.name}\n`;
    const item = { type: 'FileChange', changes: { [file.path]: change }, status: 'completed', stdout, stderr: '' };
    this.#script('apply_patch', `*** Begin Patch\n${section}*** End Patch`, item, {});
  }

  #script(tool, argument, item, result) {
    const call_id = this.#newId('call');
    const input = `text(await tools.${tool}(${JSON.stringify(argument)}));`;
    this.#sent({ type: 'custom_tool_call', status: 'completed', call_id, name: 'exec', input }, 900);
    const usage = { usage: USAGE, turn_token_usage: USAGE, thread_token_usage: USAGE };
    this.#row('token_usage_record', { thread_id: SESSION, turn_id: this.#turn, model: 'scripted', ...usage });
    this.#completed(item, 60);
    const texts = ['Script completed\nWall time 0.1 seconds\nOutput:\n', JSON.stringify(result)];
    this.#sent({
      type: 'custom_tool_call_output',
      call_id,
      output: texts.map((text) => ({ type: 'input_text', text })),
    });
    this.#row('event_msg', { type: 'token_count', info: { total_token_usage: USAGE, last_token_usage: USAGE } });
  }

  #newId(prefix) {
    return `${prefix}_${String(this.#ordinal).padStart(24, '0')}`;
  }

  #row(type, payload, later) {
    this.log.line({ timestamp: this.log.stamp(later), ordinal: this.#ordinal++, type, payload });
  }

  /** A part of the conversation as the model has it. */
  #sent(item, later) {
    const internal_chat_message_metadata_passthrough = { turn_id: this.#turn };
    this.#row('response_item', { ...item, id: this.#newId('item'), internal_chat_message_metadata_passthrough }, later);
  }

  #completed(item, took) {
    const place = { thread_id: SESSION, turn_id: this.#turn };
    const times = { started_at_ms: this.log.now, completed_at_ms: this.log.now + took };
    this.#row(
      'event_msg',
      { type: 'item_completed', ...place, item: { ...item, id: this.#newId('item') }, ...times },
      took,
    );
  }
}
