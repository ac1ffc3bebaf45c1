import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { ClaudeLog } from './claude-log.js';
import { folderWith, ROOT } from './files.js';

export const goal = (words) => `<command-name>/goal</command-name>\n<command-args>${words}</command-args>`;
const REJECTION = `The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n`;
const TEAMMATE = 'Another Claude session sent a message:\n<teammate-message teammate_id="a">Hi</teammate-message>';

export const BEFORE_CUT = 'The old checkpoints stay where they are until the grant report has gone out.';
export const AFTER_CUT = 'The manual now has one page for each of the seven training stages.';

/**
 * Cutpoint 0.1.0 missed the goal and the rejection, and counted the teammate. Its requests 1 to 4 are today's 2, none,
 * 4 and 5.
 */
export function renumberedLog() {
  const log = new ClaudeLog({ cwd: '/home/lab/renumbered' });
  log.user(goal('It trains')).write('a.txt', 'a\n').reply('It does.');
  log.request('Never change the seed.');
  log.tool('Bash', { command: 'rm -r runs' }, { error: `${REJECTION}Never delete the runs folder.` });
  log.write('c.txt', 'c\n').reply(BEFORE_CUT).user(TEAMMATE).reply('Noted.');
  log.request('Add a manual in docs.md').write('docs.md', 'Manual\n').reply(AFTER_CUT);
  return log.request('Shorten it, and add a zebrafish').write('fish.txt', 'fish\n').reply('Done.');
}

/** What that release stored of the log: a library, a task folder and a pack. Task `id` was cut at the manual. */
export function unpackRenumbered() {
  const folder = folderWith();
  const archive = path.join(ROOT, 'fixtures/renumbered/0.1.0.tar.gz');
  execFileSync('tar', ['-xzf', archive, '-C', folder, '--no-same-owner']);
  const [library, task, pack] = ['library', 'task', 'session.cutpack'].map((name) => path.join(folder, name));
  return { ...JSON.parse(fs.readFileSync(path.join(folder, 'facts.json'), 'utf8')), library, task, pack };
}
