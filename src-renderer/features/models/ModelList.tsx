import { Cpu, Eraser, Pencil, PlugZap, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { sum } from '../../../src-main/lib/statistics';
import { count } from '../../../src-main/lib/words';
import { describeUsage, PROVIDER_INFO } from '../../../src-main/platform/llm/shared/settings';
import { api } from '../../rpc/client';
import { refresh } from '../../rpc/queries';
import { useWork } from '../../rpc/useWork';
import { offerUndo } from '../../state/removal';
import { Button, useCreateButton } from '../../ui/Button';
import { ActionDialog } from '../../ui/dialogs';
import { Badge, Callout, Empty, ErrorNote } from '../../ui/feedback';
import { ScrollPage, Section } from '../../ui/layout';
import { MoreMenu } from '../../ui/overlays';
import { ConnectionResult } from './ConnectionResult';
import { ModelDialog } from './ModelDialog';
import { ModelOffer } from './ModelOffer';
import type { ModelListing } from './queries';
import { RoleFields } from './RoleFields';

const KEY_SOURCES = { none: 'no key', login: 'its own login', keychain: 'key in the system keychain' };

interface ClearCacheDialogProps {
  name?: string;
  answers: number;
  onClose: () => void;
}

function ClearCacheDialog({ name, answers, onClose }: ClearCacheDialogProps): ReactNode {
  return (
    <ActionDialog
      title={`Clear ${count(answers, 'cached answer')}?`}
      description="Verdicts and drafts stay. The same questions will be sent, and paid for, again."
      verb="Clear"
      work={() => api.models.clearCache({ name })}
      onClose={onClose}
    />
  );
}

function ModelCard({ model }: { model: ModelListing['models'][number] }): ReactNode {
  const { settings, roles, key, usage, answers } = model;
  const { name, provider, url, program } = settings;
  const [opened, setOpened] = useState<'edit' | 'clear' | 'remove'>();
  const onClose = (): void => setOpened(undefined);
  const test = useWork(
    (call) => api.models.test({ model: name }, call),
    () => refresh('system'),
  );
  const about = [
    PROVIDER_INFO[provider].label,
    settings.model,
    url ?? program,
    key.from === 'environment' ? `key in $${key.variable}` : KEY_SOURCES[key.from],
  ];
  function edit(): void {
    test.reset();
    setOpened('edit');
  }
  const items = [
    { title: 'Edit…', icon: Pencil, run: edit },
    { title: 'Clear its cached answers…', icon: Eraser, disabled: answers === 0, run: () => setOpened('clear') },
    { title: 'Remove…', icon: Trash2, run: () => setOpened('remove') },
  ];
  return (
    <li className="card padded stack" aria-label={name}>
      <div className="row">
        <div className="grow">
          <h3 className="row">
            {name}
            {roles.map((role) => (
              <Badge key={role} tone="accent">
                {role}
              </Badge>
            ))}
          </h3>
          <p className="faint verbatim">{about.filter(Boolean).join(' · ')}</p>
          <p className="faint">{usage.calls + usage.cached > 0 ? `So far: ${describeUsage(usage)}` : 'Not used yet'}</p>
        </div>
        <Button icon={PlugZap} busy={test.isPending} onClick={() => test.mutate()}>
          Test connection
        </Button>
        <MoreMenu label={`More actions for ${name}`} items={items} />
      </div>
      {key.from === 'environment' && !key.isSet && !test.data && (
        <Callout tone="warn">
          {`\`${key.variable}\` is not set where Cutpoint runs. Set it and start Cutpoint again, or edit the model to use the keychain.`}
        </Callout>
      )}
      <ConnectionResult outcome={test.data} />
      <ErrorNote error={test.error} />
      {opened === 'edit' && <ModelDialog earlier={settings} taken={[]} onClose={onClose} />}
      {opened === 'clear' && <ClearCacheDialog {...{ name, answers, onClose }} />}
      {opened === 'remove' && (
        <ActionDialog
          title={`Remove ${name}?`}
          description={`It goes to the trash, with its roles and cached answers. Its verdicts stay.${key.from === 'keychain' ? ' Its key is erased from the keychain.' : ''}`}
          verb="Remove"
          work={() => api.models.remove({ name }).then(offerUndo)}
          onClose={onClose}
        />
      )}
    </li>
  );
}

export function ModelList({ models, roles }: ModelListing): ReactNode {
  const [opened, setOpened] = useState<'add' | 'clear'>();
  const onClose = (): void => setOpened(undefined);
  const names = models.map(({ settings }) => settings.name);
  const answers = sum(models.map((model) => model.answers));
  const add = useCreateButton('Add a model…', () => setOpened('add'), models.length > 0 ? 'plain' : 'primary');
  const clear = (
    <Button icon={Eraser} disabled={answers === 0} onClick={() => setOpened('clear')}>
      Clear the cache…
    </Button>
  );
  return (
    <>
      {models.length === 0 ? (
        <>
          <div className="banners">
            <ModelOffer />
          </div>
          <Empty icon={Cpu} title="No model is set up" actions={add}>
            Cutpoint works without one, and nothing leaves this machine until you add one. A model drafts Backgrounds
            and rubrics, and judges the items that code cannot decide.
          </Empty>
        </>
      ) : (
        <ScrollPage className="settings-sheet">
          <Section title="Models" hint="Secrets are masked before any text is sent." tools={add}>
            <ul className="stack">
              {models.map((model) => (
                <ModelCard key={model.settings.name} model={model} />
              ))}
            </ul>
          </Section>
          <RoleFields roles={roles} names={names} />
          <Section title="Cache" hint="A question that was answered before costs nothing." tools={clear}>
            <p>{count(answers, 'answer')} kept. They quote your sessions and deliveries, and outlast their tasks.</p>
          </Section>
        </ScrollPage>
      )}
      {opened === 'add' && <ModelDialog taken={names} onClose={onClose} />}
      {opened === 'clear' && <ClearCacheDialog answers={answers} onClose={onClose} />}
    </>
  );
}
