import { useQuery } from '@tanstack/react-query';
import { Download, MessagesSquare, Pickaxe } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type RejectionKind, REJECTIONS } from '../../../../src-main/features/mining/shared/rejections';
import { groupSkippedLogs } from '../../../../src-main/features/sessions/shared/session';
import { count, listSome } from '../../../../src-main/lib/words';
import { api } from '../../../rpc/client';
import { useWork } from '../../../rpc/useWork';
import { links, setParams, useParam } from '../../../state/route';
import { LinkButton } from '../../../ui/Button';
import { Warnings } from '../../../ui/dialogs';
import { Callout, Empty, ErrorNote, Loaded } from '../../../ui/feedback';
import { SelectField, TextField } from '../../../ui/fields';
import { Screen, ScrollPage } from '../../../ui/layout';
import { useSandboxAccess } from '../../../ui/SandboxFields';
import { suiteQueries } from '../../rollouts/queries';
import { sessionQueries } from '../../sessions/queries';
import { MiningOffer } from '../offers';
import { miningQueries } from '../queries';
import { MiningForm } from './MiningForm';
import { ALL_PROJECTS, listSources, type Source } from './sources';

function Intro({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <header className="mining-intro">
      <Pickaxe />
      <div>
        <h2>{title}</h2>
        <p>{children}</p>
      </div>
    </header>
  );
}

function NewSuite({ sources }: { sources: Map<string, Source> }): ReactNode {
  const asked = useParam('project') ?? ALL_PROJECTS;
  const project = sources.has(asked) ? asked : ALL_PROJECTS;
  const { sessions = [], logs = [] } = sources.get(project) ?? {};
  const [name, setName] = useState('');
  const importing = useWork((call) => api.sessions.import({ paths: [...new Set(logs)] }, call));
  const importLogs = { title: 'Import', icon: Download, busy: importing.isPending, run: () => importing.mutate() };
  const passedOver = groupSkippedLogs(importing.data?.passedOver ?? []);

  const fields = (
    <>
      <SelectField
        label="Project"
        value={project}
        options={[...sources.keys()]}
        nameOf={(key) => sources.get(key)?.label ?? key}
        onChange={(key) => setParams({ project: key === ALL_PROJECTS ? undefined : key })}
      />
      <TextField label="Suite" placeholder="Named after the project" value={name} onChange={setName} />
    </>
  );
  return (
    <>
      <Intro title="Turn your sessions into validated tasks">
        Cutpoint finds the work that came with tests, rebuilds the project as it was, and keeps a task only if fair
        tests fail before the work and pass after it. Then you review each one.
      </Intro>
      <MiningForm
        sessions={sessions}
        isWholeLibrary={project === ALL_PROJECTS}
        suite={name.trim() || undefined}
        access={useSandboxAccess.getState()}
        fields={fields}
      >
        {logs.length > 0 && (
          <Callout tone="accent" button={importLogs}>
            {`${count(logs.length, 'session on this machine is', 'sessions on this machine are')} not imported yet. Only imported ones are mined.`}
          </Callout>
        )}
        <Warnings warnings={passedOver.map(({ paths, reason }) => `Passed over ${listSome(paths, 2)}. ${reason}`)} />
        <ErrorNote error={importing.error} />
      </MiningForm>
    </>
  );
}

function ChooseSessions(): ReactNode {
  const sessions = useQuery(sessionQueries.list());
  const found = useQuery(sessionQueries.found());
  const none = (
    <Empty
      icon={MessagesSquare}
      title="There is no session to make a suite of"
      actions={<LinkButton href={links.sessions()}>Import logs</LinkButton>}
    >
      A suite is made from the logs of your coding agents.
    </Empty>
  );
  return (
    <Loaded query={sessions}>
      {(imported) => (
        <Loaded query={found}>
          {({ sessions: logs }) =>
            imported.length + logs.length > 0 ? <NewSuite sources={listSources(imported, logs)} /> : none
          }
        </Loaded>
      )}
    </Loaded>
  );
}

/** Goes on with a suite's own sessions, and with the folders and variables that it was allowed. */
function ContinueSuite({ id }: { id: string }): ReactNode {
  const suite = useQuery(suiteQueries.get({ suite: id }));
  const report = useQuery(miningQueries.report({ suite: id }));
  const asked = useParam('retry') ?? '';
  const retry = Object.hasOwn(REJECTIONS, asked) ? (asked as RejectionKind) : undefined;
  return (
    <Loaded query={suite}>
      {({ name, access }) => (
        <>
          <Intro title={`${retry ? 'Try again' : 'Go on'} with ${name}`}>
            {retry && `The cuts under “${REJECTIONS[retry].label}” get another try. `}
            Its tasks and your decisions stay as they are. Whatever was not tried yet is tried now.
          </Intro>
          <Loaded query={report}>
            {(mined) =>
              mined ? (
                <MiningForm sessions={mined.sessions} suite={id} {...{ access, retry }} />
              ) : (
                <Callout tone="warn">This suite was not mined, or its sessions were removed.</Callout>
              )
            }
          </Loaded>
        </>
      )}
    </Loaded>
  );
}

export function MakeSuiteScreen(): ReactNode {
  const suite = useParam('suite');
  const parent = suite ? { title: 'Funnel', href: links.mined(suite, { tab: 'funnel' }) } : undefined;
  return (
    <Screen title="Make a suite" parent={parent}>
      <div className="banners">
        <MiningOffer />
      </div>
      <ScrollPage className="make-suite">{suite ? <ContinueSuite id={suite} /> : <ChooseSessions />}</ScrollPage>
    </Screen>
  );
}
