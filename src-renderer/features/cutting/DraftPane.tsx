import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ListChecks } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { links } from '../../state/route';
import { Loaded } from '../../ui/feedback';
import { Audience, Section } from '../../ui/layout';
import { Markdown } from '../../ui/Markdown';
import { Citations } from '../sessions/Citations';
import { useTasksCutAt } from '../tasks/queries';
import { type CutRef, workspaceQueries } from '../workspaces/queries';

/** The instruction that a task cut here would start with, and the tasks that were cut here before. */
export const DraftPane = memo(function DraftPane({
  cut,
  onJump,
}: {
  cut: CutRef;
  onJump: (request: number) => void;
}): ReactNode {
  const draft = useQuery({ ...workspaceQueries.draft(cut), placeholderData: keepPreviousData });
  const tasks = useTasksCutAt(cut.session, cut.at);
  return (
    <Audience is="seen">
      <Loaded query={draft}>
        {({ background, inReplyTo, request, environment }) => (
          <div className="draft scroll padded stack loose" tabIndex={0} aria-busy={draft.isPlaceholderData}>
            <Section title="Request">
              <p className="verbatim">{request}</p>
            </Section>
            {inReplyTo && (
              <Section title="In reply to">
                <blockquote>
                  <Markdown text={inReplyTo} />
                </blockquote>
              </Section>
            )}
            {environment && (
              <Section title="Environment">
                <Markdown text={environment} />
              </Section>
            )}
            <Section
              title="Background"
              hint={background.length === 0 ? 'No earlier request was found to state a rule or a decision.' : undefined}
            >
              <ul className="stack">
                {background.map(({ text, requests }, index) => (
                  <li key={index} className="verbatim">
                    {text} <Citations requests={requests} onJump={onJump} />
                  </li>
                ))}
              </ul>
            </Section>
          </div>
        )}
      </Loaded>
      {!!tasks?.length && (
        <nav className="tasks-here" aria-label="Tasks cut here">
          <h2 className="faint">Tasks cut here</h2>
          {tasks.map(({ id, title }) => (
            <a key={id} className="link row" href={links.task(id)}>
              <ListChecks />
              <span className="truncate">{title}</span>
            </a>
          ))}
        </nav>
      )}
    </Audience>
  );
});
