// Whatever can be done in the window can be done from the command line.
import { isProcedure } from '@orpc/server';
import { expect, it } from 'vitest';
import { router } from '../../../src-main/api/router.ts';
import { COMMANDS } from '../../../src-main/hosts/cli/program.ts';

/** The routes that have no command, each with the reason. */
const WINDOW_ONLY = {
  events: 'It tells an open page what to fetch again.',
  'system.browse': "It lists folders for the page's file chooser. A shell has its own.",
  'sessions.upload': 'A browser knows the bytes of a dropped file, but not its path. `import` takes paths.',
  'check.problems': "The editor's live check after each edit. `check` finds the same problems.",
  'audits.start': 'It returns while the audits go on, which needs a lasting process. `audit run` waits for them.',
  'audits.render': 'It gives the text of a download. `audit export` writes the same file.',
  'ledger.exportPart': 'It gives one part of a download. `ledger admin export` writes the whole file.',
};

const routesIn = (node, path = []) =>
  isProcedure(node) ? [path.join('.')] : Object.entries(node).flatMap(([key, one]) => routesIn(one, [...path, key]));

/** The compiler sees to it that a command calls only the routes which it declares. */
async function routesCalledBy({ action, subcommands = [] }) {
  const below = typeof subcommands === 'function' ? await subcommands() : subcommands;
  return [action?.routes ?? [], ...(await Promise.all(below.map(routesCalledBy)))].flat();
}

it('has a command for every route, or a reason why only the window needs it', async () => {
  const called = new Set(await routesCalledBy({ subcommands: COMMANDS }));
  const withoutCommand = routesIn(router).filter((route) => !called.has(route));
  expect(withoutCommand.sort()).toEqual(Object.keys(WINDOW_ONLY).sort());
});
