// Reruns opaque commands (those whose effects cannot be parsed) in the sandbox, each on the folder as it was then.
import fs from 'node:fs';
import path from 'node:path';
import { badInput } from '../../lib/errors';
import { removeScratch } from '../../lib/node/disk';
import type { Progress } from '../../lib/progress';
import { oneLine } from '../../lib/words';
import { type FolderEntry, isLarge, isSameEntry, toContent } from '../../platform/folders/folder';
import { scanFolder } from '../../platform/folders/scan';
import { writeEntries } from '../../platform/folders/write-folder';
import { makeScratch, runSandboxed, type SandboxPolicy } from '../../platform/sandbox/sandbox';
import { ABSENT, type ObservedFile, type Sequenced } from './evidence/steps';
import type { Replay } from './replay';
import type { ParsedCommand } from './shell/command-steps';
import { knownText, type ShellEffect } from './shell/effects';
import type { RerunFile } from './store/rerun-files';
import { momentAt } from './timeline';
import { workspaceFiles } from './workspace';

const MAX_COMMANDS = 100;
/** A command gets several times as long as it first took, within these limits. */
const TIME_LIMIT_MS = { least: 20_000, most: 120_000, times: 5 };
/** Git is read from the history. The rest need the network, which the sandbox does not give. */
const NOT_WORTH_RUNNING =
  /^(git|gh|curl|wget|ssh|scp|docker|apt(-get)?|brew|pip3?|conda)( |$)|^(npm|pnpm|yarn|uv|poetry) (install|ci|add|sync)\b/;
const RERUN_GIT_IDENTITY = { GIT_AUTHOR_NAME: 'Cutpoint', GIT_COMMITTER_NAME: 'Cutpoint', EMAIL: 'rerun@localhost' };

export interface PlannedCommand {
  request: number;
  command: string;
  /** Relative to the project. */
  folder: string;
}

export interface RerunReport {
  remade: RerunFile[];
  warnings: string[];
}

function writesUnknownText(effect: ShellEffect): boolean {
  if (effect.kind !== 'write' || knownText(effect.pieces) !== undefined) return false;
  return !effect.pieces.every(({ derive, typed }) => derive ?? typed);
}

function callsToRun(replay: Replay, n: number): ParsedCommand[] {
  const { timeline, calls } = replay;
  const { time } = replay.cutAt(n);
  if (replay.isRecorded(n)) return [];
  const worthRunning = ({ cause, exitCode, cwd, runs, effects }: ParsedCommand): boolean => {
    const isInProject = (): boolean => !timeline.pathIndex.nameFor(cwd).startsWith('/');
    const isOpaque =
      runs.some(({ run }) => !NOT_WORTH_RUNNING.test(run.argv.join(' '))) || effects.some(writesUnknownText);
    return isOpaque && cause.request > 0 && cause.end < time && exitCode !== undefined && isInProject();
  };
  return calls.filter(worthRunning);
}

/** Oldest first. Only the latest are run, if there are very many. */
export function planRerun(replay: Replay, n: number): PlannedCommand[] {
  return callsToRun(replay, n)
    .slice(-MAX_COMMANDS)
    .map(({ cause, text, cwd }) => ({
      request: cause.request,
      command: text,
      folder: replay.timeline.pathIndex.nameFor(cwd) || '.',
    }));
}

/** Goes through Latin-1, which leaves all other bytes as they are. */
function replacePath(bytes: Buffer, from: string, to: string): Buffer {
  const text = bytes.toString('latin1').replaceAll(from, () => Buffer.from(to).toString('latin1'));
  return Buffer.from(text, 'latin1');
}

