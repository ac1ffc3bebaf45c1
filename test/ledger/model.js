// Random operations against the real ledger and a plain model of it, with the twelve invariants checked after each.
// The model is written from the method alone, and shares no code with the ledger.
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, vi } from 'vitest';
import { connect, createEngine } from '../../src-main/app';
import { folderWith } from '../support/files.js';
import { ALL_ROLES, callsOf } from './support.js';

const MINUTE = 60_000;
const OUTCOMES = ['submitted', 'adopted', 'partially-adopted', 'declined', 'withdrawn', 'superseded', 'unknown'];
const TABLES = `accounts projects objectives versions baselines agents authorizations tasks packages snapshots renewals
  hypotheses results reviews change_sets outcomes attachments`.split(/\s+/);
const COMPLETES = { proposer: 'propose', experimenter: 'submit', reviewer: 'review', integrator: 'integrate' };

const pick = (list, n) => list[n % list.length];
const ending = (call) =>
  call.then(
    (reply) => ({ reply }),
    (error) => {
      if (error.code === undefined || error.code === 'internal') throw error;
      return { code: error.code };
    },
  );
const same = (actual, expected, what) => isDeepStrictEqual(actual, expected) || expect(actual, what).toEqual(expected);
const holds = (truth, what) => truth || expect.fail(what);

class World {
  agents = [];
  objectives = [];
  /** Hypotheses and results, by id. */
  subjects = new Map();
  packages = [];
  changeSets = [];
  requests = [];
  secrets = [];
  settings = {
    state: 'active',
    hold: false,
    hypothesisGate: 'required',
    resultGate: 'required',
    maxLeases: null,
    roles: ALL_ROLES,
    intervals: {},
    maxOpenHypotheses: 3,
  };
  accountLeases = null;
  acceptances = 0;
  rebuilt = new Map();
  replayed = 0;

  constructor(seen) {
    this.engine = createEngine({ library: folderWith() });
    this.admin = connect({ engine: this.engine }).ledger;
    this.db = this.engine.library.db;
    this.db.pragma('synchronous = OFF');
    this.seen = (what) => seen.set(what, (seen.get(what) ?? 0) + 1);
  }

  async start() {
    this.project = (await this.admin.addProject({ name: 'model', context: 'First.', maxOpenHypotheses: 3 })).id;
    for (const direction of ['lower', 'higher']) {
      const { id } = await this.admin.addObjective({ project: this.project, name: direction, metric: 'm', direction });
      this.objectives.push({ id, state: 'active', hold: false, versions: [{ direction, baseline: null }] });
    }
    for (let n = 0; n < 3; n++) await this.addAgent();
  }

  async addAgent() {
    const { agent, token } = await this.admin.addAgent({
      name: `a${this.agents.length}`,
      project: this.project,
      roles: ALL_ROLES,
    });
    this.agents.push({ id: agent.id, call: callsOf(this.engine, token), roles: ALL_ROLES, revoked: false });
    this.secrets.push(token);
  }

  one = (sql, ...values) => this.db.prepare(sql).pluck().get(values);
  records = (table) => this.db.prepare(`SELECT data FROM ledger_${table}`).pluck().all().map(JSON.parse);
  live = () => this.packages.filter(({ state }) => state === 'leased');
  end = (matches) =>
    this.live()
      .filter(matches)
      .forEach((pkg) => (pkg.state = 'released'));

  /** Makes a request that the model says is refused with `code`, or is not refused at all. */
  async expecting(code, call) {
    const changes = `SELECT count(*) FROM ledger_changes JOIN ledger_events e ON e.seq = event WHERE actor != 'ledger'`;
    const traces = `SELECT count(*) + (SELECT coalesce(sum(unlisted), 0) FROM ledger_strangers) FROM ledger_events WHERE outcome != 'ok'`;
    const before = [this.one(changes), this.one(traces)];
    const ended = await ending(call());
    same(ended.code, code, 'the refusal');
    if (code) this.seen(code);
    if (code)
      same(
        [this.one(changes), this.one(traces)],
        [before[0], before[1] + 1],
        '4, 8: a refusal leaves an event and no change',
      );
    return ended.reply;
  }

