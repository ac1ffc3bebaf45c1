import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { describeAuditEstimate, describeAuditJudge } from '../../../src-main/features/audits/shared/audit';
import { count } from '../../../src-main/lib/words';
import { api } from '../../rpc/client';
import { links, navigate } from '../../state/route';
import { LinkButton } from '../../ui/Button';
import { Choice } from '../../ui/Choice';
import { ActionDialog, Warnings } from '../../ui/dialogs';
import { Callout, Loaded } from '../../ui/feedback';
import { SelectField } from '../../ui/fields';
import { ModelOffer } from '../models/ModelOffer';
import { modelsQuery } from '../models/queries';
import { suiteQueries } from '../rollouts/queries';
import { sessionQueries } from '../sessions/queries';
import { auditQueries } from './queries';

function TargetField({ value, onChange }: { value: string; onChange: (target: string) => void }): ReactNode {
  const sessions = useQuery(sessionQueries.list()).data ?? [];
  const suites = useQuery(suiteQueries.list()).data ?? [];
  const names = new Map([
    ...suites.map(({ id, name }) => [id, `Every rollout of the suite ${name}`] as const),
    ...sessions.map(({ id, title }) => [id, title] as const),
  ]);
  const hint = names.size === 0 ? 'The library has no session yet. Import one under Sessions.' : undefined;
  return (
    <SelectField
      label="Session or suite"
      options={[...names.keys()]}
      nameOf={(id) => names.get(id) ?? id}
      {...{ value, hint, onChange }}
    />
  );
}

interface AuditDialogProps {
  /** A session or a rollout. Without one, the dialog asks. */
  target?: string;
  /** The settings of the audit that is resumed. */
  earlier?: { judge: string; cheap: boolean };
  onClose: () => void;
}

export function AuditDialog({ target: given, earlier, onClose }: AuditDialogProps): ReactNode {
  const [target, setTarget] = useState(given ?? '');
  const [cheap, setCheap] = useState(earlier?.cheap ?? false);
  const [picked, setPicked] = useState<string>();
  const listed = useQuery(modelsQuery).data;
  const models = listed?.models.map(({ settings }) => settings) ?? [];
  const same = models.find(({ provider, model = 'default' }) => `${provider}/${model}` === earlier?.judge);
  const judge = picked ?? same?.name ?? listed?.roles.audit ?? '';
  const isReady = target !== '' && judge !== '';
  const cost = useQuery({ ...auditQueries.estimates({ target, judge, cheap }), enabled: isReady, gcTime: 0 });
  const known = useQuery(auditQueries.list()).data?.filter(
    ({ session, rollout }) => !earlier && [session, rollout].includes(target),
  );
  const targets = cost.data?.targets ?? [];
  function openAudit({ id }: { id: string }): void {
    onClose();
    navigate(targets.length > 1 ? links.audits() : links.audit(id));
  }
  return (
    <ActionDialog
      title="Audit the work"
      description="A model reads the whole log, with secrets masked. It sees no rubric, verdict or logged result."
      verb={targets.length > 1 ? `Audit ${count(targets.length, 'rollout')}` : 'Audit'}
      disabled={!cost.data}
      work={(call) => api.audits.start({ targets, judge, cheap }, call)}
      onDone={openAudit}
      onClose={onClose}
    >
      {given === undefined && <TargetField value={target} onChange={setTarget} />}
      {known?.map((audit) => (
        <Callout key={audit.id} action={<LinkButton href={links.audit(audit.id)}>Open it</LinkButton>}>
          {`It has an audit already. ${describeAuditJudge(audit)}.`}
        </Callout>
      ))}
      {listed && models.length === 0 ? (
        <>
          <Callout tone="warn" action={<LinkButton href={links.settings()}>Set up a model</LinkButton>}>
            No model is set up to read it.
          </Callout>
          <ModelOffer />
        </>
      ) : (
        <>
          <SelectField label="Judge" options={models.map(({ name }) => name)} value={judge} onChange={setPicked} />
          <Choice
            label="Cheap mode"
            hint="One pass and one vote in place of three. The audit is labelled so."
            checked={cheap}
            onChange={setCheap}
          />
        </>
      )}
      {isReady && (
        <Loaded query={cost} waiting="Estimating…">
          {({ estimates, warnings }) => (
            <>
              <Callout>{describeAuditEstimate(...estimates)}</Callout>
              <Warnings warnings={warnings} />
            </>
          )}
        </Loaded>
      )}
    </ActionDialog>
  );
}
