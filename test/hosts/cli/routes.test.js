// Whatever can be done in the window can be done from the command line.
import { isProcedure } from '@orpc/server';
import { expect, it } from 'vitest';
import { router } from '../../../src-main/app/router.ts';
import { COMMANDS } from '../../../src-main/hosts/cli/program.ts';

/** The routes that have no command, each with the reason. */
const WITHOUT_COMMAND = {
  events: 'It tells an open page what to fetch again.',
  'system.browse': "It lists folders for the page's file chooser. A shell has its own.",
  'sessions.upload': 'A browser knows the bytes of a dropped file, but not its path. `import` takes paths.',
  'check.problems': "The editor's live check after each edit. `check` finds the same problems.",
  'mining.rejected': "It marks rows of the page's list of tasks. `mined list --rejected` names the same tasks.",
  'audits.start': 'It returns while the audits go on, which needs a lasting process. `audit run` waits for them.',
  'audits.render': 'It gives the text of a download. `audit export` writes the same file.',
  'ledger.work': '`ledger work` runs the same loop itself, to print each package as it ends.',
  'ledger.exportPart': 'It gives one part of a download. `ledger admin export` writes the whole file.',
};

const routesIn = (node, path = []) =>
  isProcedure(node) ? [path.join('.')] : Object.entries(node).flatMap(([key, one]) => routesIn(one, [...path, key]));

/** The compiler sees to it that a command calls only the routes which it declares. */
async function routesCalledBy({ action, subcommands = [] }) {
  const below = typeof subcommands === 'function' ? await subcommands() : subcommands;
  return [action?.routes ?? [], ...(await Promise.all(below.map(routesCalledBy)))].flat();
}

it('has a command for every route, or a reason why it needs none', async () => {
  // By procedure and not by name, since some have two names. A command may declare a whole group of routes.
  const find = (route) => route.split('.').reduce((node, key) => node[key], router);
  const declared = await routesCalledBy({ subcommands: COMMANDS });
  const called = new Set(declared.flatMap((route) => routesIn(find(route), [route])).map(find));
  const withoutCommand = routesIn(router).filter((route) => !called.has(find(route)));
  expect(withoutCommand.sort()).toEqual(Object.keys(WITHOUT_COMMAND).sort());
});
