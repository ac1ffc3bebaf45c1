// The sample's research project. Scripted agents make it through the operations that any agent uses.
import { inTransaction, type Library } from '../../platform/library/library';
import { addAgent, withdrawToken } from '../ledger/identities';
import { leasePackage, releasePackage, renewLease } from '../ledger/leases';
import { createSuiteScorer } from '../ledger/links';
import { integrateResults, proposeHypothesis, reportOutcome, reviewAsAgent, submitResult } from '../ledger/research';
import { addLedgerProject, addObjective, setBaseline } from '../ledger/settings';
import { AGENT_INPUTS, type LeaseInput, type LedgerAgentInput } from '../ledger/shared/inputs';
import { type LedgerDecision, LEDGER_ROLES, type LedgerRole } from '../ledger/shared/records';
import { LedgerReader, type LedgerWriter } from '../ledger/store';
import { deriveLeaseToken } from '../ledger/tokens';
import { authenticateAgent, runAsAdministrator, runAsAgent } from '../ledger/transactions';
import { listRollouts } from '../rollouts/store';

const CONTEXT = `This project is scripted: its four agents are programs that follow a fixed plan.

The scores of the first objective are those of the sample suite. The times of the second are made up, as are the pull requests and what became of them.`;

const OPERATIONS = {
  renew: renewLease,
  release: releasePackage,
  propose: proposeHypothesis,
  submit: submitResult,
  review: reviewAsAgent,
  integrate: integrateResults,
  report: reportOutcome,
};
type Operations = typeof OPERATIONS;

/** The four agents at work on one project. */
class ScriptedTeam {
  private readonly tokens = new Map<LedgerRole, string>();
  private readonly agents: string[] = [];

  constructor(
    private readonly library: Library,
    private readonly project: string,
  ) {
    for (const role of LEDGER_ROLES) {
      const input = { name: findFreeName(library, 'agent', `scripted-${role}`), project, roles: [role] };
      const { agent, token } = runAsAdministrator(library, { operation: 'addAgent', input }, (writes) =>
        addAgent(writes, input),
      );
      this.tokens.set(role, token);
      this.agents.push(agent.id);
    }
  }

  private request<Reply>(
    role: LedgerRole,
    operation: string,
    input: object,
    work: (writes: LedgerWriter, token: string) => Reply,
  ): Reply {
    const caller = authenticateAgent(this.library, this.tokens.get(role), { operation });
    return runAsAgent(this.library, caller, { operation, input }, (writes) => work(writes, caller.token));
  }

  call<Name extends keyof Operations>(role: LedgerRole, name: Name, given: object): ReturnType<Operations[Name]> {
    const work = OPERATIONS[name] as (writes: LedgerWriter, input: unknown) => ReturnType<Operations[Name]>;
    const input = AGENT_INPUTS[name].parse(given);
    return this.request(role, name, input, (writes) => work(writes, input));
  }

  lease(role: LedgerRole, objective: string): LeaseInput {
    const input: LedgerAgentInput<'lease'> = { project: this.project, role, objective };
    return this.request(role, 'lease', input, (writes, token) => {
      const granted = leasePackage(writes, input, token);
      if ('noWork' in granted) throw new Error(`The sample's ${role} got no work: ${granted.noWork.reason}`);
      return { package: granted.package.id, leaseToken: deriveLeaseToken(token, granted.package.id) };
    });
  }

  complete<Name extends keyof Operations>(
    role: LedgerRole,
    objective: string,
    name: Name,
    given: object,
  ): ReturnType<Operations[Name]> {
    return this.call(role, name, { ...this.lease(role, objective), ...given });
  }

  review({ id, objective }: { id: string; objective: string }, decision: LedgerDecision, reason: string): void {
    this.complete('reviewer', objective, 'review', { subject: id, decision, reason });
  }

  /** Proposes an idea and approves it. */
  propose(objective: string, title: string, rationale: string): void {
    const idea = this.complete('proposer', objective, 'propose', { title, rationale });
    this.review(idea, 'approve', 'It can be tested, and is new.');
  }

  withdrawTokens(): void {
    for (const agent of this.agents)
      runAsAdministrator(this.library, { operation: 'withdrawToken' }, (writes) => withdrawToken(writes, { agent }));
  }
}

function findFreeName({ db }: Library, kind: 'agent' | 'project', wanted: string): string {
  const records = new LedgerReader(db);
  let name = wanted;
  for (let n = 2; records.find(kind, name); n++) name = `${wanted}-${n}`;
  return name;
}

