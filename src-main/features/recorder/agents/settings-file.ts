// Reads and replaces an agent's settings file, which is the user's own and may be a link into their dotfiles.
import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { badInput } from '../../../lib/errors';
import { writeAtomic } from '../../../lib/node/atomic-write';
import { realPath, tryLstat, tryStat } from '../../../lib/node/disk';
import { detectUtf16 } from '../../../lib/node/text';
import { listIfExists, readIfExists, unlessSystemError } from '../store/snapshot-store';
import type { HookAgent } from './agents';

const MAX_LINKS = 40;

export interface AgentSettingsFile {
  /** As the agent knows it. */
  file: string;
  /** Where its links lead. */
  target: string;
  /** Undefined if there is no such file. */
  text?: string;
}

export const agentSettingsPath = (agent: HookAgent): string =>
  path.resolve(...agent.settings(process.env, os.homedir()));

/** Follows a link to a file that does not exist yet too, which `realpath` does not. */
function resolveLinks(file: string): string {
  let target = realPath(file);
  for (let links = 0; tryStat(path.dirname(target))?.isDirectory(); links++) {
    if (!tryLstat(target)?.isSymbolicLink()) break;
    if (links > MAX_LINKS) throw badInput(`${file} is a link that leads back to itself.`);
    target = realPath(path.resolve(path.dirname(target), fs.readlinkSync(target)));
  }
  return target;
}

export function readAgentSettings(agent: HookAgent): AgentSettingsFile {
  const file = agentSettingsPath(agent);
  const target = resolveLinks(file);
  if (tryStat(target)?.isFile() === false) throw badInput(`${file} is not a file.`);
  const bytes = readIfExists(target);
  if (bytes && (detectUtf16(bytes) || !isUtf8(bytes))) {
    throw badInput(`${file} is not UTF-8, which ${agent.title} needs. Save it as UTF-8.`);
  }
  return { file, target, text: bytes?.toString() };
}

/** A rename would replace even a read-only file, which its owner wants left alone. */
export function checkSettingsWritable({ file, target, text }: AgentSettingsFile): void {
  let existing = target;
  while (!tryStat(existing)) existing = path.dirname(existing);
  const stat = fs.statSync(existing);
  if (text === undefined && !stat.isDirectory()) {
    throw badInput(`${file} cannot be made, since ${existing} is not a folder.`);
  }
  const isWritable = unlessSystemError(() => {
    if (stat.isFile()) fs.accessSync(path.dirname(existing), fs.constants.W_OK);
    fs.accessSync(existing, fs.constants.W_OK);
    return (stat.mode & 0o222) !== 0;
  });
  if (isWritable) return;
  throw badInput(`${file} is read-only. Make it writable, or name another agent with --agent.`);
}

function checkUnchanged({ file, target, text }: AgentSettingsFile): void {
  if (readIfExists(target)?.toString() === text) return;
  throw badInput(`${file} changed while Cutpoint was editing it, and was left alone. Try again.`);
}

export function writeAgentSettings(settings: AgentSettingsFile, text: string): void {
  const { target } = settings;
  const stat = tryStat(target);
  if (stat && stat.nlink > 1) {
    // A rename would break its hard links.
    checkUnchanged(settings);
    return fs.writeFileSync(target, text, { flush: true });
  }
  fs.mkdirSync(path.dirname(target), { recursive: true, mode: 0o700 });
  writeAtomic(target, (temporary) => {
    fs.writeFileSync(temporary, text, { mode: 0o600, flag: 'wx', flush: true });
    if (stat) fs.chmodSync(temporary, stat.mode & 0o777);
    if (stat && process.getuid?.() === 0) fs.chownSync(temporary, stat.uid, stat.gid);
    checkUnchanged(settings);
  });
}

/** Removes the folder too, if installing made it and it is empty. */
export function removeAgentSettings(settings: AgentSettingsFile, made: 'file' | 'folder'): void {
  const folder = path.dirname(settings.target);
  checkUnchanged(settings);
  fs.rmSync(settings.target);
  if (made === 'folder' && listIfExists(folder).length === 0) fs.rmdirSync(folder);
}
