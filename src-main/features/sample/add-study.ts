// Adds the sample's study to a library.
import type { Progress } from '../../lib/progress';
import type { Engine } from '../../rpc/engine';
import type { Sample } from './sample';
import { openSampleStudy } from './study';

/** A library whose sample task is an older one has no suite, and gets no study either. */
export const addSampleStudy: (engine: Engine, sample: Sample, progress: Progress) => Promise<{ study?: string }> = (
  engine,
  { task, suite },
) => Promise.resolve({ study: suite && openSampleStudy(engine.library, task) });
