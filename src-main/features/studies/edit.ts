// Changes an existing study: edits its settings or what it runs, or reloads its measurements from a surface file.
import { z } from 'zod';
import { omitUndefined } from '../../lib/collections';
import { badInput } from '../../lib/errors';
import { realPath } from '../../lib/node/disk';
import { Base, requireUnchanged } from '../../lib/precondition';
import { count, listSome } from '../../lib/words';
import { inTransaction, type Library } from '../../platform/library/library';
import { findSetup } from '../agents/setup-store';
import { Name } from '../agents/shared/setup';
import { findChangedField, getSuite, hasRollouts } from '../rollouts/suite-store';
import { NonEmptyText, OutputPath, refuseSecrets } from './create';
import { recordMeasurementFile } from './episodes/hidden-files';
import { requireRules } from './estimation/rules';
import { describeRule, EquivalenceRule } from './shared/configurations';
import { type CommandSource, type Study, StudySettings } from './shared/study';
import { requireFlagsPlaceholder } from './sources/options';
import { getSetupCommand } from './sources/suite';
import { readSurface } from './sources/surface-file';
import { getStudy, listMeasurements, replaceMeasurements, requireIdleStudy, saveStudy } from './store';

/** `equivalences` replaces the rules. Null clears a field. */
export const StudyChanges = StudySettings.extend({
  family: Name.nullish(),
  dataSource: Name.nullish(),
  equivalences: z.array(EquivalenceRule).optional(),
  /** What a study of a command runs and reads. `flags` go by the options' letters, and an empty one is removed. */
  command: NonEmptyText.optional(),
  value: NonEmptyText.nullish(),
  output: OutputPath.nullish(),
  flags: z.record(z.string(), z.string().trim()).optional(),
  /** Allows changing those though the study has values, which are dropped. */
  discard: z.boolean().optional(),
  base: Base,
});

type StudyChanges = z.infer<typeof StudyChanges>;

/** The study with the changes to what it runs. Undefined if they change nothing. */
function changeCommand(
  study: Study,
  { command, value, output, flags = {} }: StudyChanges,
): (Study & { source: CommandSource }) | undefined {
  const given = omitUndefined({ command, value, output });
  if (Object.keys({ ...given, ...flags }).length === 0) return undefined;
  if (study.source.kind !== 'command') throw badInput(`${study.name} is not a study of a command.`);
  const stray = Object.keys(flags).find((letter) => !study.options.some(({ id }) => id === letter));
  if (stray) throw badInput(`${study.name} has no option ${stray}. Name an option by its letter.`);
  const merged = { ...study.source, ...given };
  const source = { ...merged, value: merged.value ?? undefined, output: merged.output ?? undefined };
  const options = study.options.map((option) => ({ ...option, flag: (flags[option.id] ?? option.flag) || undefined }));
  if (JSON.stringify([source, options]) === JSON.stringify([study.source, study.options])) return undefined;
  requireFlagsPlaceholder(source.command, options);
  return { ...study, source, options };
}

/** The values of two commands must never be pooled. */
function discardMeasurements(library: Library, study: Study, allowed = false): void {
  requireIdleStudy(library, study);
  const values = listMeasurements(library, study).filter(({ value }) => value !== undefined).length;
  if (values > 0 && !allowed)
    throw badInput(`The study has ${count(values, 'value')} from the command as it was. To drop them, pass --discard.`);
  replaceMeasurements(library, study.id, []);
}

/** Refuses a new rule that the outputs contradict. Returns the study's id. */
export async function editStudy(library: Library, idOrName: string, changes: StudyChanges): Promise<string> {
  const { command, value, output, flags, discard, base, ...settings } = changes;
  const toScan = changeCommand(getStudy(library, idOrName), changes);
  if (toScan) await refuseSecrets(toScan.source, toScan.options);
  return inTransaction(library, () => {
    const study = getStudy(library, idOrName);
    const mended = changeCommand(study, changes);
    requireUnchanged(base, study, [...Object.keys(omitUndefined(settings)), ...(mended ? ['source', 'options'] : [])]);
    if (mended) discardMeasurements(library, study, discard);
    const known = study.equivalences.map(describeRule);
    const added = settings.equivalences?.filter((rule) => !known.includes(describeRule(rule))) ?? [];
    requireRules(added, study.options.length, listMeasurements(library, study));
    const edited = { ...(mended ?? study), ...omitUndefined(settings) };
    saveStudy(library, { ...edited, family: edited.family ?? undefined, dataSource: edited.dataSource ?? undefined });
    return study.id;
  });
}

/** The study with the library's setup as it is now. Refuses an edit that would pool the runs of two agents. */
export function withCurrentSetup(library: Library, study: Study): Study {
  const { source, options } = study;
  const setup = source.kind === 'suite' && !source.ownSetup && findSetup(library, source.setup.name);
  if (!setup) return study;
  const changed = findChangedField(source.setup, setup);
  const suite = getSuite(library, source.suite);
  if (changed && suite.setups.some(({ name }) => hasRollouts(library, suite.id, 'setup', name))) {
    throw badInput(
      `The setup ${setup.name} has been edited, and has another \`${changed}\` than the study's results. Undo the edit to go on, or make a new study.`,
    );
  }
  requireFlagsPlaceholder(getSetupCommand(setup), options);
  return { ...study, source: { ...source, setup } };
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