  async asAgent(agent, operation, input, code) {
    const body = { ...input, requestId: `r${this.requests.length}` };
    const reply = await this.expecting(agent.revoked ? 'agent-revoked' : code, () => agent.call(operation, body));
    this.requests.push({ agent, operation, body, reply, code });
    return reply;
  }

  /** The work that the agent could be given in an objective. `null` is the call for a new hypothesis. */
  eligible(agent, role, objective) {
    const own = [...this.subjects.values()].filter((subject) => subject.objective === objective);
    const unanswered = (kind) => (one) => one.kind === kind && one.state === 'changes-requested' && !one.answered;
    const open = own.filter((one) => ['proposed', 'approved'].includes(one.state) || unanswered('hypothesis')(one));
    const wanted = {
      proposer: unanswered('hypothesis'),
      experimenter: (one) => one.state === 'approved' || unanswered('result')(one),
      reviewer: (one) => ['proposed', 'submitted'].includes(one.state) && one.author !== agent.id,
      integrator: (one) => one.state === 'accepted' && !one.changeSet,
    }[role];
    const ids = own.filter((one) => wanted(one) && !one.hold).map(({ id }) => id);
    if (role === 'proposer' && open.length < this.settings.maxOpenHypotheses) ids.push(null);
    return ids.filter(
      (id) => !this.live().some((pkg) => pkg.role === role && pkg.objective === objective && pkg.subjects.includes(id)),
    );
  }

  /** The first of the checks 1 to 4 that fails, or null. */
  failingCheck(agent, role) {
    const { state, hold, roles, maxLeases, intervals } = this.settings;
    const active = this.objectives.filter((objective) => objective.state === 'active');
    if (state !== 'active' || active.length === 0) return 1;
    if (agent.revoked || !agent.roles?.includes(role) || !roles.includes(role)) return 2;
    if (hold || !active.some((objective) => !objective.hold && this.eligible(agent, role, objective).length > 0))
      return 3;
    const last = this.packages.findLast((pkg) => pkg.role === role);
    const soon = last && Date.now() < last.created + (intervals[role] ?? 0) * 1000;
    return soon || this.live().length >= Math.min(maxLeases ?? Infinity, this.accountLeases ?? Infinity) ? 4 : null;
  }

  decide(subject, decision) {
    const approved = subject.kind === 'result' ? 'accepted' : 'approved';
    subject.state = { approve: approved, reject: 'rejected', 'request-changes': 'changes-requested' }[decision];
    if (subject.state === 'accepted') subject.accepted = ++this.acceptances;
    this.seen(`${subject.kind} ${subject.state}`);
  }

  add(kind, { id }, pkg, fields) {
    const subject = { kind, id, objective: pkg.objective, version: pkg.version, author: pkg.agent.id, ...fields };
    this.subjects.set(id, subject);
    const earlier = this.subjects.get(pkg.subjects[0]);
    if (earlier) Object.assign(earlier, earlier.kind === kind ? { answered: true } : { state: 'tested' });
    if (subject.state !== 'failed' && this.settings[`${kind}Gate`] === 'off') this.decide(subject, 'approve');
  }

  /** Mostly a live package with its own token. */
  held(a, b) {
    const pkg = pick(a % 6 > 0 && this.live().length > 0 ? this.live() : this.packages, a >> 3);
    if (!pkg) return {};
    const wrong = b % 13 === 0;
    const byState = { expired: 'lease-expired', completed: 'already-submitted', released: 'lease-ended' }[pkg.state];
    const other = this.packages.find((one) => one !== pkg)?.token ?? 'cpl_wrong';
    const byToken = wrong ? 'wrong-lease-token' : byState;
    const code = pkg.agent.roles ? byToken : 'not-authorized';
    return { pkg, code, input: { package: pkg.id, leaseToken: wrong ? other : pkg.token } };
  }

