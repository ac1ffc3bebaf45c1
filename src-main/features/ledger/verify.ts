// Checks that replaying the public changes rebuilds every record, and that each change has a successful event.
import { isDeepStrictEqual } from 'node:util';
import { type PublicChangeRow, toPublicChange } from './history';
import { RECORD_KINDS } from './shared/records';
import { type LedgerReader, ledgerTable } from './store';

export interface LedgerVerification {
  changes: number;
  records: number;
  problems: string[];
}

export function verifyLedger(records: LedgerReader): LedgerVerification {
  const rebuilt = new Map<string, object>();
  const found: LedgerVerification = { changes: 0, records: 0, problems: [] };
  const changes = records.sql<PublicChangeRow & { outcome: string | null }>(
    'SELECT c.*, e.outcome FROM ledger_changes c LEFT JOIN ledger_events e ON e.seq = c.event ORDER BY c.seq',
  );
  for (const row of changes.iterate()) {
    const { seq, id, action, fields, outcome } = toPublicChange(row);
    found.changes++;
    if (outcome !== 'ok') found.problems.push(`Change ${seq} has no successful event.`);
    if (rebuilt.has(id) !== (action === 'update')) found.problems.push(`Change ${seq} cannot ${action} ${id}.`);
    rebuilt.set(id, { ...rebuilt.get(id), ...fields });
  }
  for (const kind of RECORD_KINDS) {
    const stored = records.sql<{ id: string; data: string }>(`SELECT id, data FROM ${ledgerTable(kind)}`);
    for (const { id, data } of stored.iterate()) {
      found.records++;
      if (!isDeepStrictEqual(JSON.parse(data), rebuilt.get(id)))
        found.problems.push(`${id} is not what its changes make it.`);
      rebuilt.delete(id);
    }
  }
  for (const id of rebuilt.keys()) found.problems.push(`${id} has changes, but no record.`);
  return found;
}
