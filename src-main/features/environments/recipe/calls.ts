// Expands a shell command into the programs that it finally calls, through scripts, task runners and launchers.
import { posix } from 'node:path';
import { baseName } from '../../../lib/paths';
import { escapeRegExp } from '../../../lib/words';
import type { Folder } from '../../../platform/folders/folder';
import { shellQuote } from '../../../platform/sandbox/process';
import { type BashNode, parseBashNodes } from '../../grading/execution/bash';
import { findFolderAbove, joinPath, listFoldersWith, pick, readManifest, readScripts, readText } from './manifests';

export interface Call {
  folder: string;
  /** Without its folder. For `python -m pytest` it is `pytest`. */
  program: string;
  args: string[];
  /** The variables that are set for it, as they were written. */
  variables: string[];
  /** The packages that `uv run --with` adds. */
  packages: string[];
}

interface CommandNode extends BashNode {
  prefix?: { type: string; text: string }[];
  suffix?: { type: string; value: string }[];
}

const MAX_DEPTH = 6;
const LAUNCHER =
  /^(?:(?:uv|poetry|pdm|pipenv|hatch|coverage) run|(?:npm|pnpm|yarn|mise) exec|bun x|npx|bunx|uvx|env|cross-env|time|timeout|c8|nyc)(?= )/;
const LAUNCHER_VALUES = /^(--(with|python|extra|group|package|from|env-file|project|directory|source)|-p)$/;
const FOLDER_FLAGS = /^(--(prefix|cwd|dir|directory)|-C)$/;
const MEMBER_FLAGS = /^(--(filter|workspace)|-[wF]|workspace)$/;

/** Quotes only a word that needs it, since people read these commands. */
export const quoteWord = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : shellQuote(word));

export const inFolder = (folder: string, command: string): string =>
  folder === '' ? command : `cd ${quoteWord(folder)} && ${command}`;

/** A log's absolute path names the project by its place on another machine, so only its end is of use. */
export function resolveArgument(files: Folder, folder: string, word: string): string {
  if (!/^([/~$]|[a-z]:)/i.test(word)) return joinPath(folder, word);
  const names = word.split(/[\\/]/).filter(Boolean);
  const paths = [...files.entries.keys()];
  const ends = names.map((_, at) => names.slice(at).join('/'));
  return ends.find((end) => files.entries.has(end) || paths.some((name) => name.startsWith(`${end}/`))) ?? '';
}

/** Takes the options off the start of `words`, with the values of those that `hasValue` matches. */
function takeOptions(words: string[], hasValue: (flag: string) => boolean): [flag: string, value: string][] {
  const options: [string, string][] = [];
  while (words[0] !== undefined && (words[0].startsWith('-') || hasValue(words[0]))) {
    const [flag = '', value] = (words.shift() ?? '').split(/=(.*)/);
    options.push([flag, value ?? (hasValue(flag) ? words.shift() : undefined) ?? '']);
  }
  return options;
}

function findMember(files: Folder, name: string): string | undefined {
  return listFoldersWith(files, 'package.json').find(
    (folder) => folder === joinPath('', name) || readManifest(files, folder, 'package.json').name === name,
  );
}

