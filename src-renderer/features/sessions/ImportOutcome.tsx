import type { ReactNode } from 'react';
import {
  groupSkippedLogs,
  type NoticeSummary,
  summarizeNotices,
} from '../../../src-main/features/sessions/shared/session';
import { errorMessage } from '../../../src-main/lib/errors';
import { count, listSome } from '../../../src-main/lib/words';
import { links } from '../../state/route';
import { Button } from '../../ui/Button';
import { Callout, withCode } from '../../ui/feedback';
import { dismissImport, type ImportReport, useImporting } from './importing';

export function SkippedFiles({ files }: { files: ImportReport['passedOver'] }): ReactNode {
  return groupSkippedLogs(files).map(({ paths, reason }) => (
    <p key={reason} className="verbatim">
      <code>{listSome(paths, 3)}</code>: {withCode(reason)}
    </p>
  ));
}

function Summaries({ summaries }: { summaries: NoticeSummary<ImportReport['sessions'][number]>[] }): ReactNode {
  return summaries.map(({ text, sessions: [first, ...more] }) => (
    <p key={text}>
      {first && more.length === 0 ? (
        <a className="link" href={links.session(first.id)}>
          {first.title}
        </a>
      ) : (
        count(more.length + 1, 'session')
      )}
      : {withCode(text)}
    </p>
  ));
}

export function ImportOutcome(): ReactNode {
  const { report, error } = useImporting();
  const dismiss = <Button onClick={dismissImport}>Dismiss</Button>;
  if (error) {
    return (
      <Callout tone="bad" action={dismiss}>
        {errorMessage(error)}
      </Callout>
    );
  }
  if (!report) return null;
  const { sessions, passedOver } = report;
  const summaries = summarizeNotices(sessions);
  const toActOn = summaries.filter(({ actionable }) => actionable);
  const notes = summaries.filter(({ actionable }) => !actionable);
  return (
    <Callout tone={passedOver.length + toActOn.length > 0 ? 'warn' : 'good'} action={dismiss}>
      <strong>
        Imported {count(sessions.length, 'session')}
        {passedOver.length > 0 && `, and passed over ${count(passedOver.length, 'file')}`}.
      </strong>
      <Summaries summaries={toActOn} />
      <SkippedFiles files={passedOver} />
      {notes.length > 0 && (
        <details>
          <summary>{count(notes.length, 'note')} on what the logs do not show</summary>
          <Summaries summaries={notes} />
        </details>
      )}
    </Callout>
  );
}
