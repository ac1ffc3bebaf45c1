// Months of one person's work: logs of about 1 MB in the agent's own folder, and the projects that they worked on.
import path from 'node:path';
import { ClaudeLog } from '../test/support/claude-log.js';
import { writeFiles } from '../test/support/files.js';

export const REQUESTS = 20;
const STEPS = 5;
const SESSIONS_A_PROJECT = 50;
const FILES_A_PROJECT = 100;
const COMMONEST = 'the to a and of in is it that for with test train model data run file seed loss error'.split(' ');
const VOCABULARY = 50_000;

/** Words are as uneven as in real text: the commonest is in most passages, and most are in few. */
function prose() {
  let state = 1;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const letters = (n) =>
    [...(n * 7919 + 26 ** 3).toString(26)].map((digit) => 'etaoinshrdlcumwfgypbvkjxqz'[parseInt(digit, 26)]);
  const vocabulary = Array.from({ length: VOCABULARY }, (_, n) => COMMONEST[n] ?? letters(n).reverse().join(''));
  return (words) => Array.from({ length: words }, () => vocabulary[Math.floor(VOCABULARY ** random()) - 1]).join(' ');
}

/** Returns how many bytes the logs have. Every hundredth session says `needle`. */
export function writeSessions(folder, home, sessions) {
  const text = prose();
  let bytes = 0;
  for (let n = 0; n < sessions; n++) {
    const cwd = path.join(folder, `project-${Math.floor(n / SESSIONS_A_PROJECT)}`);
    if (n % SESSIONS_A_PROJECT === 0) {
      const files = Array.from({ length: FILES_A_PROJECT }, (_, at) => [`src/m${at % 10}/f${at}.py`, text(300)]);
      writeFiles(cwd, Object.fromEntries(files));
    }
    const log = new ClaudeLog({ cwd, id: `session-${n}`, start: Date.UTC(2025, 0, 5) + n * 3_600_000 });
    for (let request = 1; request <= REQUESTS; request++) {
      log.request(`${text(30)}${n % 100 === 0 && request === 2 ? ' needle' : ''}`);
      log.write(`notes/${n}-${request}.md`, text(250));
      for (let step = 0; step < STEPS; step++) log.reply(text(40)).bash(`echo ${text(4)}`, { output: text(720) });
    }
    log.save(home);
    bytes += log.text().length;
  }
  return bytes;
}
