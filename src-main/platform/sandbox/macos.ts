// What the sandbox needs on macOS, beyond the Seatbelt profile that the runtime writes.
import path from 'node:path';
import { findDeveloperFolder } from '../../lib/node/apple-tools';

const FOLDERS = [
  ...['/dev', '/System/Library', '/System/Cryptexes', '/System/Volumes/Preboot/Cryptexes'],
  ...['/Library/Apple', '/Library/Developer', '/Library/Frameworks', '/Library/Java'],
  ...['/private/var/db/dyld', '/private/var/db/timezone', '/private/var/select'],
  // Without it, Xcode's programs say that its licence has not been accepted.
  '/Library/Preferences/com.apple.dt.Xcode.plist',
];

/** Seatbelt checks each link on the way to a file. As readable paths, these would open the folders behind them. */
const LINKS = ['/etc', '/tmp', '/var', '/private/var/db/xcode_select_link', '/Applications/Xcode.app'];

/** Certificates are checked by `trustd`, and Codex does not start without reading its managed preferences. */
const NETWORK_SERVICES = ['com.apple.trustd.agent', 'com.apple.cfprefsd.agent', 'com.apple.cfprefsd.daemon'];
const PREFERENCE_DOMAINS = ['kCFPreferencesAnyApplication', 'com.apple.dt.Xcode', 'com.openai.codex'];

/** The runtime's patterns for git's and editors' settings at any depth below our own working folder. */
const WORKING_FOLDER_PATTERN = /^ {2}\(regex ".*\(\.\*\/\)\?.*\n/gm;

/** The tools in an Xcode load frameworks from all of its bundle. */
export function listMacSystemPaths(): string[] {
  const tools = findDeveloperFolder()?.replace(/\.app\/Contents\/Developer\/?$/, '.app');
  return tools ? [...FOLDERS, tools] : FOLDERS;
}

/** On macOS, Claude Code, zsh and Apple's developer tools do not go by `TMPDIR`. */
export const listMacTempVariables = (folder: string): Record<string, string> => ({
  CLAUDE_CODE_TMPDIR: folder,
  TMPPREFIX: path.join(folder, 'zsh'),
  xcrun_db: path.join(folder, 'xcrun_db'),
});

const formatRule = (operation: string, filter: string, values: string[]): string =>
  `(allow ${operation} ${values.map((value) => `(${filter} "${value}")`).join(' ')})`;

/** A runtime that writes another profile must not be used unamended. */
function replaceLine(line: string, anchor: string, rules: string[]): string {
  const [before, after, ...more] = line.split(`\n${anchor}\n`);
  if (after === undefined || more.length > 0) throw new Error(`The sandbox's profile has no single line "${anchor}".`);
  return [before, ...rules, after].join('\n');
}

/** Edits the profile in the runtime's command line, since the runtime has no settings for these rules. */
export function amendProfile(line: string, hasNetwork: boolean): string {
  // The runtime allows every app's preferences, which the service would then hand out.
  const withServices = replaceLine(line, '(allow user-preference-read)', [
    formatRule('user-preference-read', 'preference-domain', PREFERENCE_DOMAINS),
    ...(hasNetwork ? [formatRule('mach-lookup', 'global-name', NETWORK_SERVICES)] : []),
  ]);
  // The last rule that matches decides, so these come after the rules that deny reading.
  const withLinks = replaceLine(withServices, '; File write', [
    formatRule('file-read-metadata', 'literal', LINKS),
    formatRule('file-write-data', 'subpath', ['/dev/fd']),
  ]);
  // An app in the Dock starts in `/`, from where those patterns would cover the commands' own copies.
  return withLinks.replace(WORKING_FOLDER_PATTERN, '');
}
