// The commands that keep a ledger agent's token and address on its own machine.
import { readGiven } from '../../../api/ledger/files';
import * as profiles from '../../../api/ledger/profiles';
import { badInput, command } from '../../../cli/command';
import { anyText, argument, option } from '../../../cli/params';
import { table } from '../../../cli/terminal';

const ADD = 'lab --url http://127.0.0.1:7700 --token-file token.txt';
const NAME = argument('<name>', "the profile's name", anyText);

/** A token is never an argument, where other users of the machine could read it. */
async function readToken(file: string | undefined): Promise<string> {
  const given = file === undefined ? process.env.CUTPOINT_LEDGER_TOKEN : await readGiven(file);
  if (given !== undefined) return profiles.checkedToken(given);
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
    .runs([], async ({ engine }, { name, url, tokenFile, overwrite }) => {
      const location = url === undefined ? { library: engine.folder } : { url: profiles.ledgerAddress(url) };
      profiles.saveProfile(name, { token: await readToken(tokenFile), ...location }, overwrite);
      const lines = [`Saved ${name}. \`cutpoint ledger whoami --profile ${name}\` tries it.`];
      return { json: { name, ...location }, lines };
    }),

  command('list', 'List the profiles, without their tokens').runs([], () => {
    const json = profiles.profileNames().map((name) => ({ name, ...profiles.readProfile(name), token: undefined }));
    const lines = table(json.map(({ name, url, library }) => [name, url ?? library ?? '']));
    return { json, lines, ifEmpty: 'There is no profile.' };
  }),

  command('remove lab', 'Remove a profile. Its token stays valid')
    .takes({ name: NAME })
    .runs([], (_, { name }) => {
      profiles.removeProfile(name);
      return { json: { name }, lines: [`Removed ${name}.`] };
    }),
]);
