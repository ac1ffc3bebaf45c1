// Creates a study from a surface, a command or a suite. Nothing is saved unless all of it is valid.
import path from 'node:path';
import { z } from 'zod';
import { omitUndefined } from '../../lib/collections';
import { badInput, CutpointError } from '../../lib/errors';
import { realPath, requireFolder } from '../../lib/node/disk';
import { isWorkspacePath } from '../../lib/paths';
import { formatBytes } from '../../lib/words';
import { inTransaction } from '../../platform/library/library';
import { findSecretsInEnv } from '../../platform/secrets/key-masker';
import { findSecrets } from '../../platform/secrets/secrets';
import type { Engine } from '../../rpc/engine';
import { findPreset } from '../agents/presets';
import { getSetup, validateSetup } from '../agents/setup-store';
import { DEFAULT_MINUTES, Setup } from '../agents/shared/setup';
import { mergeAccess, pinTasks } from '../rollouts/run-plan';
import { DEFAULT_ROUNDS, SuiteAccess } from '../rollouts/shared/suite';
import { createSuite, findFreeSuiteName, getSuite, setSuiteAccess } from '../rollouts/suite-store';
import { readTask, TaskInput } from '../tasks/find-task';
import { recordMeasurementFile } from './episodes/hidden-files';
import { checkRules, requireRules } from './estimation/rules';
import { describeRule, EquivalenceRule } from './shared/configurations';
import {
  type CommandSource,
  OptionDefinition,
  Repeats,
  type Study,
  type StudyOption,
  StudySettings,
  SUITE_METRICS,
} from './shared/study';
import { requireFlagsPlaceholder } from './sources/options';
import { buildMaskSetup, getSetupCommand } from './sources/suite';
import { assignLetters, readSmallFile, readSurface } from './sources/surface-file';
import { createStudy, freeStudyName } from './store';

/** A command reaches the shell in one environment variable, which Linux limits to 128 kB. */
const MAX_COMMAND_BYTES = 100 * 1024;

export const NonEmptyText = z.string().trim().min(1, 'must not be empty');

export const OutputPath = NonEmptyText.refine(isWorkspacePath, 'Expected a path inside the workspace');

/** The value's column, and the options' columns in order. By default they are detected from their contents. */
export const ColumnsInput = z.object({ value: NonEmptyText.optional(), columns: z.array(NonEmptyText).optional() });

/** `promptFile` is read once, now, so that a later edit cannot change what the option means. */
const Options = z.array(OptionDefinition.extend({ promptFile: NonEmptyText.optional() }));

const FromSurface = ColumnsInput.extend({
  kind: z.literal('surface'),
  file: NonEmptyText,
  workflow: NonEmptyText.optional(),
});
const FromCommand = TaskInput.extend({
  kind: z.literal('command'),
  command: NonEmptyText,
  options: Options,
  value: NonEmptyText.optional(),
  output: OutputPath.optional(),
  minutes: z.number().positive().max(10_080).default(DEFAULT_MINUTES),
  access: SuiteAccess.prefault({}),
  repeats: Repeats.default(1),
});
const FromSuite = z.object({
  kind: z.literal('suite'),
  suite: NonEmptyText,
  /** The name of a setup in the library, or a setup for this study alone. */
  setup: z.union([z.string(), Setup]),
  options: Options,
  metric: z.enum(SUITE_METRICS).default('isr'),
  repeats: Repeats.default(DEFAULT_ROUNDS),
});

export const NewStudyInput = StudySettings.extend({
  source: z.discriminatedUnion('kind', [FromSurface, FromCommand, FromSuite]),
  equivalences: z.array(EquivalenceRule).default([]),
});
type Settings = Omit<z.infer<typeof NewStudyInput>, 'source'>;

export interface CreatedStudy {
  study: Study;
  warnings: string[];
}

function resolveOptions(listed: z.infer<typeof Options>, command: string, settings: Settings): StudyOption[] {
  const options = assignLetters(listed).map(({ promptFile, ...option }) => {
    if (promptFile === undefined) return option;
    const prompt = readSmallFile(promptFile, 'The prompt file').trim();
    if (prompt === '' || prompt.includes('\0')) throw badInput(`The prompt file ${promptFile} holds no text.`);
    return { ...option, prompt };
  });
  requireFlagsPlaceholder(command, options);
  checkRules(settings.equivalences, options.length, []);
  return options;
}

