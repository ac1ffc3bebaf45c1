// The schemas and types of a study: an ablation that measures, or predicts, every combination of on/off options.
import { z } from 'zod';
import { Name, type RunFacts, type Setup } from '../../agents/shared/setup';
import type { SuiteAccess } from '../../rollouts/shared/suite';
import {
  type Direction,
  DIRECTIONS,
  type EquivalenceRule,
  type RecoveryMetrics,
  STUDY_METHODS,
  type StudyMethod,
  type SubmittedFit,
  ValueRange,
} from './configurations';

export const STUDY_FORMATS = ['html', 'json', 'csv'] as const;
export type StudyFormat = (typeof STUDY_FORMATS)[number];

export const SUITE_METRICS = ['isr', 'csr'] as const;
export const Repeats = z.int().min(1, 'Expected at least one repeat').max(1000, 'Expected at most 1,000 repeats');

/** What an option changes when it is on. A command can also read the option from its environment. */
export const OptionDefinition = z.strictObject({
  name: Name,
  /** Shell text that is added to the command. */
  flag: z.string().trim().min(1, 'must not be empty').optional(),
  /** Text that is added to the instruction. */
  prompt: z.string().trim().min(1, 'must not be empty').optional(),
  /** The agent is told the Background only when this option is on. */
  background: z.boolean().optional(),
});
export type StudyOption = z.infer<typeof OptionDefinition> & { id: string };

/** The settings that every study has, whatever its source. */
export const StudySettings = z.object({
  name: Name.optional(),
  /** What the value measures. */
  utility: Name.optional(),
  direction: z.enum(DIRECTIONS).optional(),
  range: ValueRange.optional(),
  /** Episodes are averaged within a data source, then within a family. */
  family: Name.optional(),
  dataSource: Name.optional(),
  /** Patterns of the files that an agent may read in an episode. By default, whatever looks like code. */
  code: z.array(z.string().min(1)).optional(),
});

/** A surface is a file of measurements that were made elsewhere. */
interface SurfaceSource {
  kind: 'surface';
  file: string;
  /** The columns of a table, where the user named them. */
  value?: string;
  columns?: string[];
  /** The value's name in the file. */
  measures?: string;
  /** The folder with the code that was measured. */
  workflow?: string;
}

export interface CommandSource {
  kind: 'command';
  task: string;
  version: number;
  command: string;
  /** The value's name in what the command prints. Without it, the last line is the value. */
  value?: string;
  /** The file to hash, in place of what the command prints. */
  output?: string;
  minutes: number;
  access: SuiteAccess;
}

export interface SuiteSource {
  kind: 'suite';
  /** The study's own suite, which holds its rollouts. */
  suite: string;
  setup: Setup;
  /** The setup is this study's alone, whatever the library has under its name. */
  ownSetup?: true;
  metric: (typeof SUITE_METRICS)[number];
}

export interface Study extends z.infer<typeof StudySettings> {
  id: string;
  name: string;
  created: number;
  utility: string;
  direction: Direction;
  options: StudyOption[];
  equivalences: EquivalenceRule[];
  /** How many times each configuration is run. */
  repeats: number;
  source: SurfaceSource | CommandSource | SuiteSource;
}

/** One run of one configuration. It has a value or an error, never both. */
export interface Measurement {
  mask: string;
  /** From 1. */
  repeat: number;
  value?: number;
  error?: string;
  /** The hash of the run's output. */
  hash?: string;
  /** The output was only the value, so its hash proves no more than the value does. */
  onlyValue?: true;
  seconds?: number;
  /** When a command's run ended. */
  ended?: number;
  /** A hash of what the run could see besides its configuration. */
  conditions?: string;
  sandboxed?: boolean;
  /** It was not run for this study: an earlier run was reused, or it came with the sample. */
  origin?: 'cache' | 'recording';
}

/** Which configurations a run measures. With neither `masks` nor `budget`, the whole grid. */
export const StudyPlan = z.object({
  masks: z.array(z.string()).min(1).optional(),
  /** How many configurations the study should have in all, besides the two anchors. */
  budget: z.int().min(0).optional(),
  method: z.enum(STUDY_METHODS).optional(),
});
export type StudyPlan = z.infer<typeof StudyPlan> & {
  /** Results from before this time are not used. */
  since?: number;
  /** How many runs at once, so that resuming keeps to it. */
  parallel?: number;
};

/** A figure that depends on even one predicted configuration is `predicted`. */
export type FigureBasis = 'measured' | 'predicted';

export interface StudyFigure {
  value: number;
  basis: FigureBasis;
}