/** An objective whose one idea is adopted. */
function addScoreObjective(library: Library, team: ScriptedTeam, project: string, suite: string): void {
  const procedure = 'Run the setup on the sample suite, and take its share of passed items from the report.';
  const constraints = ['The rubric stays hidden.'];
  const input = {
    project,
    name: 'Pass more of the sample suite',
    suite,
    score: 'csr' as const,
    procedure,
    constraints,
  };
  const { id: objective, version } = runAsAdministrator(library, { operation: 'addObjective' }, (writes) =>
    addObjective(writes, input, library),
  );
  const score = createSuiteScorer(library, new LedgerReader(library.db).getVersion({ objective, version }));
  const hasty = score('scripted-hasty');
  const careful = score('scripted-careful');
  // The user has changed the suite, and scores must not be made up for it.
  if (!('value' in hasty && 'value' in careful)) return;
  runAsAdministrator(library, { operation: 'setBaseline' }, (writes) =>
    setBaseline(writes, { objective, setup: 'scripted-hasty', note: '' }, library),
  );

  team.propose(
    objective,
    'Check the earlier requests before editing',
    'The hasty setup fixes the script, but breaks what was asked before.',
  );
  const setup = 'scripted-careful';
  const rollouts = listRollouts(library, suite).filter((rollout) => rollout.setup === setup);
  const result = team.complete('experimenter', objective, 'submit', {
    summary: 'The careful setup keeps to the earlier requests, and passes more items than the hasty one.',
    trials: [{ candidate: careful.value, baseline: hasty.value, setup, conditions: 'Every recorded round' }],
    evidence: rollouts.slice(0, 10).map(({ id }) => ({ kind: 'rollout', value: id })),
  });
  team.review(result, 'approve', 'The figure is the one in the suite’s report.');
  const change = {
    results: [result.id],
    reference: 'https://example.org/agent/pull/41',
    summary: 'Makes the careful setup the default.',
  };
  const { id: changeSet } = team.complete('integrator', objective, 'integrate', change);
  team.call('integrator', 'report', { changeSet, outcome: 'submitted', reason: 'The pull request is open.' });
  team.call('integrator', 'report', { changeSet, outcome: 'adopted', reason: 'The pull request was merged.' });
}

/** An objective with no baseline. One idea is declined and then corrected, and the rest cover the other outcomes. */
function addSpeedObjective(library: Library, team: ScriptedTeam, project: string): void {
  const input = {
    project,
    name: 'Train faster',
    metric: 'Training time',
    unit: 's',
    direction: 'lower' as const,
    procedure: 'Time train.py on the default configuration, once for each seed.',
    constraints: ['Accuracy stays within 0.1 points.', 'The split seed stays 42.'],
  };
  const { id: objective } = runAsAdministrator(library, { operation: 'addObjective' }, (writes) =>
    addObjective(writes, input, library),
  );
  const measure = (
    summary: string,
    times: number[],
    leased = team.lease('experimenter', objective),
  ): ReturnType<typeof submitResult> =>
    team.call('experimenter', 'submit', {
      ...leased,
      summary,
      trials: times.map((candidate, seed) => ({ candidate, baseline: 104 + seed, conditions: `Seed ${seed + 1}` })),
      evidence: [{ kind: 'note', value: 'These figures are made up for the sample.' }],
    });

  team.propose(objective, 'Cache the parsed data set', 'Every run parses the same file again.');
  const leased = team.lease('experimenter', objective);
  team.call('experimenter', 'renew', leased);
  const cached = measure('Loading from a cache saves the parse.', [91, 88, 91], leased);
  team.review(cached, 'approve', 'Three seeds agree, and accuracy is unchanged.');
  const change = {
    results: [cached.id],
    reference: 'https://example.org/svm/pull/7',
    summary: 'Adds a cache, and a flag to rebuild it.',
  };
  const { id: changeSet } = team.complete('integrator', objective, 'integrate', change);
  const reason = 'The pull request was closed unmerged.';
  const declined = team.call('integrator', 'report', { changeSet, outcome: 'declined', reason });
  const correction = {
    changeSet,
    outcome: 'partially-adopted' as const,
    reason: 'The cache went in through another pull request, without the flag.',
    corrects: declined.id,
  };
  runAsAdministrator(library, { operation: 'report' }, (writes) => reportOutcome(writes, correction));

  team.propose(objective, 'Evaluate every tenth epoch', 'Evaluation takes a tenth of each epoch.');
  team.review(measure('One run was faster.', [93]), 'request-changes', 'One seed is too few. Measure three.');
  team.review(measure('All three seeds are faster.', [94, 96, 95]), 'approve', 'It now follows the procedure.');

  team.propose(objective, 'Train on half of the rows', 'The loss flattens early.');
  const halved = measure('Much faster, at a cost of two points of accuracy.', [79, 81, 80]);
  team.review(halved, 'reject', 'It breaks the constraint on accuracy.');

  team.propose(objective, 'Train on a GPU', 'The updates are matrix products.');
  team.complete('experimenter', objective, 'release', { reason: 'No GPU was free.' });
  team.complete('experimenter', objective, 'submit', {
    summary: 'Nothing was measured.',
    failure: 'The library does not build for this GPU.',
  });

  team.propose(objective, 'Use 32-bit floats', 'They halve the memory traffic.');
  measure('Faster on every seed.', [86, 87, 85]);
  team.complete('proposer', objective, 'propose', {
    title: 'Stop once the loss has settled',
    rationale: 'The last epochs change nothing.',
  });
}

/** Returns the project's id. It is created atomically, and its agents are left without tokens. */
export function openSampleProject(library: Library, suite: string | undefined): string {
  return inTransaction(library, () => {
    const known = new LedgerReader(library.db).all('project').find(({ scripted }) => scripted);
    if (known) return known.id;
    const reviewInstructions = 'Accept a result only if it follows the procedure and keeps every constraint.';
    const name = findFreeName(library, 'project', 'Sample');
    const input = { name, context: CONTEXT, reviewInstructions, scripted: true };
    const { id } = runAsAdministrator(library, { operation: 'addProject' }, (writes) =>
      addLedgerProject(writes, input),
    );
    const team = new ScriptedTeam(library, id);
    if (suite !== undefined) addScoreObjective(library, team, id, suite);
    addSpeedObjective(library, team, id);
    team.withdrawTokens();
    return id;
  });
}
