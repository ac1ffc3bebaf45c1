// The setups that the user has defined, and the two controls that every library has.
import { badInput, notFound } from '../../lib/errors';
import { requireFolder } from '../../lib/node/disk';
import { type Base, requireUnchanged } from '../../lib/precondition';
import { inTransaction, type Library } from '../../platform/library/library';
import { normalizeNetwork } from '../../platform/sandbox/network';
import { findSecretsInEnv } from '../../platform/secrets/key-masker';
import { findSecrets } from '../../platform/secrets/secrets';
import { CONTROLS, isControl, Setup } from './shared/setup';

const BUILT_IN = CONTROLS.map((agent) => Setup.parse({ name: agent, agent }));

export function listSetups({ db }: Library): Setup[] {
  const own = db.prepare<[], string>('SELECT definition FROM setups ORDER BY name').pluck().all();
  return [...own.map((text) => Setup.parse(JSON.parse(text))), ...BUILT_IN];
}

export function findSetup(library: Library, name: string): Setup | undefined {
  return listSetups(library).find((setup) => setup.name === name);
}

export function getSetup(library: Library, name: string): Setup {
  const setup = findSetup(library, name);
  if (setup) return setup;
  throw notFound(`The library has no setup ${name}. \`cutpoint setup list\` lists them.`);
}

/** Returns the setup with its folders made absolute, if it is one that may be stored and run. */
export async function validateSetup(setup: Setup): Promise<Setup> {
  if (isControl(setup) || setup.agent === 'external') {
    throw badInput(`A setup needs a preset or a command, and ${setup.agent} is neither.`);
  }
  if (BUILT_IN.some(({ name }) => name === setup.name)) {
    throw badInput(`${setup.name} is a built-in control. Choose another name.`);
  }
  if (['opencode', 'pi'].includes(setup.agent) && !setup.model)
    throw badInput(`The ${setup.agent} preset needs a model.`);
  if (setup.baseUrl !== undefined && !URL.canParse(setup.baseUrl)) {
    throw badInput(`${setup.baseUrl} is not an address.`);
  }
  const text = [setup.name, setup.command, setup.model, setup.baseUrl].join('\n');
  const [secret] = await findSecrets(text, await findSecretsInEnv(setup.variables));
  if (secret) {
    throw badInput(
      `The setup has a secret written in it (${secret.kind}), and setups are stored. Put it in a variable, and give that variable's name.`,
    );
  }
  normalizeNetwork(setup);
  return { ...setup, allow: setup.allow.map((folder) => requireFolder(folder, 'The allowed folder')) };
}

/** Returns false, and changes nothing, if a setup has that name already. */
export function addSetupIfAbsent({ db }: Library, setup: Setup): boolean {
  return db.prepare('INSERT OR IGNORE INTO setups VALUES (?, ?)').run(setup.name, JSON.stringify(setup)).changes > 0;
}

export async function saveSetup(
  library: Library,
  given: Setup,
  { replace, base }: { replace?: boolean; base?: Base } = {},
): Promise<Setup> {
  const setup = await validateSetup(given);
  inTransaction(library, () => {
    requireUnchanged(base, findSetup(library, setup.name), Object.keys(Setup.shape));
    if (addSetupIfAbsent(library, setup)) return;
    if (!replace) throw badInput(`There is a setup named ${setup.name} already. Edit it, or choose another name.`);
    library.db.prepare('UPDATE setups SET definition = ? WHERE name = ?').run(JSON.stringify(setup), setup.name);
  });
  return setup;
}

/** Suites keep their own copy of it. */
export function deleteSetup(library: Library, name: string): void {
  if (isControl(getSetup(library, name))) throw badInput(`${name} is a built-in control.`);
  library.db.prepare('DELETE FROM setups WHERE name = ?').run(name);
}
