// Runs the hook in this process with a clock of the test's own, and reads back what it recorded.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { recordPrompt } from '../../src-main/features/recorder/capture/record-prompt';
import { listRecordedCuts } from '../../src-main/features/recorder/cuts/list-cuts';
import { readRecorderStatus } from '../../src-main/features/recorder/status';
import { folderWith, writeFiles } from '../support/files.js';
import { stateOfCut } from './folder-state.js';

export const LOOK_MS = 50;
const LOGGING_MS = 10;

/** A session as a reader gives it, with only what matching looks at. */
export function sessionOf(fields, requests) {
  const numbered = requests.map((request, index) => ({ n: index + 1, earliest: request.time, ...request }));
  return { nativeId: 'one', entries: [], events: [], timesReliable: true, ...fields, requests: numbered };
}

export class Recording {
  requests = [];
  /** An hour ahead, so that the test's files count as long settled. */
  time = Date.now() + 3_600_000;

  constructor({ files, root = folderWith(files), library, agent = 'claude-code', id = 'one' } = {}) {
    Object.assign(this, { root, agent, id, library: library ?? path.join(folderWith(), 'library') });
  }

  at = (name) => path.join(this.root, name);

  write(files) {
    writeFiles(this.root, files);
    return this;
  }

  /** The hook alone, as for a prompt that never became a request. */
  hook(prompt, start, { now = () => start + LOOK_MS, env = {}, ...input } = {}) {
    const { library, agent, id, root } = this;
    recordPrompt({ library, agent, env, start, now, input: { session_id: id, cwd: root, prompt, ...input } });
    return this;
  }

  /** A request and its hook, in the order that this agent has them. */
  ask(text = 'Go on.', { start = (this.time += 1000), ...options } = {}) {
    const time = this.agent === 'claude-code' ? start - LOGGING_MS : start + LOOK_MS + LOGGING_MS;
    this.requests.push({ text, time });
    return this.hook(text, start, options);
  }

  session(fields, requests = this.requests) {
    return sessionOf({ format: this.agent, nativeId: this.id, root: this.root, ...fields }, requests);
  }

  cuts = (session = this.session()) => listRecordedCuts(this.library, session);

  /** The folder at each recorded cut, by request. */
  states = (session) => Object.fromEntries(this.cuts(session).map((cut) => [cut.request, stateOfCut(cut)]));

  latest = () => this.states()[this.requests.length];

  faults = () => readRecorderStatus(this.library).faults.map(({ message }) => message);
}

/** A clock that reaches the hook's limit once it has been read so many times. */
export function runningOut(start, readings) {
  return () => (readings-- > 0 ? start + LOOK_MS : start + 10_000);
}

/** Longer than a tick of the kernel's clock, so that the next change gets a later ctime. */
export const tick = () => sleep(30);
