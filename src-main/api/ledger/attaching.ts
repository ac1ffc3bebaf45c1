// Makes an agent's log a session of the library, so that it can be cut.
import zlib from 'node:zlib';
import { act, administer, type Caller, isAnswered, view } from '../../ledger/journal';
import { attachablePackage } from '../../ledger/leases';
import { forgetPlace, readConfined, type Upload, whyWait, withUpload } from '../../ledger/uploads';
import { type Progress, UNWATCHED } from '../../model/job';
import { LedgerError } from '../../model/ledger/errors';
import type { AgentInput } from '../../model/ledger/inputs';
import { importLog } from '../../sessions/import';
import type { Engine } from '../engine';
import { importSession } from '../sessions/importing';

type Taken = { session: string; waits: null } | { session: null; waits: string };

function take(engine: Engine, pkg: string, upload: Upload): Promise<Taken> {
  const { library } = engine;
  return withUpload(upload, async (log, scratch) => {
    const waits = whyWait(library, await readConfined(log, scratch));
    if (waits) return { session: null, waits };
    const { id } = await importLog(library, log, UNWATCHED);
    forgetPlace(library, id, pkg, upload, scratch);
    engine.sessions.forget();
    engine.publish({ changed: 'sessions' });
    return { session: id, waits: null };
  });
}

/** The reply is the same whether the log is imported or has to wait, so it tells nothing of this machine. */
export async function attach(
  engine: Engine,
  caller: Caller,
  input: AgentInput<'attach'>,
): Promise<{ package: string }> {
  const { library } = engine;
  const { log, name, companions } = input;
  // An import cannot wait inside a transaction, so it comes first, and its refusal is raised again within.
  let taken: Taken | LedgerError = new LedgerError('request-conflict');
  try {
    if (!isAnswered(library, input.requestId)) {
      const { id } = view(library, (records) => attachablePackage(records, caller.agent.id, input));
      taken = await take(engine, id, input);
    }
  } catch (error) {
    if (!(error instanceof LedgerError)) throw error;
    taken = error;
  }
  return act(library, caller, { operation: 'attach', input }, (writes) => {
    if (taken instanceof LedgerError) throw taken;
    const { id, project, agent } = attachablePackage(writes, writes.actor, input);
    writes.about.target = id;
    writes.create('attachment', { project, package: id, agent, ...taken });
    if (taken.waits) {
      writes
        .sql('INSERT INTO ledger_waiting_logs VALUES (?, ?)')
        .run(id, zlib.gzipSync(JSON.stringify({ log, name, companions })));
    }
    return { package: id };
  });
}

/** The administrator's consent to a log that waits. Its project folder is then copied, as for any other import. */
export async function importWaiting(engine: Engine, pkg: string, progress: Progress): Promise<{ session: string }> {
  const { library } = engine;
  const { attachment, packed } = view(library, (records) => ({
    attachment: records.first('attachment', 'package = ?', pkg),
    packed: records.sql<Buffer>('SELECT upload FROM ledger_waiting_logs WHERE package = ?').pluck().get(pkg),
  }));
  if (!attachment || !packed) throw new LedgerError('not-found', `No log of ${pkg} waits to be imported.`);
  const upload = JSON.parse(zlib.gunzipSync(packed).toString()) as Upload;
  const session = await withUpload(upload, async (log, scratch) => {
    const { id } = await importSession(engine, log, {}, progress);
    forgetPlace(library, id, pkg, upload, scratch);
    return id;
  });
  return administer(library, { operation: 'importLog', input: { package: pkg } }, (writes) => {
    writes.update('attachment', attachment.id, { session, waits: null });
    writes.sql('DELETE FROM ledger_waiting_logs WHERE package = ?').run(pkg);
    return { session };
  });
}