  async check() {
    const progress = await this.checkProgress();
    const [hypotheses, results, reviews, packages] = ['hypotheses', 'results', 'reviews', 'packages'].map(this.records);
    const states = (list) => Object.fromEntries(list.map(({ id, state }) => [id, state]));
    same(states([...hypotheses, ...results]), states([...this.subjects.values()]), '6, 7: states');
    same(states(packages), states(this.packages), 'packages');

    const { rows } = await this.admin.integrations({ project: this.project, limit: 500 });
    const told = ({ outcome, corrects }) => [outcome, corrects ?? null];
    same(
      rows.toReversed().map(({ id, results: held, outcome, reports }) => [id, held, outcome, reports.map(told)]),
      this.changeSets.map(({ id, results: held, reports }) => [
        id,
        held,
        // The model corrects only the first report, which counts for as long as no other has followed it.
        (reports.slice(1).findLast(({ corrects }) => !corrects) ?? reports.at(-1))?.outcome ?? null,
        reports.map(told),
      ]),
      '1, 5: only a report gives an outcome, and none is lost',
    );
    holds(
      rows.every((row) => row.results.every((id) => states(results)[id] === 'accepted')),
      '10: change sets hold accepted results',
    );

    const approved = new Set(reviews.filter(({ decision }) => decision === 'approve').map(({ subject }) => subject));
    holds(
      results.every(
        ({ id, hypothesis, state }) => approved.has(hypothesis) && approved.has(id) === (state === 'accepted'),
      ),
      '7: nothing passes a gate',
    );
    holds(
      reviews.every(({ author, subject }) => this.subjects.get(subject).author !== author),
      'no self-review',
    );

    const leased = packages.filter(({ state }) => state === 'leased').flatMap(({ tasks }) => tasks);
    same(
      leased.toSorted(),
      this.records('tasks')
        .filter(({ state }) => state === 'leased')
        .map(({ id }) => id)
        .sort(),
      '8: one live lease for a task',
    );
    const snapshots = this.records('snapshots').map(({ brief }) => brief);
    same(
      snapshots,
      this.packages.map(({ snapshot }) => snapshot),
      '9: snapshots never change',
    );

    const changes = this.one('SELECT count(*) FROM ledger_changes');
    const { project } = this;
    const lists = ['contributions', 'events', 'changes', 'packages', 'queue'];
    const views = await Promise.all(
      lists.map((name) => this.admin[name]({ project, limit: name === 'contributions' ? 500 : 20 })),
    );
    const failures = [...this.packages, ...this.subjects.values()].filter(({ state }) =>
      /^(released|expired|failed|rejected)$/.test(state),
    );
    holds(
      failures.every(({ id, state }) => views[0].rows.some((row) => row.id === id && row.outcome === state)),
      '6: failures stay in history',
    );
    for (const { id, snapshot } of [pick(this.packages, changes), this.packages.at(-1)].filter(Boolean)) {
      views.push(await this.admin.package({ package: id }));
      same(views.at(-1).snapshot, snapshot, '9: a package shows the snapshot that it was leased with');
    }
    const subject = [...this.subjects.keys()].at(-1);
    views.push(
      progress,
      rows,
      await this.admin.project({ project }),
      await this.admin.agents(),
      subject && (await this.admin.thread({ id: subject })),
    );
    same(this.one('SELECT count(*) FROM ledger_changes'), changes, '6: reading changes nothing');
    const shown = JSON.stringify(views);
    holds(!this.secrets.some((secret) => shown.includes(secret)), '3: no view shows a token');
    same(
      Object.keys(this.admin).filter((name) => /^(lease|renew|submit|release|integrate)$/.test(name)),
      [],
      '3: the administrator holds no lease',
    );

    const sql =
      'SELECT id, fields, outcome FROM ledger_changes c LEFT JOIN ledger_events e ON e.seq = event WHERE c.seq > ? ORDER BY c.seq';
    for (const { id, fields, outcome } of this.db.prepare(sql).all(this.replayed)) {
      same(outcome, 'ok', '11: a change has a successful event');
      this.rebuilt.set(id, { ...this.rebuilt.get(id), ...JSON.parse(fields) });
      this.replayed++;
    }
    same(
      this.rebuilt,
      new Map(TABLES.flatMap(this.records).map((record) => [record.id, record])),
      '11: the changes rebuild the state',
    );
  }

