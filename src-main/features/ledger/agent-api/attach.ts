// Imports the log that an agent attaches to a package as a session, so that it can be cut into tasks.
import zlib from 'node:zlib';
import { NO_PROGRESS, type Progress } from '../../../lib/progress';
import type { Engine } from '../../../rpc/engine';
import { importLog } from '../../sessions/store/import-log';
import { importSession } from '../../workspaces/import/import-session';
import { getAttachablePackage } from '../leases';
import { LedgerError } from '../shared/errors';
import type { LedgerAgentInput } from '../shared/inputs';
import { type AgentCaller, hasStoredReply, readLedger, runAsAdministrator, runAsAgent } from '../transactions';
import { detachLogPath, findReasonForConsent, type LogUpload, readConfinedLog, withUpload } from './uploads';

type ImportOutcome = { session: string; waits: null } | { session: null; waits: string };

function importIfSafe(engine: Engine, pkg: string, upload: LogUpload): Promise<ImportOutcome> {
  const { library } = engine;
  return withUpload(upload, async (log, scratch) => {
    const waits = findReasonForConsent(library, await readConfinedLog(log, scratch));
    if (waits) return { session: null, waits };
    const { id } = await importLog(library, log, NO_PROGRESS);
    detachLogPath(library, id, pkg, upload, scratch);
    engine.invalidateCaches();
    engine.publish({ changed: 'sessions' });
    return { session: id, waits: null };
  });
}

/** The reply is the same whether the log is imported or waits for consent, so it reveals nothing about this machine. */
export async function attachLog(
  engine: Engine,
  caller: AgentCaller,
  input: LedgerAgentInput<'attach'>,
): Promise<{ package: string }> {
  const { library } = engine;
  const { log, name, companions } = input;
  // A transaction cannot await, so the import comes first, and its refusal is thrown again inside the transaction.
  let outcome: ImportOutcome | LedgerError = new LedgerError('request-conflict');
  try {
    if (!hasStoredReply(library, input.requestId)) {
      const { id } = readLedger(library, (records) => getAttachablePackage(records, caller.agent.id, input));
      outcome = await importIfSafe(engine, id, input);
    }
  } catch (error) {
    if (!(error instanceof LedgerError)) throw error;
    outcome = error;
  }
  return runAsAgent(library, caller, { operation: 'attach', input }, (writes) => {
    if (outcome instanceof LedgerError) throw outcome;
    const { id, project, agent } = getAttachablePackage(writes, writes.actor, input);
    writes.about.target = id;
    writes.create('attachment', { project, package: id, agent, ...outcome });
    if (outcome.waits) {
      const packed = zlib.gzipSync(JSON.stringify({ log, name, companions }));
      writes.sql('INSERT INTO ledger_waiting_logs VALUES (?, ?)').run(id, packed);
    }
    return { package: id };
  });
}

/** Imports a log that waited for the administrator's consent. Its project folder is copied, as for any import. */
export async function importWaitingLog(engine: Engine, pkg: string, progress: Progress): Promise<{ session: string }> {
  const { library } = engine;
  const { attachment, packed } = readLedger(library, (records) => ({
    attachment: records.first('attachment', 'package = ?', pkg),
    packed: records.sql<Buffer>('SELECT upload FROM ledger_waiting_logs WHERE package = ?').pluck().get(pkg),
  }));
  if (!attachment || !packed) throw new LedgerError('not-found', `No log of ${pkg} waits to be imported.`);
  const upload = JSON.parse(zlib.gunzipSync(packed).toString()) as LogUpload;
  const session = await withUpload(upload, async (log, scratch) => {
    const { id } = await importSession(engine, log, {}, progress);
    detachLogPath(library, id, pkg, upload, scratch);
    return id;
  });
  return runAsAdministrator(library, { operation: 'importLog', input: { package: pkg } }, (writes) => {
    writes.update('attachment', attachment.id, { session, waits: null });
    writes.sql('DELETE FROM ledger_waiting_logs WHERE package = ?').run(pkg);
    return { session };
  });
}
