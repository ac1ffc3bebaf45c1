// Finds the user's own agent CLIs, to offer one as the model. It only looks at the PATH, and starts nothing.
import { badInput, type CutpointError } from '../../lib/errors';
import { type ModelRole, PROVIDER_INFO, PROVIDERS } from '../../platform/llm/shared/settings';
import { findProgram } from '../../platform/sandbox/toolchains';
import type { Engine } from '../../rpc/engine';
import { type ModelOffer, offerLines } from './shared/offer';
import { listModels } from './store';

export function findInstalledClis(): ModelOffer[] {
  const installed = PROVIDERS.filter((provider) => PROVIDER_INFO[provider].command && findProgram(provider));
  return installed.map((provider) => ({ name: provider, provider }));
}

/** None once any model is set up, since a role that was left empty is then a choice. */
export function findModelOffers({ existingLibrary }: Engine): ModelOffer[] {
  return existingLibrary && listModels(existingLibrary).length > 0 ? [] : findInstalledClis();
}

export function missingModelError(engine: Engine, role: ModelRole): CutpointError {
  const [remedy = 'Add one in the settings, or with `cutpoint model add`.'] = offerLines(findModelOffers(engine));
  return badInput(`No model is set up to ${role}. ${remedy}`);
}