  async checkProgress() {
    const shown = [];
    for (const objective of this.objectives) {
      for (const [index, { direction, baseline }] of objective.versions.entries()) {
        const own = [...this.subjects.values()].filter(
          (one) => one.kind === 'result' && one.objective === objective && one.version === index + 1,
        );
        const accepted = own.filter((one) => one.accepted).sort((a, b) => a.accepted - b.accepted);
        const extreme = Math[direction === 'lower' ? 'min' : 'max'](...accepted.map(({ value }) => value));
        const named = (one) => (one ? { result: one.id, value: one.value } : null);
        const real = await this.admin.progress({ objective: objective.id, version: index + 1, limit: 500 });
        same(
          [real.baseline, real.latest, real.best, real.trials, real.rows.map(({ id }) => id).reverse()],
          [
            baseline,
            named(accepted.at(-1)),
            named(accepted.find(({ value }) => value === extreme)),
            own.reduce((sum, one) => sum + one.trials, 0),
            own.map(({ id }) => id),
          ],
          '2, 10: progress',
        );
        shown.push(real);
      }
    }
    return shown;
  }
}

/** Each takes three random numbers, and the weight says how often it comes. */
const STEPS = {
  lease: [
    30,
    async (world, a, b, c) => {
      const usable = world.agents.filter(({ revoked }) => !revoked);
      const agent = pick(c % 9 > 0 && usable.length > 0 ? usable : world.agents, a);
      const promising = ALL_ROLES.filter((one) => world.failingCheck(agent, one) === null);
      const role = pick(c % 4 > 0 && promising.length > 0 ? promising : ALL_ROLES, b);
      const { project } = world;
      const failing = world.failingCheck(agent, role);
      const { noWork } = await world.admin.why({ agent: agent.id, project, role });
      same(noWork?.check ?? null, failing, '12: the diagnosis');
      world.seen(`check ${failing}`);
      const reply = await world.asAgent(agent, 'lease', { project, role }, agent.roles ? undefined : 'not-authorized');
      same(Boolean(reply?.work), failing === null, '12: a lease comes exactly when the checks pass');
      if (!reply?.work) return;
      const { package: made, leaseToken: token, snapshot } = reply.work;
      const objective = world.objectives.find(({ id }) => id === made.objective);
      const subjects = snapshot.tasks.map(({ subject }) => subject);
      holds(
        objective.state === 'active' &&
          !objective.hold &&
          subjects.every((id) => world.eligible(agent, role, objective).includes(id)),
        '7, 8: only eligible work',
      );
      const version = ['reviewer', 'integrator'].includes(role)
        ? world.subjects.get(subjects.at(-1)).version
        : objective.versions.length;
      same(made.version, version, '2: the version of a lease');
      const times = { created: Date.now(), expires: Date.now() + 30 * MINUTE };
      world.packages.push({
        id: made.id,
        agent,
        role,
        objective,
        version,
        subjects,
        token,
        snapshot,
        state: 'leased',
        ...times,
      });
      world.secrets.push(token);
    },
  ],

  complete: [
    30,
    async (world, a, b, c) => {
      const { pkg, input, code: stale } = world.held(a, b);
      if (!pkg) return;
      const role = b % 17 === 1 ? pick(ALL_ROLES, c) : pkg.role;
      let code = stale ?? (role === pkg.role ? undefined : 'wrong-role');
      const candidates = c % 7 === 0 ? [] : [c % 5, (c >> 4) % 5].slice(b % 2);
      const decision = pick(['approve', 'approve', 'approve', 'approve', 'reject', 'request-changes'], c);
      const own = [...world.subjects.values()].find(({ author }) => author === pkg.agent.id);
      const subject = (b % 11 === 2 && own?.id) || (pkg.subjects[0] ?? 'hyp-0');
      const results = pkg.subjects.slice(0, 1 + (c % 3)).map((id) => id ?? 'res-0');
      const fields = {
        proposer: { title: `Idea ${c}` },
        experimenter: {
          summary: 'Done.',
          ...(candidates.length > 0
            ? { trials: candidates.map((candidate) => ({ candidate, baseline: 9 })) }
            : { failure: 'It crashed.' }),
        },
        reviewer: { subject, decision, reason: 'Because.' },
        integrator: { results, reference: 'pull/1' },
      }[role];
      if (role === 'reviewer' && world.subjects.get(subject)?.author === pkg.agent.id) code = 'self-review';
      if (role === 'integrator' && results.some((id) => world.subjects.get(id)?.hold)) code ??= 'on-hold';
      const reply = await world.asAgent(pkg.agent, COMPLETES[role], { ...input, ...fields }, code);
      if (!reply) return;
      pkg.state = 'completed';
      if (role === 'proposer') world.add('hypothesis', reply, pkg, { state: 'proposed' });
      else if (role === 'reviewer') world.decide(world.subjects.get(subject), decision);
      else if (role === 'experimenter') {
        const value = candidates.reduce((sum, one) => sum + one, 0) / candidates.length;
        world.add('result', reply, pkg, {
          state: candidates.length > 0 ? 'submitted' : 'failed',
          value,
          trials: candidates.length,
        });
      } else {
        world.changeSets.push({ id: reply.id, agent: pkg.agent, results, reports: [] });
        for (const id of results) world.subjects.get(id).changeSet = reply.id;
      }
    },
  ],

  keep: [
    5,
    async (world, a, b, c) => {
      const { pkg, input, code } = world.held(a, b);
      if (!pkg) return;
      if (c % 3 === 0) {
        if (await world.asAgent(pkg.agent, 'release', { ...input, reason: 'No time.' }, code)) pkg.state = 'released';
      } else if (await world.asAgent(pkg.agent, 'renew', input, code)) pkg.expires = Date.now() + 30 * MINUTE;
    },
  ],

  /** Often to the very moment at which a lease expires, or the one before. */
  wait: [
    4,
    (world, a, b) => {
      const next = pick(world.live(), a)?.expires;
      vi.setSystemTime(next && b % 3 > 0 ? Math.max(Date.now(), next - (b % 2)) : Date.now() + (a % 20) * MINUTE);
      for (const pkg of world.live()) if (Date.now() >= pkg.expires) pkg.state = 'expired';
    },
  ],

  report: [
    7,
    async (world, a, b, c) => {
      const changeSet = pick(world.changeSets, a);
      if (!changeSet) return;
      const input = {
        changeSet: changeSet.id,
        outcome: pick(OUTCOMES, b),
        reason: 'Heard.',
        corrects: c % 2 ? changeSet.reports[0]?.id : undefined,
      };
      const agent = pick([undefined, changeSet.agent, changeSet.agent, pick(world.agents, b)], c >> 1);
      const stranger = agent?.roles ? 'not-integrator' : 'not-found';
      const byRole = agent?.roles?.includes('integrator') ? undefined : 'not-authorized';
      const code = agent === changeSet.agent ? byRole : stranger;
      const reply = await (agent ? world.asAgent(agent, 'report', input, code) : world.admin.report(input));
      if (reply) changeSet.reports.push({ ...input, id: reply.id });
      if (reply) world.seen(input.corrects ? 'correction' : 'report');
      else world.seen(agent.revoked || !agent.roles ? 'revoked report' : 'refused report');
    },
  ],

  repeat: [
    4,
    async (world, a, b) => {
      const { agent, operation, body, reply, code } = pick(world.requests, a) ?? {};
      if (!agent || agent.revoked) return;
      const other = world.agents.find((one) => one !== agent && !one.revoked);
      if (b % 3 === 0 && other)
        return void (await world.expecting('request-conflict', () => other.call(operation, body)));
      same(await world.expecting(code, () => agent.call(operation, body)), reply, 'the first reply');
      world.seen('repeat');
    },
  ],

  review: [
    4,
    async (world, a, b) => {
      const all = [...world.subjects.values()];
      const waits = ({ state }) => ['proposed', 'submitted'].includes(state);
      const subject = pick(b % 4 > 0 ? all.filter(waits) : all, a);
      if (!subject) return;
      const decision = pick(['approve', 'reject', 'request-changes'], b >> 2);
      const input = { subject: subject.id, decision, reason: 'I say so.' };
      if (!(await world.expecting(waits(subject) ? undefined : 'already-reviewed', () => world.admin.review(input))))
        return;
      world.end((pkg) => pkg.role === 'reviewer' && pkg.subjects.includes(subject.id));
      world.decide(subject, decision);
    },
  ],

  hold: [
    4,
    async (world, a, b) => {
      const things = [
        Object.assign(world.settings, { id: world.project }),
        ...world.objectives,
        ...world.subjects.values(),
      ];
      const integrating = world
        .live()
        .filter(({ role }) => role === 'integrator')
        .map(({ subjects }) => world.subjects.get(subjects[0]));
      const thing = things.find(({ hold }) => hold && b % 4 > 0) ?? integrating[0] ?? pick(things, a);
      thing.hold = !thing.hold;
      await (thing.hold ? world.admin.hold({ id: thing.id, reason: 'Wait.' }) : world.admin.lift({ id: thing.id }));
    },
  ],

  configure: [
    5,
    async (world, a, b) => {
      const usual = { state: 'active', maxLeases: null, roles: ALL_ROLES, intervals: {} };
      const gate = pick(['required', 'off'], b);
      const change = pick(
        [
          { state: 'paused' },
          { maxLeases: b % 3 },
          { roles: ALL_ROLES.toSpliced(b % 4, 1) },
          { intervals: { [pick(ALL_ROLES, b)]: 600 } },
          { hypothesisGate: gate },
          { resultGate: gate },
          { hypothesisGate: 'off' },
          {},
        ],
        a,
      );
      Object.assign(world.settings, usual, change);
      await world.admin.editProject({ project: world.project, context: `Context ${a}.`, ...usual, ...change });
      world.accountLeases = (await world.admin.limitAccount({ maxLeases: b % 7 === 0 ? 1 : null })).maxLeases;
    },
  ],

  define: [
    4,
    async (world, a, b, c) => {
      const objective = pick(world.objectives, a);
      const { versions } = objective;
      if (b % 4 === 0) {
        versions.push({ direction: pick(['lower', 'higher'], c), baseline: null });
        await world.admin.editObjective({
          objective: objective.id,
          procedure: `Take ${versions.length}.`,
          direction: versions.at(-1).direction,
        });
      } else if (b % 4 === 1) {
        objective.state = objective.state === 'active' && c % 2 ? 'paused' : 'active';
        await world.admin.editObjective({ objective: objective.id, state: objective.state });
      } else {
        const version = 1 + (c % versions.length);
        const value = pick([null, 0, 7], c >> 3);
        versions[version - 1].baseline =
          (await world.admin.setBaseline({ objective: objective.id, version, value })) && value;
      }
    },
  ],

  staff: [
    3,
    async (world, a, b, c) => {
      const agent =
        world.changeSets.find((one) => !one.agent.revoked && c % 2)?.agent ??
        pick(
          world.agents.filter(({ revoked }) => !revoked),
          a,
        );
      const input = { agent: agent.id, project: world.project };
      if (b % 5 === 0) {
        await world.admin.revoke({ agent: agent.id });
        Object.assign(agent, { revoked: true, roles: undefined });
        await world.addAgent();
      } else if (b % 5 === 1 && agent.roles) {
        await world.admin.revoke(input);
        agent.roles = undefined;
      } else {
        agent.roles = b % 5 === 2 ? ALL_ROLES.toSpliced(c % 4, 1) : ALL_ROLES;
        await world.admin.authorize({ ...input, roles: agent.roles });
      }
      world.end((pkg) => pkg.agent === agent && !agent.roles?.includes(pkg.role));
    },
  ],
};

