import { useQuery } from '@tanstack/react-query';
import { RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  describeDoctorProblems,
  DOCTOR_AREAS,
  type DoctorCheck,
} from '../../../src-main/features/doctor/shared/diagnosis';
import { systemQueries } from '../../rpc/queries';
import { Badge, Callout, Loaded, withCode } from '../../ui/feedback';
import { ScrollPage, Section } from '../../ui/layout';

const TONES = { ok: 'good', optional: 'neutral', problem: 'bad' } as const;

function Checks({ checks }: { checks: DoctorCheck[] }): ReactNode {
  return (
    <ul className="card doctor-checks">
      {checks.map(({ name, state, detail, remedy }) => (
        <li key={name} aria-label={name}>
          <span>
            <Badge tone={TONES[state]}>{state}</Badge>
          </span>
          <h3>{name}</h3>
          <div>
            <p className="faint">{withCode(detail)}</p>
            {remedy && <p>{withCode(remedy)}</p>}
          </div>
        </li>
      ))}
    </ul>
  );
}

export function DoctorPanel(): ReactNode {
  // Always stale: no event announces a change to the machine.
  const query = useQuery({ ...systemQueries.doctor({}), staleTime: 0 });
  const again = { title: 'Check again', icon: RefreshCw, busy: query.isFetching, run: query.refetch };
  return (
    <Loaded query={query} waiting="Checking this machine…">
      {({ ok, checks }) => (
        <ScrollPage className="settings-sheet">
          <Callout tone={ok ? 'good' : 'bad'} button={again}>
            {describeDoctorProblems(checks)}
          </Callout>
          {Object.entries(DOCTOR_AREAS).map(([area, title]) => (
            <Section key={area} title={title}>
              <Checks checks={checks.filter((check) => check.area === area)} />
            </Section>
          ))}
        </ScrollPage>
      )}
    </Loaded>
  );
}
