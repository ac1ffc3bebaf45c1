import { useQuery } from '@tanstack/react-query';
import { ChartLine, CirclePause, Download, Microscope, Play, RefreshCw, Tag, Trash2 } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import type { Audit, AuditReport } from '../../../src-main/features/audits/shared/audit';
import { indexReport } from '../../../src-main/features/audits/shared/lists';
import { count } from '../../../src-main/lib/words';
import { api } from '../../rpc/client';
import { useCommands } from '../../state/commands';
import { removeAndLeave } from '../../state/removal';
import { links } from '../../state/route';
import { ActionButton } from '../../ui/Button';
import { ActionDialog, Warnings } from '../../ui/dialogs';
import { Badge, Empty, Loaded, withCode } from '../../ui/feedback';
import { Panes, Screen } from '../../ui/layout';
import { MoreMenu } from '../../ui/overlays';
import { AuditDialog } from './AuditDialog';
import { AuditTimeline } from './AuditTimeline';
import { AuditStateBadge, JudgeBadges } from './badges';
import { ExportAuditDialog, LabelsDialog, LoggedResultsDialog } from './dialogs';
import { AuditListPane } from './ListPane';
import { AuditMeasures } from './Measures';
import { auditQueries } from './queries';
import { useSelection } from './selection';
import { StepsPane } from './StepsPane';

const PARENT = { title: 'Audits', href: links.audits() };

type Action = 'again' | 'results' | 'labels' | 'export' | 'remove';

interface FinishedAuditProps {
  audit: Audit;
  given: AuditReport;
  onAddResults: () => void;
}

function FinishedAudit({ audit, given, onAddResults }: FinishedAuditProps): ReactNode {
  const report = useMemo(() => indexReport(given), [given]);
  const selection = useSelection(report);
  const work = (
    <>
      <AuditTimeline steps={audit.steps} {...{ report, selection }} />
      <Panes
        name="audit-work"
        panes={[
          {
            label: 'List',
            share: 37,
            minWidth: 220,
            content: <AuditListPane id={audit.id} {...{ report, selection }} />,
          },
          { label: 'Transcript', share: 63, minWidth: 300, content: <StepsPane {...{ audit, report, selection }} /> },
        ]}
      />
    </>
  );
  return (
    <Panes
      name="audit"
      panes={[
        { label: 'Measures', share: 28, minWidth: 310, content: <AuditMeasures {...{ report, onAddResults }} /> },
        { label: 'The work', share: 72, minWidth: 520, content: work },
      ]}
    />
  );
}

interface UnfinishedAuditProps {
  audit: Audit;
  onResume: () => void;
}

function UnfinishedAudit({ audit: { state, steps, error = '' }, onResume }: UnfinishedAuditProps): ReactNode {
  if (state === 'running') {
    return (
      <Empty icon={Microscope} title={`The judge is reading ${count(steps, 'step')}`}>
        Figures appear once it has read them all. You can leave this screen meanwhile.
      </Empty>
    );
  }
  const resume = <ActionButton title="Go on…" variant="primary" icon={Play} run={onResume} />;
  return (
    <Empty icon={CirclePause} title="This audit stopped before the end" actions={resume}>
      {withCode(error)} The answers so far are kept, and will not be paid for again.
    </Empty>
  );
}

function AuditView({ audit }: { audit: Audit }): ReactNode {
  const { id, title, report, state } = audit;
  const [opened, setOpened] = useState<Action>();
  const open = (action: Action) => () => setOpened(action);
  const shared = { audit, onClose: () => setOpened(undefined) };
  const dialogs: Record<Action, ReactNode> = {
    again: <AuditDialog target={audit.rollout ?? audit.session} earlier={audit} onClose={shared.onClose} />,
    results: <LoggedResultsDialog {...shared} />,
    labels: <LabelsDialog {...shared} />,
    export: <ExportAuditDialog {...shared} />,
    remove: (
      <ActionDialog
        title="Remove this audit?"
        description="It goes to the trash, with its corrections. Its log stays, and so do the judge’s cached answers."
        verb="Remove"
        work={() => removeAndLeave(() => api.audits.remove({ id }), links.audits())}
        onClose={shared.onClose}
      />
    ),
  };
  const items = [
    { title: 'Logged results…', icon: ChartLine, disabled: !report, run: open('results') },
    { title: 'Model, task and budget…', icon: Tag, run: open('labels') },
    { title: 'Audit again…', icon: RefreshCw, disabled: state === 'running', run: open('again') },
    { title: 'Remove this audit…', icon: Trash2, disabled: state === 'running', run: open('remove') },
  ];
  const exporting = { title: 'Export the audit…', icon: Download, keys: 'e', disabled: !report, run: open('export') };
  useCommands([exporting, ...items]);
  const labels = (
    <>
      <Badge hint="The model that did the work">{audit.model}</Badge>
      <JudgeBadges {...audit} />
      <AuditStateBadge {...audit} />
    </>
  );
  const actions = (
    <>
      <MoreMenu items={items} />
      <ActionButton {...exporting} title="Export…" />
    </>
  );
  return (
    <Screen parent={PARENT} {...{ title, labels, actions }}>
      <div className="banners">
        <Warnings warnings={audit.warnings} />
      </div>
      {report ? (
        <FinishedAudit audit={audit} given={report} onAddResults={open('results')} />
      ) : (
        <UnfinishedAudit audit={audit} onResume={open('again')} />
      )}
      {opened && dialogs[opened]}
    </Screen>
  );
}

export function AuditScreen({ id }: { id: string }): ReactNode {
  const query = useQuery(auditQueries.get({ id }));
  if (query.data && !query.error) return <AuditView audit={query.data} />;
  return (
    <Screen title="Audit" parent={PARENT}>
      <Loaded query={query}>{() => null}</Loaded>
    </Screen>
  );
}
