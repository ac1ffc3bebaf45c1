// Changes an existing study: edits its settings, or reloads its measurements from a surface file.
import { z } from 'zod';
import { omitUndefined } from '../../lib/collections';
import { badInput } from '../../lib/errors';
import { realPath } from '../../lib/node/disk';
import { listSome } from '../../lib/words';
import { inTransaction, type Library } from '../../platform/library/library';
import { Name } from '../agents/shared/setup';
import { recordMeasurementFile } from './episodes/hidden-files';
import { requireRules } from './estimation/rules';
import { describeRule, EquivalenceRule } from './shared/configurations';
import { type Study, StudySettings } from './shared/study';
import { readSurface } from './sources/surface-file';
import { getStudy, listMeasurements, replaceMeasurements, saveStudy } from './store';

/** `equivalences` replaces the rules. Null clears a field. */
export const StudyChanges = StudySettings.extend({
  family: Name.nullish(),
  dataSource: Name.nullish(),
  equivalences: z.array(EquivalenceRule).optional(),
});

/** Refuses a new rule that the outputs contradict. Returns the study's id. */
export function editStudy(library: Library, idOrName: string, changes: z.infer<typeof StudyChanges>): string {
  return inTransaction(library, () => {
    const study = getStudy(library, idOrName);
    const known = study.equivalences.map(describeRule);
    const added = changes.equivalences?.filter((rule) => !known.includes(describeRule(rule))) ?? [];
    requireRules(added, study.options.length, listMeasurements(library, study));
    const edited = { ...study, ...omitUndefined(changes) };
    saveStudy(library, { ...edited, family: edited.family ?? undefined, dataSource: edited.dataSource ?? undefined });
    return study.id;
  });
}

/** Replaces only the measurements. Returns warnings, which cover everything else that the file now says differently. */
export function reloadSurface(library: Library, study: Study, given?: string): string[] {
  if (study.source.kind !== 'surface')
    throw badInput(`${study.name} has no file. \`cutpoint effects run\` measures it.`);
  const file = realPath(given ?? study.source.file);
  const { options, utility, warnings, ...surface } = readSurface(file, { ...study, ...study.source });
  // Options are matched by name, so they keep their letters even if their columns have moved.
  const [had = [], has = []] = [study.options, options].map((list) => list.map(({ name }) => name));
  const places = had.map((name) => has.indexOf(name));
  if (places.includes(-1) || places.length !== options.length) {
    throw badInput(`${file} has the options ${has.join(', ')}, and the study has ${had.join(', ')}.`);
  }
  const measurements = surface.measurements.map((measurement) => ({
    ...measurement,
    mask: places.map((place) => measurement.mask[place]).join(''),
  }));

  const { measures = utility } = study.source;
  if (utility !== measures && ![utility, measures].includes('value'))
    warnings.push(
      `The values were ${measures}, and are now ${utility}. \`cutpoint effects edit\` sets --utility and --direction.`,
    );
  const ownId = (id: string): string => study.options[places.findIndex((place) => options[place]?.id === id)]?.id ?? id;
  for (const rule of surface.equivalences) {
    const said = describeRule({ ...rule, guard: ownId(rule.guard), inactive: ownId(rule.inactive) });
    if (!study.equivalences.map(describeRule).includes(said))
      warnings.push(`The file's rule “${said}” is not used. \`cutpoint effects edit --rule\` adds it.`);
  }
  const newMasks = new Set(measurements.map(({ mask }) => mask));
  const gone = [...new Set(listMeasurements(library, study).flatMap(({ mask }) => (newMasks.has(mask) ? [] : mask)))];
  if (gone.length > 0)
    warnings.push(`The file has no values of ${listSome(gone)}, so the study no longer has them either.`);

  const source = { ...study.source, file, measures: utility };
  inTransaction(library, () => {
    recordMeasurementFile(library, file);
    saveStudy(library, { ...study, source });
    replaceMeasurements(library, study.id, measurements);
  });
  return warnings;
}
