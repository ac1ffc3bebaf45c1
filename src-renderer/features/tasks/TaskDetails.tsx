import { type ReactNode, useRef } from 'react';
import type { TreeFile } from '../../../src-main/features/replay/shared/file-tree';
import {
  CERTAINTY_LIMITS,
  describeCertainties,
  describeCommit,
} from '../../../src-main/features/replay/shared/workspace';
import { STAGES } from '../../../src-main/features/tasks/shared/task';
import { count } from '../../../src-main/lib/words';
import { describeMoment } from '../../lib/time';
import { links } from '../../state/route';
import { Button } from '../../ui/Button';
import { Warnings } from '../../ui/dialogs';
import { withCode } from '../../ui/feedback';
import { TextField, useTypedText } from '../../ui/fields';
import { Audience, Section } from '../../ui/layout';
import type { OpenTask } from './useTask';

function TimeLimit({ task: { text, edit } }: { task: OpenTask }): ReactNode {
  const saved = `${text.limits.minutes ?? ''}`;
  const [typed, setTyped] = useTypedText(saved);
  const isLimit = (given: string): boolean =>
    given.trim() === '' || (Number(given) > 0 && Number.isFinite(Number(given)));
  // The start of a text, such as the 2 of "2h", is saved while it is a number, and has to be taken back.
  const beforeTyping = useRef(text.limits.minutes);
  const inForce = saved ? `The limit stays ${count(Number(saved), 'minute')}.` : 'There is still no limit.';
  return (
    <TextField
      label="Time limit in minutes"
      placeholder="None"
      value={typed ?? saved}
      problem={isLimit(typed ?? '') ? undefined : `It must be a number above 0, or empty. ${inForce}`}
      onChange={(given) => {
        if (typed === undefined) beforeTyping.current = text.limits.minutes;
        setTyped(given);
        const minutes = isLimit(given) ? Number(given) || undefined : beforeTyping.current;
        edit({ limits: { ...text.limits, minutes } });
      }}
      onBlur={() => isLimit(typed ?? '') && setTyped(undefined)}
    />
  );
}

interface TaskDetailsProps {
  task: OpenTask;
  files: TreeFile[];
  onOpenFile: (path: string) => void;
  /** More fields, after the time limit. */
  children: ReactNode;
}

export function TaskDetails({ task, files, onOpenFile, children }: TaskDetailsProps): ReactNode {
  const { text, edit, provenance } = task;
  const { session, cut, decisions } = provenance;
  const toggle = (stage: (typeof STAGES)[number]): void =>
    edit({ stages: STAGES.filter((other) => text.stages.includes(other) !== (other === stage)) });
  const place = cut && `Request ${cut.request}, ${describeMoment(Date.parse(cut.time))}`;

  return (
    <Audience is="hidden">
      <div className="sheet scroll stack loose">
        <fieldset className="stack loose" disabled={task.pinned !== undefined}>
          <TextField label="Title" value={text.title} onChange={(title) => edit({ title })} />
          <Section title="Stages">
            <div className="row wrap">
              {STAGES.map((stage) => (
                <Button key={stage} aria-pressed={text.stages.includes(stage)} onClick={() => toggle(stage)}>
                  {stage}
                </Button>
              ))}
            </div>
          </Section>
          <TimeLimit task={task} />
          {children}
        </fieldset>

        <Section title="Provenance">
          <dl className="facts card padded">
            <dt>Task</dt>
            <dd className="mono">{task.id}</dd>
            <dt>Cut</dt>
            <dd>
              {task.hasSession && session && cut ? (
                <a className="link" href={links.session(session.id, { at: task.cutAt })}>
                  {place}
                </a>
              ) : (
                (place ?? 'Not cut from a session')
              )}
            </dd>
            {session && (
              <>
                <dt>Recorded by</dt>
                <dd>
                  {session.format}, in <code>{session.root}</code>
                </dd>
              </>
            )}
            {provenance.base && (
              <>
                <dt>Base commit</dt>
                <dd>{describeCommit(provenance.base)}</dd>
                {provenance.base.evidence.map((line) => (
                  <dd key={line} className="faint">
                    {withCode(line)}
                  </dd>
                ))}
              </>
            )}
            <dt>Workspace</dt>
            <dd>{describeCertainties(files)}</dd>
            <dt>Reference</dt>
            <dd>{provenance.reference?.label ?? 'None'}</dd>
            {!!provenance.redactions?.length && <dt>Redacted</dt>}
            {provenance.redactions?.map(({ placeholder, parts }, index) => (
              <dd key={index}>
                <code>{placeholder}</code> in {parts.join(', ')}
              </dd>
            ))}
            {decisions.length > 0 && <dt>Decisions</dt>}
            {decisions.map(({ path, decision, note }, index) => (
              <dd key={index}>
                <button type="button" className="link mono" onClick={() => onOpenFile(path)}>
                  {path}
                </button>{' '}
                {decision}
                {note && `: ${note}`}
              </dd>
            ))}
          </dl>
          <Warnings warnings={task.warnings} />
          <p className="faint">{CERTAINTY_LIMITS.join(' ')}</p>
        </Section>
      </div>
    </Audience>
  );
}
