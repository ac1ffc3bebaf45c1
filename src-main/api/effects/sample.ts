// Adds the sample's study to a library.
import type { Progress } from '../../model/job';
import type { Sample } from '../../sample/sample';
import { openSampleStudy } from '../../sample/study';
import type { Engine } from '../engine';

/** A library whose sample task is an older one has no suite, and gets no study either. */
export const addSampleStudy: (engine: Engine, sample: Sample, progress: Progress) => Promise<{ study?: string }> = (
  engine,
  { task, suite },
) => Promise.resolve({ study: suite && openSampleStudy(engine.library, task) });
