import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { formatHookCommand, parseHookCommand } from '../../src-main/features/recorder/agents/hook-command';
import { installHooks, uninstallHooks } from '../../src-main/features/recorder/agents/install';
import { readRecorderStatus } from '../../src-main/features/recorder/status';
import { folderWith, readFiles, writeFiles } from '../support/files.js';
import { stateOnDisk } from './folder-state.js';

const SETTINGS = '.claude/settings.json';
const CLAUDE = { agents: ['claude-code'] };
const THEIRS = '{ "hooks": [{ "type": "command", "command": "echo mine" }] }';

let home;
let library;
let script;
beforeEach(() => {
  [home, library] = [folderWith(), path.join(folderWith(), 'library')];
  script = path.join(folderWith({ 'hook.js': '' }), 'hook.js');
  vi.stubEnv('HOME', home);
});
afterEach(() => vi.unstubAllEnvs());

const install = (options) => installHooks(library, options, script);
const textOf = (name = SETTINGS) => fs.readFileSync(path.join(home, name), 'utf8');
/** JavaScript reads all that people put in JSON, so it can judge the result with no help from Cutpoint. */
const valueOf = (text) => (/[{]/.test(text) ? new Function(`return (${text}\n)`)() : {});
const problems = () => readRecorderStatus(library).hooks[0].problems;

test('each agent gets the hook in its own form, and uninstalling leaves no trace', () => {
  const changes = install();
  const entry = (timeout) => [{ hooks: [{ type: 'command', command: expect.stringContaining(library), timeout }] }];
  expect(JSON.parse(textOf())).toEqual({ hooks: { UserPromptSubmit: entry(15) } });
  expect(JSON.parse(textOf('.codex/hooks.json'))).toEqual({ hooks: { UserPromptSubmit: entry(15) } });
  expect(JSON.parse(textOf('.gemini/settings.json'))).toEqual({ hooks: { BeforeAgent: entry(15_000) } });
  expect(changes[1].notes).toEqual([expect.stringContaining('/hooks')]);
  expect(readRecorderStatus(library).hooks).toMatchObject(Array(3).fill({ installed: true, problems: [] }));
  uninstallHooks();
  expect(stateOnDisk(home)).toEqual({});
});

test("the agents' own variables say where their settings are", () => {
  for (const name of ['CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'GEMINI_CLI_HOME']) vi.stubEnv(name, path.join(home, name));
  install();
  expect(Object.keys(readFiles(home))).toEqual([
    'CLAUDE_CONFIG_DIR/settings.json',
    'CODEX_HOME/hooks.json',
    'GEMINI_CLI_HOME/.gemini/settings.json',
  ]);
});

test('a dry run shows the very change and makes none', () => {
  writeFiles(home, { [SETTINGS]: '{\n  "model": "m"\n}\n' });
  const before = stateOnDisk(home);
  const planned = install({ dryRun: true });
  expect(stateOnDisk(home)).toEqual(before);
  expect(planned[0].diff).toContain('+    "UserPromptSubmit": [');
  expect(install()).toEqual(planned);
  const installed = stateOnDisk(home);
  expect(uninstallHooks({ dryRun: true })[0].diff).toContain('-    "UserPromptSubmit": [');
  expect(stateOnDisk(home)).toEqual(installed);
});

const SAVED = [
  '',
  '\n',
  '// nothing yet',
  '{}',
  '{ }\n',
  '{\n}\n',
  '{"a":1}',
  '{\n  "a": 12345678901234567890, "b": "é \\u00e9 // } $& \\""\n}\n',
  '{\n\t"a": [1,\n\t\t2]\n}',
  '// top\n{\n    "a": 1 // why  \n    /* "hooks": {} */\n}\n// end\n',
  '{\n  "a": 1 // why  \n}\n',
  '{\n  "a": 1,\n}\n',
  '{ "a": 1, }',
  '{\n  "hooks": {}\n}\n',
  '{\n  "hooks": {\n    // none\n  }\n}\n',
  '{ "hooks": { "UserPromptSubmit": [] } }',
  `{\n  "hooks": {\n    "Stop": [${THEIRS}]\n  },\n  "z": null\n}\n`,
  `{\n  "hooks": {\n    "UserPromptSubmit": [\n      ${THEIRS}\n    ]\n  }\n}\n`,
  `{ "hooks": { "Stop": [] }, "hooks": { "UserPromptSubmit": [${THEIRS}] } }`,
].flatMap((text) => [text, `\ufeff${text.replaceAll('\n', '\r\n')}`]);

test.each(SAVED)('%j gains the hook and nothing else, once, and comes back byte for byte', (text) => {
  writeFiles(home, { [SETTINGS]: text });
  install(CLAUDE);
  const installed = textOf();
  const before = valueOf(text);
  const ours = { hooks: [expect.objectContaining({ command: expect.stringContaining(script) })] };
  const UserPromptSubmit = [...(before.hooks?.UserPromptSubmit ?? []), ours];
  expect(valueOf(installed)).toEqual({ ...before, hooks: { ...before.hooks, UserPromptSubmit } });
  if (text.includes('\r')) expect(installed).not.toMatch(/[^\r]\n/);
  expect(installed.startsWith('\ufeff')).toBe(text.startsWith('\ufeff'));
  expect(/,\s*[}\]]/.test(installed)).toBe(/,\s*[}\]]/.test(text));

  expect([install(CLAUDE)[0].changed, textOf()]).toEqual([false, installed]);
  uninstallHooks();
  expect(readFiles(home)).toEqual({ [SETTINGS]: text });
});

