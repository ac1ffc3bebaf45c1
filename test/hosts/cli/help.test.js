// Every command's help and the manual's examples, read in this process. Commands are parsed, and never run.
import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'unbash';
import { expect, it } from 'vitest';
import { createProgram } from '../../../src-main/hosts/cli/program.ts';
import { ROOT } from '../../support/files.js';

const under = (command) => [command, ...command.commands.flatMap(under)];
const nameOf = (command) => (command.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name());

/** Gives what the words would print, or the command that they would run. Throws if they do not parse. */
async function tryOut(words) {
  const program = createProgram();
  const outcome = { printed: '', program };
  const write = (text) => (outcome.printed += text);
  // The ledger's commands are added only once it is named.
  const quieten = (command) =>
    under(command).forEach((one) => one.configureOutput({ writeOut: write, writeErr: write }));
  quieten(program);
  program.hook('preSubcommand', (_, command) => quieten(command));
  program.hook('preAction', (_, command) => {
    outcome.runs = nameOf(command);
    throw outcome;
  });
  await program.parseAsync(words, { from: 'user' }).catch((error) => {
    if (error !== outcome && error.code !== 'commander.helpDisplayed') throw error;
  });
  return outcome;
}

/** The arguments of each call of cutpoint in a piece of shell. */
function callsIn(node) {
  if (node.type !== 'Command') return (node.commands ?? [node.command]).flatMap(callsIn);
  return node.name?.value === 'cutpoint' ? [node.args.map(({ value }) => value)] : [];
}

const COMMANDS = under((await tryOut(['ledger', '--help'])).program).slice(1);
const pages = fs.readdirSync(path.join(ROOT, 'docs')).filter((name) => name.endsWith('.md'));
const readPage = (name) => fs.readFileSync(path.join(ROOT, name), 'utf8');
const MANUAL = pages.map((name) => readPage(`docs/${name}`)).join('\n');

it('reaches nested and generated commands, and notices an example that is wrong', async () => {
  const some = ['import', 'task seal', 'ledger admin projects'].map((name) => `cutpoint ${name}`);
  expect(COMMANDS.map(nameOf)).toEqual(expect.arrayContaining(some));
  await expect(tryOut(['cut', 'log', '--at', 'soon'])).rejects.toThrow('whole number');
  await expect(tryOut(['cut', 'log'])).rejects.toThrow('--at');
  await expect(tryOut(['tasks', '--colour'])).rejects.toThrow('unknown option');
});

it.each(COMMANDS.map((command) => [nameOf(command), command]))(
  '%s has help with an example that parses, and is in the manual',
  async (name, command) => {
    const words = name.split(' ').slice(1);
    const { printed } = await tryOut([...words, '--help']);
    expect(printed).toContain(`Usage: ${name}`);
    expect(command.description()).not.toBe('');
    const parts = [...command.options, ...command.registeredArguments];
    expect(parts.filter(({ description }) => !description).map((part) => part.name())).toEqual([]);

    const [, examples = ''] = /^Example:\n((?: {2}.*\n?)+)/m.exec(printed) ?? [];
    const script = parse(examples);
    expect(script.errors ?? []).toEqual([]);
    const ran = [];
    for (const call of callsIn(script)) ran.push(`${(await tryOut(call)).runs} `);
    expect(ran).toContainEqual(expect.stringContaining(`${name} `));
    expect(MANUAL.includes(`\`${words.join(' ')}`), 'named in docs/').toBe(true);
  },
);

it('parses every call of cutpoint in the shell blocks of the README and the manual', async () => {
  const blocks = [...`${readPage('README.md')}\n${MANUAL}`.matchAll(/^ *```(sh|console)\n(.*?)^ *```/gms)];
  expect(blocks.length).toBeGreaterThan(50);
  for (const [, kind, text] of blocks) {
    // In a console block, what does not follow a prompt is output.
    const typed = kind === 'sh' ? text : text.match(/(?<=^ *\$ )(?:.*\\\n)*.*/gm).join('\n');
    const script = parse(typed);
    expect(script.errors ?? [], typed).toEqual([]);
    const calls = callsIn(script);
    // A call that the shell would not see, such as one behind a prompt, must not go unchecked.
    expect(calls, typed).toHaveLength(typed.replace(/#.*/g, '').match(/(?<!\S)cutpoint /g)?.length ?? 0);
    for (const call of calls) await expect(tryOut(call), call.join(' ')).resolves.toHaveProperty('runs');
  }
});
