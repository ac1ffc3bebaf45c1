import type { Progress } from '../../model/job';
import type { Sample } from '../../sample/sample';
import type { Engine } from '../engine';

export const addSampleAudit: (engine: Engine, sample: Sample, progress: Progress) => Promise<object> = () =>
  Promise.resolve({});
