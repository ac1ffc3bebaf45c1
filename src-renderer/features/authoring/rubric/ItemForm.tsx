import { Plus, Trash2, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { DIMENSIONS, type Item, SOURCES } from '../../../../src-main/features/grading/shared/rubric';
import { Button, IconButton } from '../../../ui/Button';
import { ConvertedField, SelectField, TextField } from '../../../ui/fields';
import { Citations } from '../../sessions/Citations';
import { CheckFields, PATH_LIST_ID } from './CheckFields';
import { bindField, getItemPart, type ItemPart, parseRawNumber, toRawFields } from './raw-fields';

const ORIGINS: Record<Item['source'], string> = {
  contract: 'The request asks for it.',
  norm: 'It is a general professional standard.',
  inherited: 'An earlier request asks for it.',
  anchored: 'A file of the workspace asks for it.',
  latent: 'Later rework showed it, yet it could be inferred at the cut.',
};

function Group(props: { title: string; hint?: ReactNode; onRemove?: () => void; children: ReactNode }): ReactNode {
  const { title, hint, onRemove, children } = props;
  return (
    <div className="item-group stack" role="group" aria-label={title}>
      <div className="row">
        <h3>{title}</h3>
        <span className="faint grow truncate">{hint}</span>
        {onRemove && <IconButton label={`Remove “${title}”`} icon={X} onClick={onRemove} />}
      </div>
      {children}
    </div>
  );
}

function BasisFields({ basis }: { basis: ItemPart }): ReactNode {
  const { file, quote } = basis.fields;
  return (
    <>
      <div className="fields">
        <SelectField
          label="Rests on"
          value={file === undefined ? 'request' : 'file'}
          options={['request', 'file']}
          nameOf={(name) => `A ${name}`}
          onChange={(name) => basis.set([], { [name]: '', quote })}
        />
        {file === undefined ? (
          <ConvertedField label="Request" {...bindField(basis, 'request', parseRawNumber)} />
        ) : (
          <TextField label="File" mono list={PATH_LIST_ID} {...bindField(basis, 'file')} />
        )}
      </div>
      <TextField label="Quote" lines={1} {...bindField(basis, 'quote', (text) => text || undefined)} />
    </>
  );
}

interface ItemFormProps {
  item: ItemPart;
  /** The task's own request, which a new basis starts from. */
  request?: number;
  /** Without it, the item is in no rubric yet, and has no id. */
  onRemove?: () => void;
  onJump?: (request: number) => void;
  /** What the check gives, shown right under it. */
  children?: ReactNode;
}

export function ItemForm({ item, request, onRemove, onJump, children }: ItemFormProps): ReactNode {
  const { when, basis } = item.fields;
  const source = SOURCES.find((known) => known === item.fields.source);
  const cited = toRawFields(basis).request;
  return (
    <>
      <TextField
        label="Text"
        placeholder="One yes-or-no line"
        lines={1}
        autoFocus={!item.fields.text}
        {...bindField(item, 'text')}
      />
      <div className="fields">
        <SelectField
          label="Source"

          options={SOURCES}
          {...bindField(item, 'source')}
        />
        <SelectField label="Dimension" options={DIMENSIONS} {...bindField(item, 'dimension')} />
        {onRemove && <TextField label="Id" mono {...bindField(item, 'id')} />}
      </div>
      {source && <p className="faint">{ORIGINS[source]}</p>}
      <Group title="Check">
        <CheckFields check={getItemPart(item, 'check')} />
      </Group>
      {when !== undefined && (
        <Group
          title="When"
          hint="If this fails, the item is not-applicable"
          onRemove={() => item.set(['when'], undefined)}
        >
          <CheckFields check={getItemPart(item, 'when')} />
        </Group>
      )}
      {children}
      {basis !== undefined && (
        <Group
          title="Basis"
          hint={
            typeof cited === 'number' ? (
              <Citations requests={[cited]} onJump={onJump} />
            ) : (
              'Why it is fair to expect this'
            )
          }
          onRemove={() => item.set(['basis'], undefined)}
        >
          <BasisFields basis={getItemPart(item, 'basis')} />
        </Group>
      )}
      <div className="row">
        {when === undefined && (
          <Button
            icon={Plus}
            aria-label="Add a condition"
            onClick={() => item.set(['when'], { kind: 'exists', path: '' })}
          >
            Condition
          </Button>
        )}
        {basis === undefined && (
          <Button icon={Plus} aria-label="Add a basis" onClick={() => item.set(['basis'], { request: request ?? 1 })}>
            Basis
          </Button>
        )}
        <span className="grow" />
        {onRemove && (
          <Button variant="quiet" icon={Trash2} onClick={onRemove}>
            Remove item
          </Button>
        )}
      </div>
    </>
  );
}
