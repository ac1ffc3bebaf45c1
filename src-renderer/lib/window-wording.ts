// The engine words its remedies for the command line. The window names its own control for the same thing.

/** Whole phrases, and not bare flags, so that a command's own output is never rewritten. */
export const WINDOW_PHRASES: [engine: string, window: string][] = [
  ['--no-sandbox allows it', '“Run without a sandbox” allows it'],
  [' in the workbench, or pass --no-sandbox to the `cutpoint` command', ''],
  ['`cutpoint check` lists, or pass --allow-leaks', 'Check lists, or choose “Allow the leaks”'],
  ['--memory and --disk set the limits', 'Its setup has the memory and disk limits'],
  ['give its setup a --base-url', 'give its setup the model’s address'],
  [
    'give the setup a --host and its key with --env',
    'give the setup its host under “Allowed hosts” and its key under “Environment variables”',
  ],
  ['has a --base-url, and so needs a --model too', 'has a model’s address, and so needs a model too'],
  ['Accept that with --host', 'Accept that by adding to its “Allowed hosts”'],
  ['or give it a --base-url', 'or give it the model’s address'],
  [
    'Let its setup read the folder that it lacks with --allow',
    'Add the folder that it lacks to its setup’s “Folders that it may read”',
  ],
  [
    'let commands read the folder that it lacks with --allow',
    'add the folder that it lacks to “Folders that commands may read”',
  ],
  ['Give an --image that has', 'Give a “Base image” that has'],
  ['To let one leave, name it: --allow-secret', 'Only the command line can let one leave, by its name:'],
  ['give it with --project', 'give it with “Set the project folder”'],
  ['Give the project with --project', 'Give it with “Set the project folder”'],
  ['Name the base with --base', 'Choose it under “Base commit”'],
  ['so name it with --base', 'so choose it under “Base commit”'],
  ['so the pack has none. Give --project', 'so the pack has none. Give it with “Set the project folder”'],
  ['Give it with --message', 'Give it under “Closing message” when you grade a folder'],
  ['Give it with --log', 'Give it under “Log” when you grade a folder'],
  ['Pick one with --session', 'Import its folder, or pick one in the list of sessions'],
  [', or name another agent with --agent', ''],
  ['name another folder with --library or CUTPOINT_LIBRARY', 'name another folder in CUTPOINT_LIBRARY'],
  ["give its path to `cutpoint model add`'s --program", 'give its path under Settings → Models'],
  ['Run `cutpoint model add --help`', 'Add one under Settings → Models'],
  ['Set one up with `cutpoint model add`', 'Add one under Settings → Models'],
  ['`cutpoint mined list --rejected` has the error', 'The funnel’s rejected cuts have the error'],
  ['`cutpoint sessions --found` lists the logs', 'Sessions lists the logs'],
  ['Name one with an API with --judge', 'Make one with an API the judge, under Settings → Models'],
  ['run it with --background shown, withheld or both', 'run it with the Background shown, withheld or both'],
  ['`cutpoint run` makes some, and --verdicts scores a table', 'Run a suite, or score a verdict table'],
  ['name the one with the results with --column', 'name the one with the results under “Column of values”'],
  ['name it with --habit', 'only the command line can name it'],
  ['--habit names the columns that are', 'Only the command line can name others'],
  ['Name it with --value', 'Name it under “Column of the value”'],
  ['name the options with --column', 'name the options under “Columns of the options”'],
  ['so --value and --column are not used', 'so those that you named are not used'],
  ['pass --direction minimize', 'change that under “Name, direction and rules”'],
  ['`cutpoint effects edit` sets --utility and --direction', 'Change that under “Name, direction and rules”'],
  ['`cutpoint effects edit --rule` adds it', 'Add it under “Name, direction and rules”'],
  ['`cutpoint effects edit --code` names some', 'Only the command line can name some'],
  ['`cutpoint effects run --fresh` measures them all again', 'Only the command line can measure them all again'],
  ['hash that with --output', 'name it as the “File to hash”'],
  ['regrade the suite with --latest', 'regrade the suite by “The tasks’ newest versions”'],
  [', and send it as a new request', ''],
  ['To drop them, pass --discard', 'Choose to drop them first'],
];

/** The window's own lists are a click away. */
const LISTING_HINT = / `cutpoint [^`]+` (lists (them|a \w+'s)|says what it holds)\./g;
const HOOK_REMEDY = /Run `cutpoint record install --agent [^`]+`/g;

export function toWindowWording(message: string): string {
  return WINDOW_PHRASES.reduce(
    (text, [engine, window]) => text.replaceAll(engine, window),
    message.replace(LISTING_HINT, '').replace(HOOK_REMEDY, 'Install it again under Settings → Recorder'),
  );
}
