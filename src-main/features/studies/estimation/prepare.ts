// Prepares a study's measurements for an estimator.
import type { StudyMethod } from '../shared/configurations';
import type { Measurement, RuleCheck, Study } from '../shared/study';
import type { LearnerSettings } from './learner';
import { checkRules, usableRules } from './rules';
import { averageRepeats, type CellValues, chooseScale, groupRepeats, toUtilities, type UtilityScale } from './values';

export type StudyDesign = Pick<Study, 'options' | 'direction' | 'range' | 'equivalences'>;

export interface PreparedData {
  repeats: Map<number, number[]>;
  means: CellValues;
  scale: UtilityScale;
  utilities: CellValues;
  rules: RuleCheck[];
  setting: LearnerSettings;
  /** The default method. */
  method: StudyMethod;
}

export function prepareMeasurements(study: StudyDesign, measurements: Measurement[]): PreparedData {
  const d = study.options.length;
  const repeats = groupRepeats(measurements, d);
  const means = averageRepeats(repeats);
  const scale = chooseScale([...means.values()], study);
  const rules = checkRules(study.equivalences, d, measurements);
  const setting = { d, rules: usableRules(rules), bounded: scale.bounded };
  const method = setting.rules.length > 0 ? 'gp_code_effect' : 'gp_effect';
  return { repeats, means, scale, utilities: toUtilities(scale, means), rules, setting, method };
}
