import { type ReactNode, useState } from 'react';
import type { IndexedReport } from '../../../src-main/features/audits/shared/lists';
import {
  allowedKinds,
  type AuditNode,
  CHOICES,
  describeChoice,
  isChoiceField,
  isPointerField,
  NODE_FIELDS,
  type NodeField,
  nodeFields,
  type NodeKind,
  POINTERS,
} from '../../../src-main/features/audits/shared/nodes';
import { oneLine } from '../../../src-main/lib/words';
import { api } from '../../rpc/client';
import { Choice } from '../../ui/Choice';
import { ActionDialog } from '../../ui/dialogs';
import { SelectField, TextField } from '../../ui/fields';

interface CorrectDialogProps {
  id: string;
  report: IndexedReport;
  node: AuditNode;
  onClose: () => void;
}

export function CorrectDialog({ id, report, node, onClose }: CorrectDialogProps): ReactNode {
  const [typed, setTyped] = useState<Partial<Record<NodeField | 'kind', string>>>({});
  const [removed, setRemoved] = useState(false);
  const [reason, setReason] = useState('');
  const savedValue = (field: NodeField | 'kind'): string => [node[field] ?? []].flat().join(', ');
  const fields = nodeFields({ kind: (typed.kind ?? node.kind) as NodeKind });
  const changed = (['kind', ...fields] as const).filter(
    (field) => (typed[field] ?? savedValue(field)) !== savedValue(field),
  );
  const changes = removed ? { removed: '' } : Object.fromEntries(changed.map((field) => [field, typed[field] ?? '']));

  const bind = (field: NodeField | 'kind'): { value: string; onChange: (text: string) => void } => ({
    value: typed[field] ?? savedValue(field),
    onChange: (text) => setTyped({ ...typed, [field]: text }),
  });
  function control(field: NodeField): ReactNode {
    const shared = { label: NODE_FIELDS[field].label, ...bind(field) };
    const targets: readonly string[] = isPointerField(field) ? POINTERS[field] : [];
    const ideas =
      targets.includes('idea') &&
      report.nodes.filter((other) => other.kind === 'idea' && other !== node).map((other) => other.id);
    const options = isChoiceField(field)
      ? CHOICES[field]
      : ideas && [...(field === 'settledBy' ? ['none'] : []), ...ideas];
    if (options)
      return (
        <SelectField
          key={field}
          {...shared}
          options={['', ...options]}
          nameOf={(choice) => describeChoice(choice) || '(empty)'}
        />
      );
    return (
      <TextField
        key={field}
        {...shared}
        placeholder={targets.length > 0 ? `The id of a ${targets.join(' or ')}` : 'A number'}
      />
    );
  }

  return (
    <ActionDialog
      title={`Correct ${node.id}`}
      description={`“${oneLine(node.quote.text, 140)}” The numbers follow, and the correction is recorded.`}
      verb="Correct"
      disabled={Object.keys(changes).length === 0}
      work={(call) => api.audits.correct({ id, node: node.id, changes, reason }, call)}
      onClose={onClose}
    >
      <fieldset className="audit-fields" disabled={removed}>
        {allowedKinds(node).length > 0 && <SelectField label="Kind" options={allowedKinds(node)} {...bind('kind')} />}
        {fields.map(control)}
      </fieldset>
      <Choice label="Take it out of every count" checked={removed} onChange={setRemoved} />
      <TextField label="Reason" value={reason} onChange={setReason} />
    </ActionDialog>
  );
}