test.each([
  ['a setting', (value) => (value.model = 'm'), { model: 'm' }],
  ['another event', (value) => (value.hooks.Stop = []), { hooks: { Stop: [] } }],
  ['a later group', (value) => value.hooks.UserPromptSubmit.push({}), { hooks: { UserPromptSubmit: [{}] } }],
  [
    'a hook in the same group',
    (value) => value.hooks.UserPromptSubmit[0].hooks.push({ command: 'mine' }),
    { hooks: { UserPromptSubmit: [{ hooks: [{ command: 'mine' }] }] } },
  ],
  ['a second copy', (value) => value.hooks.UserPromptSubmit.push(value.hooks.UserPromptSubmit[0]), undefined],
])('uninstalling after the agent rewrote the file with %s keeps what is not ours', (_, change, expected) => {
  install(CLAUDE);
  const value = JSON.parse(textOf());
  change(value);
  writeFiles(home, { [SETTINGS]: JSON.stringify(value, null, 4) });
  uninstallHooks();
  expect(readFiles(home)).toEqual(expected ? { [SETTINGS]: JSON.stringify(expected, null, 4) } : {});
});

test('a comment that was added beside the hook outlives it', () => {
  install(CLAUDE);
  writeFiles(home, { [SETTINGS]: textOf().replace('"UserPromptSubmit": [', '$& // mine') });
  uninstallHooks();
  expect([valueOf(textOf()), textOf().includes('// mine')]).toEqual([{ hooks: { UserPromptSubmit: [] } }, true]);
});

test('installing for another library moves the one hook there', () => {
  installHooks(folderWith(), CLAUDE, script);
  expect(problems()).toEqual([expect.stringContaining('another library')]);
  install(CLAUDE);
  expect([problems(), JSON.parse(textOf()).hooks.UserPromptSubmit.length]).toEqual([[], 1]);
  uninstallHooks();
  expect(stateOnDisk(home)).toEqual({});
});

test('status says why an installed hook would not run', () => {
  writeFiles(home, { [SETTINGS]: '{ "disableAllHooks": true /* for now */ }' });
  install(CLAUDE);
  fs.rmSync(script);
  expect(problems().join('\n')).toMatch(/hook\.js no longer exists.*\n.*comments.*\n.*turned off/);
});

describe('a linked settings file', () => {
  test.each([fs.symlinkSync, fs.linkSync])('stays linked, and keeps its mode', (link) => {
    writeFiles(home, { 'dotfiles/claude.json': '{}\n', '.claude/other': '' });
    fs.chmodSync(path.join(home, 'dotfiles/claude.json'), 0o640);
    link(path.join(home, 'dotfiles/claude.json'), path.join(home, SETTINGS));
    const before = stateOnDisk(home);
    install(CLAUDE);
    expect(textOf('dotfiles/claude.json')).toContain(script);
    uninstallHooks();
    expect([stateOnDisk(home), fs.statSync(path.join(home, SETTINGS)).mode & 0o777]).toEqual([before, 0o640]);
  });

  test('that leads nowhere yet is written where it leads', () => {
    writeFiles(home, { '.claude/other': '' });
    fs.symlinkSync('../claude.json', path.join(home, SETTINGS));
    const before = stateOnDisk(home);
    install(CLAUDE);
    expect(textOf('claude.json')).toContain(script);
    uninstallHooks();
    expect(stateOnDisk(home)).toEqual(before);
  });
});

const GEMINI = '.gemini/settings.json';
const holding = (data) => () => writeFiles(home, { [GEMINI]: data });
test.each([
  [/a comma or } was expected on line 3/, holding('{\n"a": 1\n"b": 2}')],
  [/a value was expected on line 1/, holding('{"a": tru')],
  [/a name in double quotes/, holding("{'a': 1}")],
  [/the end of the file/, holding('{}{}')],
  [/one JSON object/, holding('[]')],
  [/"hooks" should be an object/, holding('{"hooks": []}')],
  [/"hooks.BeforeAgent" should be a list/, holding('{"hooks": {"BeforeAgent": {}}}')],
  [/nesting/, holding('['.repeat(100_000))],
  [/not UTF-8/, holding(Buffer.from('\ufeff{}', 'utf16le'))],
  [/not UTF-8/, holding(Buffer.from('{"a": "é"}', 'latin1'))],
  [/not a file/, () => fs.mkdirSync(path.join(home, GEMINI), { recursive: true })],
  [/not a folder/, () => writeFiles(home, { '.gemini': '' })],
  [/read-only/, () => [holding('{}')(), fs.chmodSync(path.join(home, GEMINI), 0o444)]],
  [
    /back to itself/,
    () => [fs.mkdirSync(path.join(home, '.gemini')), fs.symlinkSync('settings.json', path.join(home, GEMINI))],
  ],
])('settings are refused with %s, and no agent’s are changed', (message, prepare) => {
  prepare();
  const before = stateOnDisk(home);
  expect(() => install()).toThrow(
    expect.objectContaining({ code: 'bad-input', message: expect.stringMatching(message) }),
  );
  expect(stateOnDisk(home)).toEqual(before);
});

test.each(['two words', "it's", '"$HOME" `id` $(id) ${PATH}', 'a\\b\\', 'line\nbreak; exit 2', '*é!&%'])(
  'the path %j reaches the hook as it is',
  (name) => {
    const folder = folderWith({ [`${name}/hook.js`]: "require('fs').writeFileSync('got', process.argv[3])" });
    const command = {
      added: 'entry',
      node: process.execPath,
      script: path.join(folder, name, 'hook.js'),
      agent: 'codex',
      library: name,
    };
    const text = formatHookCommand(command);
    execFileSync('sh', ['-c', text], { cwd: folder });
    expect([fs.readFileSync(path.join(folder, 'got'), 'utf8'), parseHookCommand(text)]).toEqual([name, command]);
    expect(text).not.toMatch(/\$(HOME|\{)/);
  },
);
