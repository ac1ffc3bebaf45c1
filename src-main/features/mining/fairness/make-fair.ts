// Makes the recorded tests fair: each may need only what the agent is given. An interface that a test needs is stated
// under Requirements. A test of the recorded agent's own wording or private helpers is taken out.
import { groupBy } from '../../../lib/collections';
import { listSome, oneLine } from '../../../lib/words';
import type { DroppedTest } from '../../tasks/shared/mined';
import type { Task } from '../../tasks/task';
import { type ChangedFile, parseChange } from '../source/changed-file';
import type { Block } from '../source/source-file';
import { readTestSuite, type TestCase, type TestPart } from '../source/test-cases';
import { awaitsDiagnosis, createWorkspaceSearch, readBrief } from './given';
import {
  type ChangedDeclaration,
  listChangedDeclarations,
  listNewModules,
  renderInterface,
  usesDeclaration,
  withRelatedDeclarations,
} from './interface';
import { findRemovableChecks, pruneTestFile } from './prune';
import { createCoverageMeasure, POINTED_TO } from './told';
import { isChangeTold } from './unasked';
import { type Knowledge, RecordedVocabulary, type Unknown } from './vocabulary';

/** With more bare names than this, a test depends on a shape that a list of names does not convey. */
const MAX_NAMES_FOR_TEST = 3;
const SCRIPTS_CALLS = /\bside_effect ?= ?\[|\.toHaveBeenNthCalledWith\(|\bcall_args_list\b/;

export interface RecordedWork {
  tests: ChangedFile[];
  /** Every other text file that changed. */
  others: ChangedFile[];
}

export interface FairTests {
  /** The test files, without what is unfair. */
  files: ChangedFile[];
  dropped: DroppedTest[];
  /** The recorded tests that use no private helper. */
  behavioural: TestCase[];
  /** Markdown for the Requirements. */
  interface: string;
  /** The request reports a fault, so nothing may be said of how the tests find it. */
  hidesDiagnosis: boolean;
}

const quoteAll = (texts: string[]): string =>
  listSome(
    [...new Set(texts)].map((text) => `“${oneLine(text, 40)}”`),
    3,
  );

class FairnessReview {
  readonly hidesDiagnosis: boolean;
  private readonly brief: string;
  private readonly code: ChangedFile[];
  private readonly declarations: ChangedDeclaration[];
  private readonly vocabulary: RecordedVocabulary;
  private readonly isInWorkspace: Knowledge['isInWorkspace'];
  private readonly measureCoverage: (name: string) => number;
  private readonly used = new Map<Block, ChangedDeclaration[]>();

  constructor(
    task: Task,
    private readonly work: RecordedWork,
  ) {
    this.brief = readBrief(task);
    this.code = work.others.filter(({ language }) => language !== 'other');
    this.declarations = listChangedDeclarations(this.code);
    this.vocabulary = new RecordedVocabulary(work.others);
    this.isInWorkspace = createWorkspaceSearch(task);
    this.measureCoverage = createCoverageMeasure(this.brief);
    this.hidesDiagnosis = awaitsDiagnosis(task, this.brief, this.code);
  }

  private listUsed(scope: TestPart[]): ChangedDeclaration[] {
    return scope.flatMap((part) => {
      const found = this.used.get(part.block) ?? this.declarations.filter((one) => usesDeclaration(part, one));
      this.used.set(part.block, found);
      return found;
    });
  }

  private listUntold(scope: TestPart[]): ChangedDeclaration[] {
    return this.listUsed(scope).filter(({ name }) => !new RegExp(`(?<![\\w$])${name}\\b`).test(this.brief));
  }

  listPrivateHelpers(scope: TestPart[]): string[] {
    return this.listUntold(scope).flatMap(({ isPrivate, isNew, name }) => (isPrivate && isNew ? name : []));
  }

  /** Why a part cannot stay, if it needs a declaration that may not be stated. */
  findUnstatable(scope: TestPart[]): string | undefined {
    const hidden = this.listPrivateHelpers(scope);
    if (hidden.length > 0) return `It uses the recorded agent’s private ${quoteAll(hidden)}.`;
    const names = quoteAll(this.listUntold(scope).map(({ name }) => name));
    return this.hidesDiagnosis && names
      ? `It needs ${names}, and to state that would give the diagnosis away.`
      : undefined;
  }

  /** Why a test cannot stay, though it needs no name that is unknown. `stated` is the interface. */
  findUnforeseeable(test: TestCase, stated: string): string | undefined {
    const { file, block, name } = test;
    if (!test.isNew) return undefined;
    if (test.existed)
      return isChangeTold(test, `${this.brief}\n${stated}`)
        ? undefined
        : 'It changes what an existing test expects, and the instruction does not say how.';
    if (SCRIPTS_CALLS.test(file.code.slice(block.start, block.end).join('\n')))
      return 'It scripts the order of the recorded agent’s own calls.';
    return this.hidesDiagnosis && this.measureCoverage(name) < POINTED_TO
      ? 'The report of the fault does not point to it, and to state it would give the diagnosis away.'
      : undefined;
  }

  describeInterface(parts: TestPart[]): string {
    const stated = withRelatedDeclarations(this.listUsed(parts), this.declarations);
    const files = [...new Set(parts.map(({ file }) => file))];
    return renderInterface(stated, listNewModules(this.code, files));
  }

  createUnknownFinder(stated: string): (part: TestPart) => Unknown[] {
    const { tests, others } = this.work;
    const near = [this.brief, stated, ...[...tests, ...others].map(({ before }) => before)].join('\n');
    const found = new Map<Block, Unknown[]>();
    return (part) => {
      const unknowns =
        found.get(part.block) ?? this.vocabulary.findUnknowns(part, { near, isInWorkspace: this.isInWorkspace });
      found.set(part.block, unknowns);
      return unknowns;
    };
  }
}

interface Decision {
  /** The blocks to take out: none, some of the test's checks, or the test. */
  removed: Block[];
  reason?: string;
  /** The names to state for it. */
  names: string[];
}

function decideTest(test: TestCase, own: Unknown[], inHelpers: Unknown[], mayState: boolean): Decision {
  const all = [...own, ...inHelpers];
  const names = [...new Set(all.flatMap(({ kind, text }) => (kind === 'name' ? text : [])))];
  const statesNames = mayState && names.length <= MAX_NAMES_FOR_TEST;
  const isUnfair = ({ kind }: Unknown): boolean => kind !== 'name' || !statesNames;
  const unfair = all.filter(isUnfair);
  if (unfair.length === 0) return { removed: [], names };
  const reason = `It expects ${quoteAll(unfair.map(({ text }) => text))}, which only the recorded agent could know.`;
  const lines = unfair.map(({ line }) => line);
  const checks = inHelpers.some(isUnfair) || test.name === '' ? undefined : findRemovableChecks(test, lines);
  return { removed: checks ?? [test.block], reason, names: checks && statesNames ? names : [] };
}

export function makeTestsFair(task: Task, work: RecordedWork): FairTests {
  const review = new FairnessReview(task, work);
  const { cases, helpers, listScope } = readTestSuite(work.tests);
  const unstatable = new Map([...cases, ...helpers].map((part) => [part, review.findUnstatable(listScope(part))]));
  const candidates = cases.filter((test) => !unstatable.get(test));
  // The comments on a stated interface tell the agent some of what the tests expect.
  const stated = review.describeInterface(candidates.flatMap(listScope));
  const findUnknowns = review.createUnknownFinder(stated);
  const decisions = cases.map((test): Decision & { test: TestCase } => {
    const reason = unstatable.get(test) ?? review.findUnforeseeable(test, stated);
    if (reason) return { test, removed: [test.block], reason, names: [] };
    const around = test.isNew ? listScope(test).slice(1).flatMap(findUnknowns) : [];
    return { test, ...decideTest(test, findUnknowns(test), around, !review.hidesDiagnosis) };
  });

  const removals = groupBy(
    [
      ...decisions.flatMap(({ test, removed }) => removed.map((block) => ({ file: test.file, block }))),
      ...helpers.filter((helper) => unstatable.get(helper)),
    ],
    ({ file }) => file,
  );
  const files = work.tests.flatMap((file) => {
    const blocks = new Set(removals.get(file)?.map(({ block }) => block));
    if (blocks.size === 0) return file;
    // A script is one test, so without it the file is as the workspace has it.
    if (cases.some((test) => test.file === file && test.name === '')) return [];
    return parseChange(file.path, file.before, pruneTestFile(file, blocks));
  });
  const left = readTestSuite(files);
  const names = [...new Set(decisions.flatMap((decision) => decision.names))].map((name) => `\`${name}\``);
  const sections = [
    review.describeInterface([...left.cases.flatMap(left.listScope), ...left.helpers]),
    names.length > 0 && `Use these names for the keys, flags or values that they suit: ${names.join(', ')}.`,
  ];
  const dropped = decisions.flatMap(({ test, removed, reason }) =>
    reason ? { test: test.name || test.file.path, reason, ...(removed[0] !== test.block && { inPart: true }) } : [],
  );
  const behavioural = cases.filter((test) => review.listPrivateHelpers(listScope(test)).length === 0);
  const { hidesDiagnosis } = review;
  return { files, dropped, behavioural, interface: sections.filter(Boolean).join('\n\n'), hidesDiagnosis };
}
