import { type ReactNode, useState } from 'react';
import {
  type AuditNode,
  CHOICES,
  describeChoice,
  FIELDS,
  fieldsOf,
  isChoice,
  isPointer,
  kindsFor,
  type NodeField,
  type NodeKind,
  POINTERS,
} from '../../../src-main/model/audit/nodes';
import { oneLine } from '../../../src-main/model/words';
import { api } from '../../rpc/client';
import { useWork } from '../../rpc/useWork';
import { Choice } from '../../ui/Choice';
import { SelectField, TextField } from '../../ui/fields';
import { Dialog } from '../../ui/overlays';
import type { Report } from './selection';

interface CorrectDialogProps {
  id: string;
  report: Report;
  node: AuditNode;
  onClose: () => void;
}

export function CorrectDialog({ id, report, node, onClose }: CorrectDialogProps): ReactNode {
  const [typed, setTyped] = useState<Partial<Record<NodeField | 'kind', string>>>({});
  const [removed, setRemoved] = useState(false);
  const [reason, setReason] = useState('');
  const kept = (field: NodeField | 'kind'): string => [node[field] ?? []].flat().join(', ');
  const fields = fieldsOf({ kind: (typed.kind ?? node.kind) as NodeKind });
  const changed = (['kind', ...fields] as const).filter((field) => (typed[field] ?? kept(field)) !== kept(field));
  const changes = removed ? { removed: '' } : Object.fromEntries(changed.map((field) => [field, typed[field] ?? '']));
  const { mutate, error, isPending } = useWork(
    (call) => api.audits.correct({ id, node: node.id, changes, reason }, call),
    onClose,
  );

  const editing = (field: NodeField | 'kind'): { value: string; onChange: (text: string) => void } => ({
    value: typed[field] ?? kept(field),
    onChange: (text) => setTyped({ ...typed, [field]: text }),
  });
  function control(field: NodeField): ReactNode {
    const shared = { label: FIELDS[field].label, ...editing(field) };
    const targets: readonly string[] = isPointer(field) ? POINTERS[field] : [];
    const ideas =
      targets.includes('idea') &&
      report.nodes.filter((one) => one.kind === 'idea' && one !== node).map((one) => one.id);
    const options = isChoice(field) ? CHOICES[field] : ideas && [...(field === 'settledBy' ? ['none'] : []), ...ideas];
    if (options)
      return (
        <SelectField
          key={field}
          {...shared}
          options={['', ...options]}
          nameOf={(one) => describeChoice(one) || '(empty)'}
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
    <Dialog
      title={`Correct ${node.id}`}
      description={`“${oneLine(node.quote.text, 140)}” The numbers follow, and the correction is recorded.`}
      submit={{ label: 'Correct', busy: isPending, disabled: Object.keys(changes).length === 0, run: mutate }}
      {...{ error, onClose }}
    >
      <fieldset className="audit-fields" disabled={removed}>
        {kindsFor(node).length > 0 && <SelectField label="Kind" options={kindsFor(node)} {...editing('kind')} />}
        {fields.map(control)}
      </fieldset>
      <Choice label="Take it out of every count" checked={removed} onChange={setRemoved} />
      <TextField label="Reason" value={reason} onChange={setReason} />
    </Dialog>
  );
}
