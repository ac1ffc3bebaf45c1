// What a run will run and reach.
import { useQuery } from '@tanstack/react-query';
import { Folder, PencilLine } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import {
  describeReach,
  describeScope,
  describeSending,
  hasWork,
  type MiningPlan,
  type ProjectPlan,
} from '../../../../src-main/features/mining/shared/mining';
import { count } from '../../../../src-main/lib/words';
import { Button } from '../../../ui/Button';
import { Warnings } from '../../../ui/dialogs';
import { Badge, ErrorNote } from '../../../ui/feedback';
import { Section } from '../../../ui/layout';
import { miningQueries } from '../queries';
import { DefaultsDialog } from './DefaultsDialog';

export function Names({ names }: { names: string[] }): ReactNode {
  return (
    <ul className="mining-names row wrap">
      {names.map((name, index) => (
        <li key={index} className="mono">
          {name}
        </li>
      ))}
    </ul>
  );
}

function Commands({ label, commands }: { label: string; commands: string[] }): ReactNode {
  return (
    <>
      <dt className="faint">{label}</dt>
      <dd>{commands.length > 0 ? <pre>{commands.join('\n')}</pre> : <span className="faint">None</span>}</dd>
    </>
  );
}

function ProjectCard({ plan, onCorrected }: { plan: ProjectPlan; onCorrected: () => void }): ReactNode {
  const { project, name, sessions, units, setup, tests, checks } = plan;
  const { data: saved, error } = useQuery(miningQueries.defaults({ project }));
  const [isCorrecting, setCorrecting] = useState(false);
  return (
    <article className="project-plan card" aria-label={name}>
      <header className="bar">
        <Folder />
        <h3 className="truncate" title={project}>
          {name}
        </h3>
        <span className="grow faint truncate">{`${count(units, 'work unit')} in ${count(sessions, 'session')}`}</span>
        {saved && Object.keys(saved).length > 0 && <Badge tone="accent">your defaults</Badge>}
        <Button icon={PencilLine} disabled={!saved} onClick={() => setCorrecting(true)}>
          Correct…
        </Button>
      </header>
      <dl className="padded">
        <Commands label="Set-up" commands={setup ? [setup] : []} />
        <Commands label="Tests" commands={tests} />
        <Commands label="Checks" commands={checks} />
      </dl>
      <ErrorNote error={error} />
      {isCorrecting && saved && (
        <DefaultsDialog {...{ project, name, saved }} onSaved={onCorrected} onClose={() => setCorrecting(false)} />
      )}
    </article>
  );
}

interface PlanViewProps {
  plan: MiningPlan;
  /** The number of tasks at which the run stops. */
  limit?: number;
  onCorrected: () => void;
}

export function PlanView({ plan, limit, onCorrected }: PlanViewProps): ReactNode {
  const { projects, hosts, warnings } = plan;
  const summary = describeScope(plan, limit);
  const example =
    ' These are the commands of each project’s best unit. The others get those that their files call for.';
  return (
    <>
      <Section title="What will run" hint={hasWork(plan) ? summary + example : summary}>
        <Warnings warnings={warnings} />
        {projects.map((project) => (
          <ProjectCard key={project.project} plan={project} onCorrected={onCorrected} />
        ))}
      </Section>
      {hasWork(plan) && (
        <Section title="What it can reach" hint={describeReach(plan)}>
          {hosts.length > 0 && <Names names={hosts} />}
          <Warnings warnings={describeSending(plan)} />
        </Section>
      )}
    </>
  );
}
