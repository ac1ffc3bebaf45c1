// Prepares a study's measurements for an estimator.
import type { Method } from '../model/effects';
import type { Measurement, RuleCheck, Study } from '../model/study';
import type { Setting } from './methods';
import { checkRules, standingRules } from './rules';
import { meansOf, type Observed, repeatsOf, type Scale, scaleOf, utilitiesOf } from './values';

export type Subject = Pick<Study, 'options' | 'direction' | 'range' | 'equivalences'>;

export interface Knowledge {
  repeats: Map<number, number[]>;
  means: Observed;
  scale: Scale;
  utilities: Observed;
  rules: RuleCheck[];
  setting: Setting;
  /** The default method. */
  method: Method;
}

export function knowledgeOf(study: Subject, measurements: Measurement[]): Knowledge {
  const d = study.options.length;
  const repeats = repeatsOf(measurements, d);
  const means = meansOf(repeats);
  const scale = scaleOf([...means.values()], study);
  const rules = checkRules(study.equivalences, d, measurements);
  const setting = { d, rules: standingRules(rules), bounded: scale.bounded };
  const method = setting.rules.length > 0 ? 'gp_code_effect' : 'gp_effect';
  return { repeats, means, scale, utilities: utilitiesOf(scale, means), rules, setting, method };
}
