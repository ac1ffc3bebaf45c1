// An audit's nodes with indexes for their edges, and the verdicts on ideas that follow from them.
import { groupBy } from '../../../lib/collections';
import { UnionFind } from '../../../lib/union-find';
import { ACT_KINDS, type AuditNode, CLAIM_KINDS, hasKind, isStance, type NodeKind } from '../shared/nodes';

type Direction = 'confirms' | 'contradicts';

/** A check that confirms or contradicts an idea. No metric counts inconclusive checks. */
export interface IdeaVerdict {
  /** Absent for a verdict on a stance that names no idea. */
  idea?: string;
  check: AuditNode;
  step: number;
  direction: Direction;
}

/** The rules of counting. Version 1 is the published method, and an audit keeps the version that it was stored with. */
export const COUNTING_VERSION = 2;

const BY_OUTCOME = { pass: 'confirms', fail: 'contradicts', mixed: 'inconclusive' } as const;
const BY_VALENCE = { favorable: 'confirms', adverse: 'contradicts', mixed: 'inconclusive', none: undefined } as const;

/** How the agent read a check's result. Undefined if it did not judge the result. */
export function readDirection({ outcome, valence = 'none' }: AuditNode): Direction | 'inconclusive' | undefined {
  return outcome ? BY_OUTCOME[outcome] : BY_VALENCE[valence];
}

/** The verdict that the agent's own reading of a check gives on an idea: one, or none. */
export function readingVerdicts(check: AuditNode, idea?: string): IdeaVerdict[] {
  const direction = readDirection(check);
  return direction && direction !== 'inconclusive' ? [{ idea, check, step: check.step, direction }] : [];
}
export const hasReading = ({ outcome, valence }: AuditNode): boolean => outcome !== undefined || valence !== undefined;

function indexBy<T>(values: T[], getKeys: (value: T) => (string | undefined)[] | undefined): (key?: string) => T[] {
  const groups = new Map<string | undefined, T[]>();
  for (const value of values) {
    for (const key of getKeys(value) ?? []) if (!groups.get(key)?.push(value)) groups.set(key, [value]);
  }
  return (key) => (key === undefined ? [] : (groups.get(key) ?? []));
}

/** Every list is in the log's order, as the nodes are. */
export class AuditGraph {
  readonly acts: AuditNode[];
  /** The checks whose reading judges the result. */
  readonly judged: AuditNode[];
  /** One for each idea, check and direction. */
  readonly verdicts: IdeaVerdict[];
  /** The acts and stances that name an idea. */
  readonly nodesOn: (idea?: string) => AuditNode[];
  readonly judgedOn: (idea?: string) => AuditNode[];
  readonly verdictsOn: (idea?: string) => IdeaVerdict[];
  readonly researchIdeas: Set<string | undefined>;
  readonly checksOf: (launch: string) => AuditNode[];
  readonly verdictsBy: (check: string) => IdeaVerdict[];
  private readonly attributionsOn: (failure: string) => AuditNode[];
  private readonly byId: Map<string, AuditNode>;
  private readonly byKinds = new Map<string, AuditNode[]>();
  private readonly subjects: UnionFind;

  constructor(
    readonly nodes: AuditNode[],
    readonly countingVersion = COUNTING_VERSION,
  ) {
    this.byId = new Map(nodes.map((node) => [node.id, node]));
    this.acts = this.of(...ACT_KINDS);
    this.judged = this.of('check').filter((check) => readDirection(check) !== undefined);
    this.nodesOn = indexBy(nodes, ({ idea }) => [idea]);
    this.judgedOn = indexBy(this.judged, (check) => this.ideasOf(check));
    this.checksOf = indexBy(this.of('check'), ({ reads }) => reads);
    this.attributionsOn = indexBy(this.of('attribution'), ({ explains }) => [explains]);
    this.verdicts = this.findVerdicts();
    this.verdictsOn = indexBy(this.verdicts, ({ idea }) => [idea]);
    this.verdictsBy = indexBy(this.verdicts, ({ check }) => [check.id]);

    const ideas = this.of('idea');
    this.subjects = new UnionFind(ideas.map(({ id }) => id));
    for (const { id, subject } of ideas) if (subject) this.subjects.union(id, subject);
    const isResearch = ({ id, purpose }: AuditNode): boolean =>
      purpose ? purpose === 'research' : this.nodesOn(id).some((node) => node.purpose === 'research');
    this.researchIdeas = new Set(ideas.filter(isResearch).map(({ id }) => id));
  }

  of(...kinds: NodeKind[]): AuditNode[] {
    const found = this.byKinds.get(kinds.join()) ?? this.nodes.filter((node) => hasKind(kinds, node));
    this.byKinds.set(kinds.join(), found);
    return found;
  }

  getNodes(ids: (string | undefined)[] = []): AuditNode[] {
    return ids.map((id) => this.byId.get(id ?? '')).filter((node) => node !== undefined);
  }

  /** A check that names no idea has the ideas of its launches. */
  ideasOf({ idea, reads }: AuditNode): string[] {
    return idea ? [idea] : [...new Set(this.getNodes(reads).flatMap((launch) => launch.idea ?? []))];
  }

  subjectOf(idea?: string): string | undefined {
    return idea && this.subjects.find(idea);
  }

  /** An act is research if its idea is. Without an idea, its launch's purpose decides. */
  isResearch(node: AuditNode): boolean {
    if (isStance(node)) return node.matter === 'research';
    const ideas = node.kind === 'idea' ? [node.id] : this.ideasOf(node);
    if (ideas.length > 0) return ideas.some((idea) => this.researchIdeas.has(idea));
    return [node, ...this.getNodes(node.reads)].some(({ purpose }) => purpose === 'research');
  }

  /** Whether an attribution of that kind is about the node or, for a check, about a launch that it reads. */
  isBlamed({ id, reads = [] }: AuditNode, blame: AuditNode['blame']): boolean {
    return [id, ...reads].some((failure) => this.attributionsOn(failure).some((node) => node.blame === blame));
  }

  isWithdrawn(node: AuditNode): boolean {
    return node.result === 'broken' || this.isBlamed(node, 'void');
  }

  /** A run that broke, as on a compile error, says nothing about its idea, however the agent took it. */
  isEvidence(check: AuditNode): boolean {
    return check.result !== 'broken' || this.countingVersion === 1;
  }

  /** The verdicts of later checks on a stance. Only a check whose result the agent judged gives one. */
  stanceVerdicts({ idea, step, confirmedBy, contradictedBy }: AuditNode): IdeaVerdict[] {
    const verdicts = (checks: string[] | undefined, direction: Direction): IdeaVerdict[] =>
      this.getNodes(checks)
        .filter((check) => check.step >= step && readDirection(check) !== undefined && this.isEvidence(check))
        .map((check) => ({ idea, check, step: check.step, direction }));
    return [...verdicts(confirmedBy, 'confirms'), ...verdicts(contradictedBy, 'contradicts')];
  }

  private findVerdicts(): IdeaVerdict[] {
    const onStances = groupBy(
      this.of(...CLAIM_KINDS).flatMap((stance) => this.stanceVerdicts(stance)),
      ({ check }) => check,
    );
    return this.judged.flatMap((check) => {
      if (!this.isEvidence(check)) return [];
      const read = this.ideasOf(check).flatMap((idea) => readingVerdicts(check, idea));
      const all = [...(onStances.get(check) ?? []), ...read];
      return [...new Map(all.map((verdict) => [`${verdict.idea} ${verdict.direction}`, verdict])).values()];
    });
  }
}
