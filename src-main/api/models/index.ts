// Setting models up.
import { z } from 'zod';
import { CutpointError } from '../../model/errors';
import { ModelName, ModelSettings, PROVIDER_FACTS, type Role, ROLES, Roles } from '../../model/models';
import { Removing } from '../../model/upkeep';
import { openModel } from '../../platform/models/gateway';
import { forgetKey, keyVariableOf, storeKey } from '../../platform/models/keys';
import { ModelFailure } from '../../platform/models/model';
import {
  clearAnswers,
  findModel,
  type KeptModel,
  listModels,
  memoryOf,
  removeModel,
  requireModel,
  rolesOf,
  saveModel,
  saveRoles,
} from '../../platform/models/store';
import { scoreJudge } from './judge-eval';
import { panelFor, PanelInput } from './model-access';
import { asJob, changing, procedure } from '../procedure';
import { review } from '../results/review-queue';
import { removeItem } from '../upkeep/removing';

const Name = z.object({ name: ModelName });

export interface ListedModel extends KeptModel {
  roles: Role[];
  /** Where its key comes from. The keychain is not asked, since that may put up a dialog. */
  key: { from: 'none' | 'login' | 'keychain' } | { from: 'environment'; variable: string; isSet: boolean };
}

function keyOf(settings: ModelSettings): ListedModel['key'] {
  const variable = keyVariableOf(settings);
  if (variable) return { from: 'environment', variable, isSet: Boolean(process.env[variable]?.trim()) };
  return { from: settings.keychain ? 'keychain' : PROVIDER_FACTS[settings.provider].command ? 'login' : 'none' };
}

const settingUp = changing('library');

const models = {
  list: procedure.handler(({ context: { engine } }): { models: ListedModel[]; roles: Roles } => {
    const library = engine.existingLibrary;
    if (!library) return { models: [], roles: Roles.parse({}) };
    const roles = rolesOf(library);
    const models = listModels(library).map((kept) => ({
      ...kept,
      roles: ROLES.filter((role) => [roles[role]].flat().includes(kept.settings.name)),
      key: keyOf(kept.settings),
    }));
    return { models, roles };
  }),

  /** Adds a model, or replaces the settings of the one with this name. The first model takes every role. */
  save: settingUp.input(ModelSettings).handler(async ({ context: { engine }, input }) => {
    const earlier = findModel(engine.library, input.name);
    saveModel(engine.library, input);
    if (earlier?.keychain && !input.keychain) await forgetKey(input.name);
    return input;
  }),

  /**
   * Its roles and cached answers go to the trash with it, and its verdicts stay. Its stored key is erased at once,
   * since the keychain knows a key by the model's name, which a model at another address may take.
   */
  remove: settingUp.input(Name.extend(Removing.shape)).handler(async (call) => {
    const { engine } = call.context;
    const { name } = call.input;
    const { keychain } = requireModel(engine.existingLibrary, name);
    try {
      return await removeItem(call, { kind: 'model', id: name, title: name }, () => removeModel(engine.library, name));
    } finally {
      if (keychain && !findModel(engine.library, name)) await forgetKey(name);
    }
  }),

  /** Puts the key in the system keychain, where the model then looks for it. No route gives a key back. */
  storeKey: settingUp.input(Name.extend({ key: z.string() })).handler(async ({ context: { engine }, input }) => {
    const { keyVariable, ...settings } = requireModel(engine.existingLibrary, input.name);
    if (PROVIDER_FACTS[settings.provider].command) {
      throw new CutpointError('bad-input', `${settings.provider} uses its own login, and takes no key.`);
    }
    await storeKey(input.name, input.key);
    saveModel(engine.library, { ...settings, keychain: true });
  }),

  /** Replaces all roles. */
  assign: settingUp.input(Roles).handler(({ context: { engine }, input }) => {
    saveRoles(engine.library, input);
    return rolesOf(engine.library);
  }),

  /** Asks one small question, of a saved model or of settings not yet saved. A failure is an answer, not an error. */
  test: procedure.input(z.object({ model: z.union([ModelName, ModelSettings]) })).handler((call) => {
    const { engine } = call.context;
    const given = call.input.model;
    const saved = typeof given === 'string';
    const settings = saved ? requireModel(engine.existingLibrary, given) : given;
    const model = openModel(settings, saved ? memoryOf(engine.library, given) : undefined);
    return asJob(call, `Testing ${model.name}`, async ({ signal }) => {
      const started = Date.now();
      const schema = z.object({ ready: z.boolean() });
      const failure = await model.ask({ prompt: 'connection.v1', input: 'Ready?', schema, fresh: true, signal }).then(
        () => undefined,
        (error: unknown) => {
          if (error instanceof ModelFailure) return { reason: error.reason, message: error.message };
          throw error;
        },
      );
      return { ok: !failure, failure, model: model.id, milliseconds: Date.now() - started, usage: model.usage() };
    });
  }),

  /** Scores the judge on files of cases with known answers. */
  evaluate: procedure.input(PanelInput.extend({ files: z.array(z.string()).min(1) })).handler((call) => {
    const panel = panelFor(call.context.engine, call.input);
    if (!panel) throw new CutpointError('bad-input', 'No model is set up to judge. Add one with `cutpoint model add`.');
    return asJob(call, 'Scoring the judge', (progress) => scoreJudge(panel, call.input.files, progress));
  }),

  /** Of one model, or of all. */
  clearCache: settingUp
    .input(Name.partial().default({}))
    .handler(({ context, input }) => ({ removed: clearAnswers(context.engine.library, { model: input.name }) })),
};

export const modelsRoutes = { models, review };
