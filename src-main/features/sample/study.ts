// The sample's study. Its measurements are real ones that were recorded, so that it opens at once and needs no sandbox.
import fs from 'node:fs';
import { inTransaction, type Library } from '../../platform/library/library';
import { packageFile } from '../../platform/locations';
import { SuiteAccess } from '../rollouts/shared/suite';
import type { Measurement, Study } from '../studies/shared/study';
import { assignLetters } from '../studies/sources/surface-file';
import { createStudy, findStudy, freeStudyName } from '../studies/store';

const STUDY = 'y-5a3b1e0023';

const read = (name: string): string => fs.readFileSync(packageFile('resources', 'sample-study', name), 'utf8');

/** Adds the study if the library lacks it, and returns its id. */
export function openSampleStudy(library: Library, task: string): string {
  return inTransaction(library, () => {
    if (findStudy(library, STUDY)) return STUDY;
    const { measurements } = JSON.parse(read('measurements.json')) as { measurements: Measurement[] };
    const source: Study['source'] = {
      kind: 'command',
      task,
      version: 1,
      value: 'objective',
      output: 'weights.txt',
      minutes: 2,
      access: SuiteAccess.parse({}),
      command: `python3 -B - {flags} <<'PYTHON'\n${read('variants.py')}PYTHON`,
    };
    const options = assignLetters([
      { name: 'projection', flag: '--project' },
      { name: 'averaged iterates', flag: '--average' },
      { name: 'batches of 8', flag: '--batch 8' },
      { name: 'average only the last half', flag: '--last-half' },
    ]);
    const study = {
      ...{ name: freeStudyName(library, 'Pegasos variants'), utility: 'SVM objective', direction: 'minimize' as const },
      ...{ options, equivalences: [{ guard: 'B', guardValue: 0 as const, inactive: 'D' }], repeats: 3, source },
    };
    const recorded = measurements.map((measurement) => ({ ...measurement, origin: 'recording' as const }));
    return createStudy(library, study, recorded, STUDY).id;
  });
}