/** The new version of each file that the command touched, or else the reason why the run cannot be used. */
async function rerunCommand(
  replay: Replay,
  call: ParsedCommand,
  policy: SandboxPolicy,
  { signal }: Progress,
): Promise<Map<string, FolderEntry | undefined> | string> {
  const { pathIndex } = replay.timeline;
  const { start, end } = call.cause;
  const moment = momentAt(start, call.bounds?.[0].seq ?? 0);
  const workspace = replay.atMoment(moment);
  const folder = makeScratch();
  try {
    const git = /\bgit\b/.test(call.text) ? replay.repositoryAt(moment).git : undefined;
    writeEntries({ ...workspaceFiles(workspace), git }, folder);
    const cwd = path.join(folder, pathIndex.nameFor(call.cwd));
    fs.mkdirSync(cwd, { recursive: true });
    const before = scanFolder(folder);
    const timeoutMs = Math.min(TIME_LIMIT_MS.most, Math.max(TIME_LIMIT_MS.least, TIME_LIMIT_MS.times * (end - start)));
    const env = { ...RERUN_GIT_IDENTITY, LOGGED_COMMAND: call.text.replaceAll(pathIndex.root, () => folder) };
    const outcome = await runSandboxed(
      { command: 'exec bash -c "$LOGGED_COMMAND"', cwd, writable: [folder], env, timeoutMs, signal },
      policy,
    );
    if (outcome.state === 'could-not-start') throw badInput(`Commands cannot be run again: ${outcome.reason}`);
    if (outcome.state !== 'exited') return 'ran out of time';
    if (outcome.exitCode !== call.exitCode) return `exited with ${outcome.exitCode}, not ${call.exitCode} as logged`;

    const after = scanFolder(folder);
    const made = new Map<string, FolderEntry | undefined>();
    for (const name of before.entries.keys()) if (!after.entries.has(name)) made.set(name, undefined);
    for (const [name, entry] of after.entries) {
      if (entry.kind !== 'file' || isLarge(entry.content)) continue;
      if (before.times.get(name)?.ctime === after.times.get(name)?.ctime) continue;
      const bytes = entry.content.read();
      const restored = bytes.includes(folder) ? replacePath(bytes, folder, pathIndex.root) : bytes;
      made.set(name, { ...entry, content: toContent(restored) });
    }
    // An append to a file whose content is lost gives only its end, so it counts only if today's file starts that way.
    for (const { path: name } of workspace.files.filter(({ entry }) => !entry)) {
      const first = call.effects.find((effect) => effect.kind === 'write' && pathIndex.nameFor(effect.path) === name);
      if (first?.kind === 'write' && first.append && first.pieces.length > 0) {
        const entry = made.get(name);
        const today = replay.timeline.today?.body(name)?.content;
        const bytes = entry?.kind === 'file' ? entry.content.read() : undefined;
        if (!bytes || !today || isLarge(today) || !today.read().subarray(0, bytes.length).equals(bytes))
          made.delete(name);
      }
    }
    return made;
  } finally {
    removeScratch(folder);
  }
}

export async function rerunCommands(
  original: Replay,
  n: number,
  policy: SandboxPolicy,
  progress: Progress,
): Promise<RerunReport> {
  const replay = original.scratchCopy();
  const { timeline } = replay;
  const all = callsToRun(replay, n);
  const calls = all.slice(-MAX_COMMANDS);
  const warnings =
    all.length > calls.length ? [`Only the last ${MAX_COMMANDS} of ${all.length} commands were run again.`] : [];
  const commands = new Map<string, string>();
  for (const [index, call] of calls.entries()) {
    progress.report(`Running ${oneLine(call.text, 60)}`, index / calls.length);
    const made = await rerunCommand(replay, call, policy, progress);
    if (typeof made === 'string') {
      warnings.push(`Run again, \`${oneLine(call.text, 60)}\` ${made}, so what it made is not used.`);
      continue;
    }
    for (const [name, entry] of made) {
      const seen: ObservedFile = entry ? { form: 'entry', entry, exact: false } : ABSENT;
      timeline.pathIndex.addFile(name);
      const seenAt = (at: string): ObservedFile | undefined => (at === name ? seen : undefined);
      const position = call.bounds?.[1] as Sequenced;
      timeline.indexStep({ ...position, kind: 'restore', path: name, rerun: true, seen: seenAt });
      commands.set(name, call.text);
    }
    replay.refresh();
  }

  const before = workspaceFiles(original.at(n)).entries;
  const after = replay.atMoment(replay.cutAt(n));
  const now = new Map(after.files.map((file) => [file.path, file.entry]));
  const remade = [...new Set([...before.keys(), ...now.keys()])].flatMap((name): RerunFile[] => {
    const entry = now.get(name);
    const usable = entry
      ? entry.kind === 'file' && !isSameEntry(entry, before.get(name))
      : !now.has(name) && commands.has(name);
    return usable
      ? [{ path: name, entry: entry as RerunFile['entry'], command: commands.get(name) ?? calls.at(-1)?.text ?? '' }]
      : [];
  });
  return { remade, warnings };
}
