// Every way in which the ledger refuses a request. The codes are stable, and the OpenAPI document lists them from here.
import { CutpointError } from '../../../lib/errors';
import { STALE_WRITE } from '../../../lib/precondition';

interface Refusal {
  status: number;
  /** The outcome that its audit event gets. */
  outcome: 'denied' | 'conflict' | 'invalid';
  meaning: string;
  remedy: string;
}

const refusal =
  (outcome: Refusal['outcome']) =>
  (status: number, meaning: string, remedy: string): Refusal => ({ status, outcome, meaning, remedy });
const denied = refusal('denied');
const conflict = refusal('conflict');
const invalid = refusal('invalid');

export const REFUSALS = {
  'no-token': denied(401, 'The request has no token.', 'Send the header `Authorization: Bearer <agent token>`.'),
  'bad-token': denied(
    401,
    'No agent of this ledger has that token.',
    'Check the profile’s token and address, or ask the administrator for a new token.',
  ),
  'token-expired': denied(401, 'The agent’s token has expired.', 'Ask the administrator for a new token.'),
  'agent-revoked': denied(401, 'The agent has been revoked.', 'Stop, and ask the administrator for a new identity.'),
  'not-authorized': denied(
    403,
    'The agent is not authorized for that project.',
    '`whoami` lists the projects that are open to it. The administrator can add one.',
  ),
  'wrong-lease-token': denied(
    403,
    'That is not the package’s lease token.',
    'Send the `leaseToken` that `lease` returned. Repeating that request, with its request id, returns it again.',
  ),
  'self-review': denied(403, 'Nobody reviews their own work.', 'Leave it to another reviewer.'),
  'not-integrator': denied(
    403,
    'Only the integrator who made a change set reports on it.',
    'Ask that integrator, or the administrator, to report the outcome.',
  ),
  'lease-expired': conflict(409, 'The lease has expired.', 'Lease again, and renew before `expires`.'),
  'lease-ended': conflict(409, 'The package was released.', 'Stop this work, and lease again.'),
  'already-submitted': conflict(
    409,
    'The package is completed already.',
    'The first submission stands, and `package` shows it. Lease again for more work.',
  ),
  'already-reviewed': conflict(409, 'It has been reviewed already.', 'The first review stands.'),
  'already-attached': conflict(409, 'The package has a session already.', 'The first session stays.'),
  'wrong-role': conflict(
    409,
    'The package was leased for another role.',
    'Complete it with the operation that its snapshot names in `completeWith`.',
  ),
  'on-hold': conflict(409, 'It is on hold.', 'Leave it out, or ask the administrator to lift the hold.'),
  'request-conflict': conflict(
    409,
    'That request id was used for another request.',
    'Give each request a new id, such as a UUID, and repeat one only to retry.',
  ),
  conflict: conflict(409, STALE_WRITE.meaning, STALE_WRITE.remedy),
  'name-taken': conflict(409, 'That name is in use.', 'Choose another name.'),
  closed: conflict(409, 'It is archived or revoked, which is final.', 'Make a new one.'),
  'not-found': invalid(404, 'There is no such record.', 'Check the id.'),
  'unknown-operation': invalid(404, 'There is no such operation.', 'POST to a path that /api/openapi.json lists.'),
  'bad-input': invalid(400, 'The input does not fit the operation.', 'Correct it, and send it as a new request.'),
  'non-finite': invalid(
    400,
    'A measurement is not a finite number.',
    'Leave out a baseline that was not measured, and report an experiment that measured nothing with `failure`.',
  ),
  'not-a-session': invalid(400, 'The log is not a session.', 'Send the text of a log that Cutpoint can import.'),
  'too-large': invalid(413, 'The body is too large.', 'Send less, and refer to large evidence by its address.'),
} satisfies Record<string, Refusal>;
export type RefusalCode = keyof typeof REFUSALS;

declare module '../../../lib/errors' {
  interface ErrorCodes {
    ledger: RefusalCode;
  }
}

export class LedgerError extends CutpointError {
  declare readonly code: RefusalCode;
  readonly remedy: string;

  constructor(
    code: RefusalCode,
    readonly reason: string = REFUSALS[code].meaning,
  ) {
    super(code, `${reason} ${REFUSALS[code].remedy}`);
    this.remedy = REFUSALS[code].remedy;
  }
}