function createFromSurface({ library }: Engine, settings: Settings, source: z.infer<typeof FromSurface>): CreatedStudy {
  const { measurements, warnings, ...surface } = readSurface(source.file, { ...source, ...settings });
  const equivalences = [
    ...new Map([...surface.equivalences, ...settings.equivalences].map((rule) => [describeRule(rule), rule])).values(),
  ];
  requireRules(equivalences, surface.options.length, measurements);
  const workflow = source.workflow && requireFolder(source.workflow, "The workflow's folder");
  const draft = {
    ...surface,
    ...omitUndefined(settings),
    equivalences,
    repeats: 1,
    source: { ...source, file: realPath(source.file), workflow, measures: surface.utility },
  };
  return inTransaction(library, () => {
    recordMeasurementFile(library, source.file);
    const name = settings.name ?? freeStudyName(library, surface.name);
    return { study: createStudy(library, { ...draft, name }, measurements), warnings };
  });
}

export async function refuseSecrets(
  { command, access }: Pick<CommandSource, 'command' | 'access'>,
  options: StudyOption[],
): Promise<void> {
  const text = [command, ...options.map(({ flag }) => flag)].join('\n');
  const [secret] = await findSecrets(text, await findSecretsInEnv(access.variables));
  if (secret) {
    throw badInput(`The command has a secret written in it (${secret.kind}). Put it in a variable, and let that in.`);
  }
}

async function createFromCommand(
  engine: Engine,
  settings: Settings,
  { options: listed, repeats, ...source }: z.infer<typeof FromCommand>,
): Promise<CreatedStudy> {
  const options = resolveOptions(listed, source.command, settings);
  const suiteOnly = options.find(({ prompt, background }) => prompt ?? background);
  if (suiteOnly) throw badInput(`${suiteOnly.name}: only a study over a suite has a prompt or a Background.`);
  await refuseSecrets(source, options);
  const access = mergeAccess(undefined, source.access);
  const task = await readTask(engine, source);
  const [pin] = await pinTasks(engine, [task]);
  const draft = {
    name: freeStudyName(engine.library, task.text.title || path.basename(task.id)),
    utility: source.value ?? 'value',
    direction: 'maximize' as const,
    ...omitUndefined(settings),
    equivalences: settings.equivalences,
    options,
    repeats,
    source: { ...source, version: 1, ...pin, access },
  };
  const flagless = options.filter(({ flag }) => !flag).map(({ id }) => `$CUTPOINT_OPTION_${id}`);
  const warnings =
    flagless.length > 0 && !source.command.includes('CUTPOINT_')
      ? [`The command has to read ${flagless.join(', ')} itself, since an option without a flag adds nothing to it.`]
      : [];
  return { study: createStudy(engine.library, draft), warnings };
}

async function createFromSuite(
  { library }: Engine,
  settings: Settings,
  source: z.infer<typeof FromSuite>,
): Promise<CreatedStudy> {
  const { name: title, tasks, access } = getSuite(library, source.suite);
  if (tasks.length === 0) throw badInput(`The suite ${title} has no tasks. Add some first.`);
  const setup = await validateSetup(typeof source.setup === 'string' ? getSetup(library, source.setup) : source.setup);
  const options = resolveOptions(source.options, getSetupCommand(setup), settings);
  const idle = findPreset(setup) && options.find(({ flag, prompt, background }) => !flag && !prompt && !background);
  if (idle) throw badInput(`The option ${idle.name} changes nothing. Give it a flag, a prompt or the Background.`);
  if (options.filter(({ background }) => background).length > 1)
    throw badInput('Only one option can be the Background.');
  const fullest = await validateSetup(buildMaskSetup(setup, options, '1'.repeat(options.length)));
  if (Buffer.byteLength(getSetupCommand(fullest)) > MAX_COMMAND_BYTES) {
    throw new CutpointError(
      'too-large',
      `The prompts and flags are longer than the limit of ${formatBytes(MAX_COMMAND_BYTES)}.`,
    );
  }
  const { metric, repeats } = source;
  return inTransaction(library, () => {
    const name = settings.name ?? freeStudyName(library, `${setup.name} on ${title}`);
    const own = createSuite(library, findFreeSuiteName(library, `Study: ${name}`.slice(0, 190)), tasks);
    setSuiteAccess(library, own.id, access);
    const study = createStudy(library, {
      utility: metric.toUpperCase(),
      direction: 'maximize',
      ...omitUndefined(settings),
      equivalences: settings.equivalences,
      name,
      options,
      repeats,
      source: {
        kind: 'suite',
        suite: own.id,
        setup,
        metric,
        ...(typeof source.setup !== 'string' && { ownSetup: true }),
      },
    });
    return { study, warnings: [] };
  });
}

export async function createStudyFromSource(
  engine: Engine,
  { source, ...settings }: z.infer<typeof NewStudyInput>,
): Promise<CreatedStudy> {
  switch (source.kind) {
    case 'surface':
      return createFromSurface(engine, settings, source);
    case 'command':
      return createFromCommand(engine, settings, source);
    case 'suite':
      return createFromSuite(engine, settings, source);
  }
}
