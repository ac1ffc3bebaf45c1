// Writes Factory Droid's logs.
import { asLines } from './session-views.js';

export class DroidLog {
  constructor({ id = 'droid-main', cwd = '/work/project', start = Date.UTC(2026, 0, 5), ...header } = {}) {
    this.now = start;
    this.rows = [{ type: 'session_start', id, sessionTitle: 'New Session', version: 2, cwd, ...header }];
  }

  message(role, content, more) {
    const timestamp = new Date((this.now += 1000)).toISOString();
    this.rows.push({ type: 'message', id: `m${this.rows.length}`, timestamp, message: { role, content, ...more } });
    return this;
  }

  request(...texts) {
    return this.message(
      'user',
      texts.map((text) => ({ type: 'text', text })),
    );
  }

  reply(text) {
    return this.message('assistant', [{ type: 'text', text }]);
  }

  call(name, input) {
    this.lastCall = `call${this.rows.length}`;
    return this.message('assistant', [{ type: 'tool_use', id: this.lastCall, name, input }]);
  }

  tool(name, input, content = '{"success":true}', more = {}) {
    return this.call(name, input).message('user', [
      { type: 'tool_result', tool_use_id: this.lastCall, content, ...more },
    ]);
  }

  text() {
    return asLines(this.rows);
  }
}
