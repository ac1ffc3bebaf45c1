// The words in which the user's own agent CLI is offered as the model, in the window and on the command line.
import type { ModelSettings } from '../../../platform/llm/shared/settings';

export type ModelOffer = Pick<ModelSettings, 'name' | 'provider'>;

/** The first model takes every role, so this covers all three. */
export function describeOffers(offers: ModelOffer[]): string {
  const programs = offers.map(({ provider }) => `\`${provider}\``).join(' or ');
  return [
    `Your ${programs} can be the model, with its own login and at your plan’s cost.`,
    'It would send its provider the conversation and the project’s files when you draft,',
    'the delivery, workspace and log when you grade judged items, and the log when you audit.',
    'Secrets that Cutpoint recognises are masked. Nothing is sent before you agree.',
  ].join(' ');
}

export function offerLines(offers: ModelOffer[]): string[] {
  const commands = offers.map(({ name, provider }) => `\`cutpoint model add ${name} ${provider}\``).join(' or ');
  return offers.length > 0 ? [`${describeOffers(offers)} To agree, run ${commands}.`] : [];
}