/** Returns how often each kind of thing happened, so that a test can see that the runs got somewhere. */
export async function runModel({ seed, runs, steps }) {
  const seen = new Map();
  const number = fc.noBias(fc.nat(1 << 20));
  const name = fc.oneof(...Object.entries(STEPS).map(([one, [weight]]) => ({ weight, arbitrary: fc.constant(one) })));
  const script = fc.array(fc.tuple(fc.noBias(name), number, number, number), { minLength: steps, maxLength: steps });
  const property = fc.asyncProperty(script, async (list) => {
    vi.setSystemTime('2030-01-01T00:00:00Z');
    const world = new World(seen);
    try {
      await world.start();
      for (const [one, ...numbers] of list) {
        await STEPS[one][1](world, ...numbers);
        await world.check();
      }
      expect((await world.admin.verify()).problems).toEqual([]);
    } finally {
      vi.useRealTimers();
      await world.engine.close();
    }
  });
  await fc.assert(property, { seed, numRuns: runs, endOnFailure: true });
  return seen;
}

/** What a set of runs has to have met, or its invariants held only because nothing tried them. */
export const WORTH_SEEING = [
  ...['wrong-lease-token', 'lease-expired', 'lease-ended', 'already-submitted', 'self-review', 'agent-revoked'],
  ...['not-authorized', 'request-conflict', 'repeat', 'report', 'correction', 'revoked report'],
  ...['result accepted', 'result rejected', 'result changes-requested', 'hypothesis changes-requested'],
  ...['check 1', 'check 2', 'check 3', 'check 4', 'check null'],
];
