import type { ReactNode } from 'react';
import { messageOf } from '../../src-main/model/errors';
import { summarizeNotices } from '../../src-main/model/session';
import { count } from '../../src-main/model/words';
import { links } from '../state/route';
import { Button } from '../ui/Button';
import { Callout } from '../ui/feedback';
import { dismissImport, type ImportReport, useImporting } from './importing';

export function PassedOver({ files }: { files: ImportReport['passedOver'] }): ReactNode {
  return files.map(({ path, reason }) => (
    <p key={path} className="verbatim">
      <code>{path}</code>: {reason}
    </p>
  ));
}

export function ImportOutcome(): ReactNode {
  const { report, error } = useImporting();
  const dismiss = <Button onClick={dismissImport}>Dismiss</Button>;
  if (error) {
    return (
      <Callout tone="bad" action={dismiss}>
        {messageOf(error)}
      </Callout>
    );
  }
  if (!report) return null;
  const { sessions, passedOver } = report;
  const summaries = summarizeNotices(sessions);
  const needsAction = passedOver.length > 0 || summaries.some(({ actionable }) => actionable);
  return (
    <Callout tone={needsAction ? 'warn' : 'good'} action={dismiss}>
      <strong>
        Imported {count(sessions.length, 'session')}
        {passedOver.length > 0 && `, and passed over ${count(passedOver.length, 'file')}`}.
      </strong>
      {summaries.map(({ text, sessions: [first, ...more] }) => (
        <p key={text}>
          {first && more.length === 0 ? (
            <a className="link" href={links.session(first.id)}>
              {first.title}
            </a>
          ) : (
            count(more.length + 1, 'session')
          )}
          : {text}
        </p>
      ))}
      <PassedOver files={passedOver} />
    </Callout>
  );
}
