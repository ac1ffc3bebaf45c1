import type { Command } from 'commander';
import { readGiven } from '../../../api/ledger/files';
import {
  checkedToken,
  ledgerAddress,
  profileNames,
  readProfile,
  removeProfile,
  saveProfile,
} from '../../../api/ledger/profiles';
import { CutpointError } from '../../../model/errors';
import { define, filled } from '../options';
import { perform } from '../perform';
import { table } from '../terminal';

export const takesProfile = (command: Command): Command =>
  command.option(
    '--profile <name>',
    'which agent this is (default: $CUTPOINT_LEDGER_PROFILE, else the only one)',
    filled,
  );

interface AddOptions {
  url?: string;
  tokenFile?: string;
  overwrite?: boolean;
}

/** A token is never an argument, where other users of the machine could read it. */
async function tokenOf(file: string | undefined): Promise<string> {
  const given = file === undefined ? process.env.CUTPOINT_LEDGER_TOKEN : await readGiven(file);
  if (given !== undefined) return checkedToken(given);
  throw new CutpointError('bad-input', 'Give the token with --token-file, or in $CUTPOINT_LEDGER_TOKEN.');
}

export function addProfileCommands(ledger: Command): void {
  const example = 'ledger profile add lab --url http://127.0.0.1:7700 --token-file token.txt';
  const group = define(ledger, 'profile', 'Keep an agent’s token and address under a name', example);

  define(group, 'add', 'Save a profile, in a file that only you can read', example)
    .argument('<name>', "the profile's name")
    .option('--url <url>', 'where `cutpoint serve` answers (default: use this library, with no server)', filled)
    .option(
      '--token-file <file>',
      'a file with the token, or - for standard input (default: $CUTPOINT_LEDGER_TOKEN)',
      filled,
    )
    .option('--overwrite', 'replace a profile of that name')
    .action(
      perform(async ({ engine }, name: string, { url, tokenFile, overwrite }: AddOptions) => {
        const place = url === undefined ? { library: engine.folder } : { url: ledgerAddress(url) };
        saveProfile(name, { token: await tokenOf(tokenFile), ...place }, overwrite);
        return {
          json: { name, ...place },
          lines: [`Saved ${name}. \`cutpoint ledger whoami --profile ${name}\` tries it.`],
        };
      }),
    );

  define(group, 'list', 'List the profiles, without their tokens', 'ledger profile list').action(
    perform(() => {
      const profiles = profileNames().map((name) => ({ name, ...readProfile(name), token: undefined }));
      const lines = table(profiles.map(({ name, url, library }) => [name, url ?? library ?? '']));
      return Promise.resolve({ json: profiles, lines, notes: lines.length > 0 ? [] : ['There is no profile.'] });
    }),
  );

  define(group, 'remove', 'Remove a profile. Its token stays valid', 'ledger profile remove lab')
    .argument('<name>', "the profile's name")
    .action(
      perform((_, name: string) => {
        removeProfile(name);
        return Promise.resolve({ json: { name }, lines: [`Removed ${name}.`] });
      }),
    );
}
