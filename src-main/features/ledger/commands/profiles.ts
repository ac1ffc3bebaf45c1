// The commands that keep a ledger agent's token and address on its own machine.
import { command } from '../../../cli/command';
import { anyText, argument, option } from '../../../cli/params';
import { table } from '../../../cli/terminal';
import { badInput } from '../../../lib/errors';
import { readFileArgument } from './read-file';

const ADD = 'lab --url http://127.0.0.1:7700 --token-file token.txt';
const NAME = argument('<name>', "the profile's name", anyText);

/** A token is never an argument, where other users of the machine could read it. */
async function readToken(file: string | undefined): Promise<string> {
  const given = file === undefined ? process.env.CUTPOINT_LEDGER_TOKEN : await readFileArgument(file);
  if (given !== undefined) return given;
  throw badInput('Give the token with --token-file, or in $CUTPOINT_LEDGER_TOKEN.');
}

export const profileCommand = command(`profile add ${ADD}`, 'Keep an agent’s token and address under a name').groups([
  command(`add ${ADD}`, 'Save a profile, in a file that only you can read')
    .takes({
      name: NAME,
      url: option('--url <url>', 'where `cutpoint serve` answers (default: use this library, with no server)'),
      tokenFile: option(
        '--token-file <file>',
        'a file with the token, or - for standard input (default: $CUTPOINT_LEDGER_TOKEN)',
      ),
      overwrite: option('--overwrite', 'replace a profile of that name'),
    })
    .runs(['ledger.profiles'], async ({ api }, { tokenFile, ...input }) => ({
      json: await api.ledger.profiles.add({ ...input, token: await readToken(tokenFile) }),
      lines: [`Saved ${input.name}. \`cutpoint ledger whoami --profile ${input.name}\` tries it.`],
    })),

  command('list', 'List the profiles, without their tokens').runs(['ledger.profiles'], async ({ api }) => {
    const json = await api.ledger.profiles.list();
    const lines = table(json.map(({ name, url, library }) => [name, url ?? library ?? '']));
    return { json, lines, ifEmpty: 'There is no profile.' };
  }),

  command('remove lab', 'Remove a profile. Its token stays valid')
    .takes({ name: NAME })
    .runs(['ledger.profiles'], async ({ api }, input) => ({
      json: await api.ledger.profiles.remove(input),
      lines: [`Removed ${input.name}.`],
    })),
]);
