// On macOS, `git`, `python3` and `cc` in /usr/bin only start Apple's developer tools, or offer to install them.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { systemEnv } from './disk';

let developerFolder: string | undefined;

/** Where the tools really are. That there are none is not remembered, since the user may then install them. */
export function findDeveloperFolder(): string | undefined {
  if (developerFolder) return developerFolder;
  const { status, stdout } = spawnSync('xcode-select', ['--print-path'], { env: systemEnv(), encoding: 'utf8' });
  return (developerFolder = status === 0 ? stdout.trim() : undefined);
}

/** Whether starting it would only open Apple's dialog. */
export function isAppleStub(name: 'git' | 'python3'): boolean {
  if (process.platform !== 'darwin' || findDeveloperFolder()) return false;
  return (
    process.env.PATH?.split(path.delimiter).find((folder) => fs.existsSync(path.join(folder, name))) === '/usr/bin'
  );
}