/** The script of package.json that a package manager's call starts, with the arguments that it passes on. */
function findScript(files: Folder, { folder, program, args }: Call): { folder: string; text: string } | undefined {
  const words = [...args];
  const hasValue = (flag: string): boolean => FOLDER_FLAGS.test(flag) || MEMBER_FLAGS.test(flag);
  const options = takeOptions(words, hasValue);
  const isRun = /^run(-script)?$/.test(words[0] ?? '') && words.shift();
  options.push(...takeOptions(words, hasValue));
  const name = words.shift() ?? '';
  const builtIn = program === 'bun' ? /^(test|build|install)$/ : /^(install|ci)$/;
  if (!isRun && builtIn.test(name)) return undefined;
  if (program === 'npm') options.push(...takeOptions(words, hasValue));
  let place = findFolderAbove(files, `${folder}/_`.replace(/^\//, ''), 'package.json') ?? folder;
  for (const [flag, value] of options) {
    if (FOLDER_FLAGS.test(flag)) place = resolveArgument(files, folder, value);
    else if (MEMBER_FLAGS.test(flag)) place = findMember(files, value) ?? place;
  }
  const script = readScripts(files, place).get(name === 't' ? 'test' : name);
  const passed = words.filter((word) => word !== '--').map(quoteWord);
  return script === undefined ? undefined : { folder: place, text: [script, ...passed].join(' ') };
}

function findTask(files: Folder, { folder, program, args }: Call): string | undefined {
  const name = args.find((word) => !/^(-|run$|\w+=)/.test(word)) ?? '';
  if (program === 'mise') {
    const task = ['mise.toml', '.mise.toml'].map((file) => pick(readManifest(files, '', file), 'tasks', name));
    const lines = task.flatMap((one) => pick(one, 'run') ?? one).filter((line) => typeof line === 'string');
    return lines.join('\n') || readText(files, `mise-tasks/${name.replaceAll(':', '/')}`);
  }
  const text = (program === 'make' ? ['Makefile', 'makefile'] : ['justfile', 'Justfile'])
    .map((file) => readText(files, joinPath(folder, file)))
    .join('\n');
  const [, needs = '', body] =
    new RegExp(`^${escapeRegExp(name)}:([^=#\\n]*).*((?:\\n[\\t ].*)*)`, 'm').exec(text) ?? [];
  const first = (needs.match(/\S+/g) ?? []).map((target) => `${program} ${target}`);
  return body === undefined ? undefined : [...first, body.replace(/^\s*[@-]+/gm, '')].join('\n');
}

function expandWords(files: Folder, given: string[], outer: Omit<Call, 'program' | 'args'>, depth: number): Call[] {
  const words = [baseName(given[0] ?? ''), ...given.slice(1)];
  const [program = '', ...args] = words;
  const launcher = LAUNCHER.exec(words.join(' '))?.[0];
  if (launcher) {
    const rest = words.slice(launcher.split(' ').length);
    const options = takeOptions(rest, (flag) => LAUNCHER_VALUES.test(flag));
    const start = rest.findIndex((word) => !/^(\w+=|[\d.]+[smh]?$)/.test(word));
    const assigned = rest.slice(0, start).filter((word) => word.includes('='));
    const variables = [...outer.variables, ...assigned.map((word) => word.replace(/(?<==).*/s, quoteWord))];
    const added = options.flatMap(([flag, value]) => (flag === '--with' ? value.split(/,(?=[a-z])/i) : []));
    const folder = resolveArgument(files, outer.folder, options.find(([flag]) => flag === '--directory')?.[1] ?? '.');
    return expandWords(files, rest.slice(start), { folder, variables, packages: [...outer.packages, ...added] }, depth);
  }
  if (/^python[\d.]*$/.test(program) && args.includes('-m') && args[0]?.startsWith('-'))
    return expandWords(files, args.slice(args.indexOf('-m') + 1), outer, depth);

  const call = { ...outer, program, args };
  if (depth >= MAX_DEPTH) return [call];
  if (/^(npm|pnpm|yarn|bun)$/.test(program)) {
    const script = findScript(files, call);
    if (script) return listCalls(files, script.text, script.folder, depth + 1);
    if (/^(pnpm|yarn)$/.test(program) && /^(jest|vitest|mocha|tsc|eslint|prettier)$/.test(args[0] ?? ''))
      return expandWords(files, args, outer, depth);
  }
  const task = /^(make|just|mise)$/.test(program) && findTask(files, call);
  return task ? listCalls(files, task, call.folder, depth + 1) : [call];
}

export function listCalls(files: Folder, command: string, start = '', depth = 0): Call[] {
  const scopes = [{ folder: start, end: Infinity }];
  return (parseBashNodes(command) as CommandNode[]).flatMap(({ type, pos, end, name, prefix = [], suffix = [] }) => {
    if (type !== 'Command' && type !== 'Subshell') return [];
    const scope = scopes.findLast((one) => pos < one.end) ?? { folder: start };
    if (type === 'Subshell') scopes.push({ folder: scope.folder, end });
    if (name?.value === undefined) return [];
    const args = suffix.flatMap((word) => (word.type === 'Word' ? word.value : []));
    if (name.value === 'cd') {
      scope.folder = posix.normalize(resolveArgument(files, scope.folder, args[0] ?? '.')).replace(/^\.$/, '');
      return [];
    }
    const variables = prefix.flatMap((word) => (word.type === 'Assignment' ? word.text : []));
    return expandWords(files, [name.value, ...args], { folder: scope.folder, variables, packages: [] }, depth);
  });
}
