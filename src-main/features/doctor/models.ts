// The doctor's checks of the LLMs that are set up.
import { apiKeyRemedy, apiKeyVariable } from '../../platform/llm/api-keys';
import { type ModelSettings, PROVIDER_INFO } from '../../platform/llm/shared/settings';
import { findProgram, isProgram } from '../../platform/sandbox/toolchains';
import type { RouteCall } from '../../rpc/procedure';
import { findInstalledClis } from '../models/offer';
import { testModel } from '../models/open-model';
import { offerLines } from '../models/shared/offer';
import type { Diagnosis } from './shared/diagnosis';

/** The keychain is not asked, since that may put up a dialog. */
function diagnoseModel(settings: ModelSettings): Diagnosis {
  const { name, provider, program = provider, keychain } = settings;
  const ready = (detail: string): Diagnosis => ({ name, state: 'ok', detail: `${detail} It was not contacted.` });
  if (PROVIDER_INFO[provider].command) {
    if (/[\\/]/.test(program) ? isProgram(program) : findProgram(program)) return ready(`\`${program}\` is installed.`);
    const remedy = "Install it, or give its path to `cutpoint model add`'s --program.";
    return { name, state: 'problem', detail: `\`${program}\` was not found.`, remedy };
  }
  const variable = apiKeyVariable(settings);
  if (!variable) return ready(keychain ? 'Its key is to come from the keychain.' : 'It takes no key.');
  if (process.env[variable]?.trim()) return ready(`${variable} is set.`);
  return { name, state: 'problem', detail: 'It has no key.', remedy: apiKeyRemedy(settings) };
}

/** `models` is undefined if the library cannot be read. */
export function diagnoseModels(models: ModelSettings[] | undefined): Diagnosis[] {
  if (models?.length) return models.map(diagnoseModel);
  if (!models) {
    const detail = 'They are kept in the library, which was not read.';
    return [{ name: 'models', state: 'optional', detail, remedy: 'See what is said of the library.' }];
  }
  const detail = 'None is set up. Only drafts, judged items and audits need one.';
  const [remedy = 'Run `cutpoint model add --help`.'] = offerLines(findInstalledClis());
  return [{ name: 'models', state: 'optional', detail, remedy }];
}

/** Asks each model that is ready one small question. */
export function testModels(models: ModelSettings[], call: RouteCall): Promise<Diagnosis[]> {
  return Promise.all(
    models.map(async (settings): Promise<Diagnosis> => {
      const { name } = settings;
      const examined = diagnoseModel(settings);
      if (examined.state !== 'ok') return examined;
      const { failure, model, milliseconds } = await testModel({ ...call, input: { model: name } });
      if (!failure) return { name, state: 'ok', detail: `${model} answered in ${milliseconds} ms.` };
      const remedy = `Mend that, or its settings with \`cutpoint model add\`. Then run \`cutpoint model test ${name}\`.`;
      return { name, state: 'problem', detail: failure.message, remedy };
    }),
  );
}
