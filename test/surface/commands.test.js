// Every command with its arguments and flags, read from the built command's help. support.js says how to update it.
import { expect, it } from 'vitest';
import { newUser } from '../support/cli.js';
import { expectSnapshot } from './support.js';

/** Every other section of a help page lists commands. */
const OTHER_SECTIONS = /^(Arguments|Options|Global Options|Examples?|Exit status|Start with)$/;

/** What the notes in brackets say of a value: Commander's own, and those of the ledger's generated flags. */
const FACTS = [
  /(?<=\(|, )choices: "[^"]*"(, "[^"]*")*/,
  /(?<=\(|, )default: ("[^"]*"|[\d.]+|true|false)(?=\)|, (env|preset):)/,
  /(?<=\(|, )env: \w+/,
  /(?<=\()[\w-]+(, [\w-]+)+(?=\)$|; )/,
  /`none` for none/,
  /(?<=\(|; )required(?=\)$)/,
  /\brepeatable(?=\))/,
];

const factsIn = (description) => FACTS.flatMap((fact) => fact.exec(description)?.[0] ?? []);

/** The entries of each section whose title passes `isWanted`, with wrapped lines joined. */
function entriesIn(help, isWanted) {
  return [...help.matchAll(/^([A-Z][\w ]*):\n((?: {2}.*\n)+)/gm)]
    .filter(([, title]) => isWanted(title))
    .flatMap(([, , body]) => body.trim().split(/\n {2}(?=\S)/))
    .map((entry) => entry.split(/\s{2,}/))
    .map(([term, ...description]) => ({ term, description: description.join(' ') }));
}

/** Help does not mark mandatory flags, but the parser asks for each in turn before it refuses an unknown one. */
async function findMandatoryFlags(user, command, options) {
  const given = [];
  const mandatory = [];
  for (;;) {
    const { stderr } = await user.run(...command, ...given, '--no-such-flag');
    const term = /required option '(.*)' not specified/.exec(stderr)?.[1];
    if (!term) {
      expect(stderr, command.join(' ')).toContain("unknown option '--no-such-flag'");
      return mandatory;
    }
    const { description } = options.find((option) => option.term === term);
    mandatory.push(term);
    given.push(/--[\w-]+/.exec(term)[0], /choices: "(.*?)"/.exec(description)?.[1] ?? '1');
  }
}

async function describeCommand(user, command) {
  const { stdout: help, status } = await user.run(...command, '--help');
  expect(status, command.join(' ')).toBe(0);
  const name = ['cutpoint', ...command].join(' ');
  const usage = /^Usage: (.*)/.exec(help)[1].replace(' [options]', '');
  const options = entriesIn(help, (title) => title === 'Options').filter(({ term }) => term !== '-h, --help');
  const takesValues = command.length > 0 && options.some(({ term }) => term.includes('<'));
  const mandatory = takesValues ? await findMandatoryFlags(user, command, options) : [];

  const lines = [usage];
  for (const { term, description } of entriesIn(help, (title) => title === 'Arguments')) {
    const facts = factsIn(description);
    if (facts.length > 0) lines.push(`  ${name}: ${term} (${facts.join('; ')})`);
  }
  for (const { term, description } of options.toSorted((a, b) => (a.term < b.term ? -1 : 1))) {
    const facts = [...factsIn(description), ...(mandatory.includes(term) ? ['required'] : [])];
    lines.push(`  ${name}: ${term}${facts.length > 0 ? ` (${facts.join('; ')})` : ''}`);
  }
  const subcommands = entriesIn(help, (title) => !OTHER_SECTIONS.test(title))
    .map(({ term }) => term.split(/[ |]/)[0])
    .filter((subcommand) => subcommand !== 'help');
  for (const subcommand of subcommands.sort()) lines.push(...(await describeCommand(user, [...command, subcommand])));
  return lines;
}

it('keeps every command, argument and flag', { timeout: 600_000 }, async () => {
  const lines = await describeCommand(newUser(), []);
  await expectSnapshot(
    'commands',
    lines.map((line) => line.replace(/^ {2}cutpoint /, '  ')),
  );
});