/** A difference between configurations, in the values' own unit. */
export interface Contrast extends StudyFigure {
  /** How far it may be off, at 95%: by noise and, if it is predicted, by the estimator's error. Null if unknown. */
  margin: number | null;
  /** Zero lies within the margin. */
  withinNoise: boolean;
}

export interface StudyCell {
  mask: string;
  /** The mean of its repeats. */
  measured: number | null;
  /** Only where nothing was measured. */
  predicted: number | null;
  /** A measured cell's leave-one-out prediction. Of the cells that rules make equivalent, only the first has one. */
  leftOut: number | null;
  repeats: number;
  error?: string;
}

export interface OptionEffects {
  option: string;
  mean: Contrast;
  /** It helps in one background and hurts in another, beyond the noise. */
  reversal: FigureBasis | null;
  /** Each `mask` has the option off. */
  backgrounds: (Contrast & { mask: string })[];
}

export interface RuleCheck extends EquivalenceRule {
  /** `verified`: all pairs that it equates have equal hashes. `unverified`: some lack hashes, and none differs. */
  state: 'verified' | 'unverified' | 'contradicted';
  pairs: number;
  hashed: number;
  disagree?: [string, string];
}

export interface StudyAnalysis {
  /** The method that made the predictions and chose `next`. */
  method: StudyMethod;
  measured: number;
  cells: StudyCell[];
  /** These two are empty until two configurations are measured. */
  effects: OptionEffects[];
  interactions: (Contrast & { options: [string, string] })[];
  noise: { sd: number; degrees: number } | null;
  /** The mean error of `leftOut`. */
  leftOutMae: number | null;
  best: {
    /** `ties`: how many other measured configurations equal it, or lie within the noise of it. */
    measured?: { mask: string; value: number; ties: number };
    /** Only if it would beat all that were measured. */
    predicted?: { mask: string; value: number };
  };
  next: string | null;
  rules: RuleCheck[];
  warnings: string[];
}

/** Effect recovery against budget, for each method. */
export interface RecoveryCurves {
  /** How many of the `effects` are measured. Methods are scored only on those. */
  scored: number;
  effects: number;
  methods: { method: StudyMethod; points: { budget: number; recovery: number }[] }[];
}

/** `invalid`: the agent ran, but no table was accepted. An `error` is not the agent's doing, and is in no mean. */
export type EpisodeState = 'running' | 'valid' | 'invalid' | 'error' | 'cancelled';

export interface EpisodeScore {
  /** The score of the submitted table, if there is one. */
  metrics?: RecoveryMetrics;
  /** The shared estimators, fitted to the agent's own observations. */
  refits: Record<SubmittedFit | 'gp', RecoveryMetrics>;
  /** The score after making equivalent cells equal, and how many pairs were not. Both need a table and rules. */
  projected?: RecoveryMetrics;
  violatedPairs?: number;
}

/** One attempt by an agent to predict a study's whole grid from a budget of measurements. */
export interface Episode extends RunFacts {
  id: string;
  study: string;
  setup: Setup;
  budget: number;
  /** Whether the agent had the workflow's code, or only the options' descriptions. */
  view: 'code' | 'options';
  sandboxed: boolean;
  state: EpisodeState;
  bought: string[];
  submitted?: SubmittedFit | 'table';
  /** Indexed by cell: the true values when the episode began, and the agent's predictions. */
  values: number[];
  table?: number[];
  score?: EpisodeScore;
  /** Why each refused call was refused. */
  refusals: string[];
  warnings: string[];
  error?: string;
  /** The agent's log, as a session of the library. */
  session?: string;
}

/** The episodes of one setup under one set of conditions. */
export interface EpisodeGroup extends Pick<Episode, 'budget' | 'view' | 'sandboxed'> {
  setup: string;
  options: number;
  families: number;
  sources: number;
  attempts: number;
  valid: number;
  exact: number;
  strict: number;
  /** Episodes that ended in an error, were cancelled or are still running. */
  unscored: number;
  /** Mean recoveries: over all attempts, where an invalid one counts as 0, and over the valid ones. */
  recovery: number | null;
  validRecovery: number | null;
  sharedGp: number | null;
  validSharedGp: number | null;
  /** Over all attempts. Without rules a table is its own projection. */
  projected: number | null;
}

export interface StudyReport extends StudyAnalysis {
  study: Study;
  measurements: Measurement[];
  running: boolean;
  /** The run that is under way, or that stopped before its end. */
  plan?: StudyPlan;
  episodes: Episode[];
  groups: EpisodeGroup[];
}
