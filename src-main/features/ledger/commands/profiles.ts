// The commands that keep a ledger agent's token and address on its own machine.
import { readGiven } from '../../../api/ledger/files';
import {
  checkedToken,
  ledgerAddress,
  profileNames,
  readProfile,
  removeProfile,
  saveProfile,
} from '../../../api/ledger/profiles';
import { badInput, command } from '../../../cli/command';
import { anyText, argument, option } from '../../../cli/params';
import { table } from '../../../cli/terminal';

const ADD = 'lab --url http://127.0.0.1:7700 --token-file token.txt';
const NAME = argument('<name>', "the profile's name", anyText);

/** A token is never an argument, where other users of the machine could read it. */
async function readToken(file: string | undefined): Promise<string> {
  const given = file === undefined ? process.env.CUTPOINT_LEDGER_TOKEN : await readGiven(file);
  if (given !== undefined) return checkedToken(given);
  throw badInput('Give the token with --token-file, or in $CUTPOINT_LEDGER_TOKEN.');
}

export const profileCommand = command('profile', 'Keep an agent’s token and address under a name', `add ${ADD}`).groups(
  [
    command('add', 'Save a profile, in a file that only you can read', ADD)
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
        const location = url === undefined ? { library: engine.folder } : { url: ledgerAddress(url) };
        saveProfile(name, { token: await readToken(tokenFile), ...location }, overwrite);
        const lines = [`Saved ${name}. \`cutpoint ledger whoami --profile ${name}\` tries it.`];
        return { json: { name, ...location }, lines };
      }),

    command('list', 'List the profiles, without their tokens').runs([], () => {
      const profiles = profileNames().map((name) => ({ name, ...readProfile(name), token: undefined }));
      const lines = table(profiles.map(({ name, url, library }) => [name, url ?? library ?? '']));
      return { json: profiles, lines, ifEmpty: 'There is no profile.' };
    }),

    command('remove', 'Remove a profile. Its token stays valid', 'lab')
      .takes({ name: NAME })
      .runs([], (_, { name }) => {
        removeProfile(name);
        return { json: { name }, lines: [`Removed ${name}.`] };
      }),
  ],
);
