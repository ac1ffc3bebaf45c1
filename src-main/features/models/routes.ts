// Routes that set up LLMs and assign their roles.
import { z } from 'zod';
import { badInput } from '../../lib/errors';
import { Base, requireUnchanged } from '../../lib/precondition';
import { inTransaction } from '../../platform/library/library';
import { RemoveInput } from '../../platform/library/shared/trash';
import { apiKeyVariable, removeApiKey, storeApiKey } from '../../platform/llm/api-keys';
import {
  MODEL_ROLES,
  ModelName,
  type ModelRole,
  ModelRoles,
  ModelSettings,
  PROVIDER_INFO,
} from '../../platform/llm/shared/settings';
import { mutation, procedure } from '../../rpc/procedure';
import { removeItem } from '../../rpc/remove-item';
import { findModelOffers } from './offer';
import { testModel } from './open-model';
import {
  clearCachedAnswers,
  findModel,
  listModels,
  readModelRoles,
  removeModel,
  requireModel,
  saveModel,
  saveRoles,
  type StoredModel,
} from './store';

const Name = z.object({ name: ModelName });

export interface ListedModel extends StoredModel {
  roles: ModelRole[];
  /** Where its key comes from. The keychain is not asked, since that may put up a dialog. */
  key: { from: 'none' | 'login' | 'keychain' } | { from: 'environment'; variable: string; isSet: boolean };
}

function describeKeySource(settings: ModelSettings): ListedModel['key'] {
  const variable = apiKeyVariable(settings);
  if (variable) return { from: 'environment', variable, isSet: Boolean(process.env[variable]?.trim()) };
  if (settings.keychain) return { from: 'keychain' };
  return { from: PROVIDER_INFO[settings.provider].command ? 'login' : 'none' };
}

const modelChange = mutation('library');

export const modelRoutes = {
  list: procedure.handler(({ context: { engine } }): { models: ListedModel[]; roles: ModelRoles } => {
    const library = engine.existingLibrary;
    if (!library) return { models: [], roles: ModelRoles.parse({}) };
    const roles = readModelRoles(library);
    const models = listModels(library).map((model) => ({
      ...model,
      roles: MODEL_ROLES.filter((role) => [roles[role]].flat().includes(model.settings.name)),
      key: describeKeySource(model.settings),
    }));
    return { models, roles };
  }),

  /** The agent CLIs on the PATH that could be the model, while none is set up. `save` takes an offer as it is. */
  offers: procedure.handler(({ context }) => findModelOffers(context.engine)),

  /** Adds a model, or replaces the settings of the one with this name. The first model takes every role. */
  save: modelChange
    .input(ModelSettings.safeExtend({ base: Base }))
    .handler(async ({ context: { engine }, input }): Promise<ModelSettings> => {
      const { base, ...settings } = input;
      const earlier = inTransaction(engine.library, () => {
        const saved = findModel(engine.library, settings.name);
        requireUnchanged(base, saved);
        saveModel(engine.library, settings);
        return saved;
      });
      if (earlier?.keychain && !settings.keychain) await removeApiKey(settings.name);
      return settings;
    }),

  /**
   * Its roles and cached answers go to the trash with it, and its verdicts stay. Its stored key is erased at once,
   * since the keychain knows a key by the model's name, which a model at another address may take.
   */
  remove: modelChange.input(Name.extend(RemoveInput.shape)).handler(async (call) => {
    const { engine } = call.context;
    const { name } = call.input;
    const { keychain } = requireModel(engine.existingLibrary, name);
    try {
      return await removeItem(call, { kind: 'model', id: name, title: name }, () => removeModel(engine.library, name));
    } finally {
      if (keychain && !findModel(engine.library, name)) await removeApiKey(name);
    }
  }),

  /** Puts the key in the system keychain, where the model then looks for it. No route gives a key back. */
  storeKey: modelChange.input(Name.extend({ key: z.string() })).handler(async ({ context: { engine }, input }) => {
    const { keyVariable, ...settings } = requireModel(engine.existingLibrary, input.name);
    if (PROVIDER_INFO[settings.provider].command) {
      throw badInput(`${settings.provider} uses its own login, and takes no key.`);
    }
    await storeApiKey(input.name, input.key);
    saveModel(engine.library, { ...settings, keychain: true });
  }),

  /** Replaces all roles. */
  assign: modelChange
    .input(ModelRoles.extend({ base: Base }))
    .handler(({ context: { engine }, input: { base, ...roles } }) =>
      inTransaction(engine.library, () => {
        requireUnchanged(base, readModelRoles(engine.library));
        saveRoles(engine.library, roles);
        return readModelRoles(engine.library);
      }),
    ),

  /** Asks one small question, of a saved model or of settings not yet saved. A failure is an answer, not an error. */
  test: procedure.input(z.object({ model: z.union([ModelName, ModelSettings]) })).handler(testModel),

  /** Of one model, or of all. */
  clearCache: modelChange
    .input(Name.partial().default({}))
    .handler(({ context, input }) => ({ removed: clearCachedAnswers(context.engine.library, { model: input.name }) })),
};
