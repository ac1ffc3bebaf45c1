/** A name, followed by its type unless that is TEXT. */
type Field = string;

const never = (table: string, verb: 'UPDATE' | 'DELETE'): string => `
  CREATE TRIGGER ${table}_no_${verb.toLowerCase()} BEFORE ${verb} ON ${table} BEGIN
    SELECT RAISE(ABORT, 'The ledger is append-only.');
  END;`;

/** A record is JSON, exactly as its public changes give it. The fields that queries need are columns derived from it. */
function records(name: string, life: 'changes' | 'fixed', fields: Field[], indexes: string[]): string {
  const table = `ledger_${name}`;
  const columns = ['id', ...fields].map((field) => {
    const [column, type = 'TEXT'] = field.split(' ');
    return `${column} ${type} AS (data ->> '${column}') STORED`;
  });
  return [
    `CREATE TABLE ${table} (seq INTEGER PRIMARY KEY, ${columns.join(', ')}, data TEXT NOT NULL, UNIQUE (id)) STRICT;`,
    ...indexes.map((on) => `CREATE INDEX ${table}_by_${on.replaceAll(', ', '_')} ON ${table} (${on});`),
    never(table, 'DELETE'),
    life === 'fixed' ? never(table, 'UPDATE') : '',
  ].join('\n');
}

const WORK = ['project', 'objective', 'version INTEGER', 'author', 'created', 'event INTEGER'];

// No row refers to the rest of the library by a foreign key: a link outlives what it names, and is then shown as gone.
export const LEDGER_TABLES = `
  ${records('accounts', 'changes', [], [])}
  ${records('projects', 'changes', ['name'], [])}
  ${records('objectives', 'changes', ['project', 'name', 'state'], ['project'])}
  ${records('versions', 'fixed', ['objective', 'version INTEGER'], ['objective, version'])}
  ${records('baselines', 'fixed', ['objective', 'version INTEGER'], ['objective, version'])}
  ${records('agents', 'changes', ['name', 'state'], ['name'])}
  ${records('authorizations', 'changes', ['project', 'agent', 'state'], ['agent, project'])}
  ${records(
    'tasks',
    'changes',
    ['project', 'objective', 'version INTEGER', 'role', 'state', 'subject', 'author', 'held INTEGER'],
    ['objective, role, state', 'subject'],
  )}
  ${records(
    'packages',
    'changes',
    ['project', 'objective', 'agent', 'role', 'state', 'created', 'expires', 'ended', 'endEvent INTEGER'],
    ['project', 'project, role', 'project, state', 'project, endEvent', 'state, expires'],
  )}
  ${records('snapshots', 'fixed', ['package'], ['package'])}
  ${records('renewals', 'fixed', ['package'], ['package'])}
  ${records(
    'hypotheses',
    'changes',
    [...WORK, 'state', 'hold', 'answeredBy'],
    ['project, event', 'project, state', 'project, hold', 'objective', 'objective, state'],
  )}
  ${records(
    'results',
    'changes',
    [...WORK, 'state', 'hold', 'answeredBy', 'hypothesis', 'changeSet', 'value REAL', 'acceptedEvent INTEGER'],
    ['project, event', 'project, state, changeSet', 'project, hold', 'hypothesis', 'objective, version'],
  )}
  ALTER TABLE ledger_results ADD COLUMN trials INTEGER AS (json_array_length(data, '$.trials'));
  CREATE INDEX ledger_results_trials ON ledger_results (objective, version, trials);
  CREATE INDEX ledger_results_latest ON ledger_results (objective, version, acceptedEvent) WHERE state = 'accepted';
  CREATE INDEX ledger_results_best ON ledger_results (objective, version, value, acceptedEvent) WHERE state = 'accepted';
  ${records('reviews', 'fixed', [...WORK, 'subject'], ['project, event', 'subject'])}
  ${records('change_sets', 'changes', [...WORK, 'outcome'], ['project', 'project, event'])}
  ${records('outcomes', 'fixed', ['changeSet'], ['changeSet'])}
  ${records('attachments', 'changes', ['package'], ['package'])}

  CREATE TABLE ledger_events (
    seq INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    request TEXT NOT NULL,
    actor TEXT NOT NULL,
    operation TEXT NOT NULL,
    project TEXT,
    target TEXT,
    outcome TEXT NOT NULL,
    code TEXT,
    message TEXT
  ) STRICT;
  CREATE INDEX ledger_events_by_request ON ledger_events (request);
  CREATE TABLE ledger_changes (
    seq INTEGER PRIMARY KEY,
    event INTEGER NOT NULL REFERENCES ledger_events DEFERRABLE INITIALLY DEFERRED,
    project TEXT,
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    action TEXT NOT NULL,
    fields TEXT NOT NULL
  ) STRICT;
  CREATE INDEX ledger_changes_by_event ON ledger_changes (event);
  CREATE INDEX ledger_changes_by_id ON ledger_changes (id);
  CREATE INDEX ledger_changes_by_project ON ledger_changes (project);
  CREATE INDEX ledger_changes_by_kind ON ledger_changes (project, kind);
  ${['ledger_events', 'ledger_changes'].map((table) => never(table, 'UPDATE') + never(table, 'DELETE')).join('')}

  -- The rest is no part of the public record.
  CREATE TABLE ledger_waiting_logs (package TEXT PRIMARY KEY, upload BLOB NOT NULL) STRICT;
  CREATE TABLE ledger_token_hashes (owner TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE) STRICT, WITHOUT ROWID;
  CREATE TABLE ledger_replies (request TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, reply TEXT NOT NULL) STRICT;
  CREATE TABLE ledger_last_seen (agent TEXT PRIMARY KEY, time TEXT NOT NULL) STRICT;
  CREATE TABLE ledger_strangers (
    actor TEXT PRIMARY KEY,
    hour TEXT NOT NULL,
    in_hour INTEGER NOT NULL,
    listed INTEGER NOT NULL,
    unlisted INTEGER NOT NULL
  ) STRICT;
`;
