import { PlugZap } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import {
  DEFAULT_MODEL_TIMEOUT_SECONDS,
  ModelSettings,
  PROVIDER_INFO,
  PROVIDERS,
} from '../../../src-main/platform/llm/shared/settings';
import { api } from '../../rpc/client';
import { useWork } from '../../rpc/useWork';
import { Button } from '../../ui/Button';
import { ErrorNote } from '../../ui/feedback';
import { Field, SelectField, TextField } from '../../ui/fields';
import { Dialog } from '../../ui/overlays';
import { useForm } from '../../ui/useForm';
import { ConnectionResult } from './ConnectionResult';

const TEXTS = ['name', 'model', 'url', 'keyVariable', 'program'] as const;
const NUMBERS = ['window', 'concurrency', 'timeout'] as const;
type FieldName = (typeof TEXTS)[number] | (typeof NUMBERS)[number];
const KEY_SOURCES = { environment: 'An environment variable', keychain: 'The system keychain' };

interface ModelDialogProps {
  earlier?: ModelSettings;
  /** Saving under one of these names would replace another model. */
  taken: string[];
  onClose: () => void;
}

export function ModelDialog({ earlier, taken: names, onClose }: ModelDialogProps): ReactNode {
  // Its own name joins the list once it is saved, and storing the key may still have to be tried again.
  const [added, setAdded] = useState<ModelSettings>();
  const taken = names.filter((name) => name !== added?.name);
  const [{ provider, inKeychain }, bind] = useForm({
    provider: earlier?.provider ?? 'anthropic',
    inKeychain: !!earlier?.keychain,
  });
  const [texts, bindText] = useForm(
    Object.fromEntries([...TEXTS, ...NUMBERS].map((name) => [name, `${earlier?.[name] ?? ''}`])),
  );
  const [key, setKey] = useState('');
  const [tried, setTried] = useState(false);

  const facts = PROVIDER_INFO[provider];
  const keychain = inKeychain && !facts.command;
  const unusedByApi: FieldName[] = keychain ? ['program', 'keyVariable'] : ['program'];
  const unused: FieldName[] = facts.command ? ['url', 'keyVariable'] : unusedByApi;
  const getText = (name: FieldName): string => texts[name] ?? '';
  const given = (name: FieldName): boolean =>
    name === 'name' || (!unused.includes(name) && getText(name).trim() !== '');
  const parsed = ModelSettings.safeParse({
    provider,
    ...Object.fromEntries(TEXTS.filter(given).map((name) => [name, getText(name).trim()])),
    ...Object.fromEntries(NUMBERS.filter(given).map((name) => [name, Number(getText(name).replaceAll(',', ''))])),
    // Otherwise storing the key sets it, so that no model points to a key that is not there.
    keychain: (keychain && earlier?.keychain) || undefined,
  });
  const problems = new Map<unknown, string>(
    parsed.error?.issues.map(({ path, code, message }) => [
      path[0],
      code === 'invalid_type' ? 'must be a number' : message,
    ]),
  );
  if (!getText('name').trim()) problems.set('name', 'needs a name, such as sonnet');
  if (taken.includes(getText('name').trim())) problems.set('name', 'another model has this name');
  if (keychain && !earlier?.keychain && !key.trim()) problems.set('key', 'paste the key to store');
  const newKey = keychain && key.trim();

  const test = useWork((call) => api.models.test({ model: ModelSettings.parse(parsed.data) }, call));
  const save = useWork(async (call) => {
    const settings = ModelSettings.parse(parsed.data);
    const base = earlier ?? (added?.name === settings.name ? added : null);
    setAdded(await api.models.save({ ...settings, base }, call));
    if (newKey) await api.models.storeKey({ name: settings.name, key: newKey }, call);
  }, onClose);
  const ifValid = (run: () => void) => () => (problems.size === 0 ? run() : setTried(true));
  /** Wraps a setter so that it discards the test's result, which is about the old settings. */
  function withReset<Value>(set: (value: Value) => void): (value: Value) => void {
    return (value) => {
      test.reset();
      set(value);
    };
  }
  const field = (name: FieldName, label: string, placeholder?: string | number, hint?: string): ReactNode => (
    <TextField
      mono
      {...bindText(name)}
      placeholder={placeholder?.toLocaleString('en')}
      readOnly={name === 'name' && !!earlier}
      problem={tried ? problems.get(name) : undefined}
      onChange={withReset(bindText(name).onChange)}
      {...{ label, hint }}
    />
  );

  return (
    <Dialog
      title={earlier ? `Edit ${earlier.name}` : 'Add a model'}
      description={
        !earlier && taken.length === 0 ? 'The first model takes every role.' : 'The library never holds a key.'
      }
      submit={{ label: 'Save', busy: save.isPending, run: ifValid(save.mutate) }}
      error={save.error}
      onClose={onClose}
    >
      <div className="fields">
        {field('name', 'Name', 'Your own name for it')}
        <SelectField
          label="Provider"
          {...bind('provider')}
          options={PROVIDERS}
          nameOf={(name) => PROVIDER_INFO[name].label}
          onChange={withReset(bind('provider').onChange)}
        />
      </div>
      {field('model', 'Model', facts.command ? 'The command’s default' : 'The provider’s id for it')}
      {facts.command ? (
        field('program', 'Program', provider, 'It runs in an empty folder, with tools, hooks and saved sessions off.')
      ) : (
        <>
          {field('url', 'Address', facts.url ?? 'Such as http://localhost:11434/v1')}
          <div className="fields">
            <SelectField
              label="The key is in"
              value={keychain ? 'keychain' : 'environment'}
              options={['environment', 'keychain'] as const}
              nameOf={(name) => KEY_SOURCES[name]}
              onChange={withReset((name: string) => bind('inKeychain').onChange(name === 'keychain'))}
            />
            {keychain ? (
              <Field label="Key" problem={tried ? problems.get('key') : undefined}>
                {(control) => (
                  <input
                    {...control}
                    type="password"
                    className="control mono"
                    autoComplete="off"
                    placeholder={earlier?.keychain ? 'Keep the stored key' : undefined}
                    value={key}
                    onChange={({ target }) => withReset(setKey)(target.value)}
                  />
                )}
              </Field>
            ) : (
              field('keyVariable', 'Variable', facts.keyVariable ?? 'None: no key is sent')
            )}
          </div>
        </>
      )}
      <div className="fields">
        {field('window', 'Window in tokens', facts.window)}
        {field('concurrency', 'Calls at once', facts.concurrency)}
        {field('timeout', 'Seconds for a call', DEFAULT_MODEL_TIMEOUT_SECONDS)}
      </div>
      <div className="row">
        <Button icon={PlugZap} busy={test.isPending} disabled={!!newKey} onClick={ifValid(test.mutate)}>
          Test connection
        </Button>
        <span className="faint">{newKey ? 'Save first, to store the key.' : 'Asks one small question.'}</span>
      </div>
      <ConnectionResult outcome={test.data} />
      <ErrorNote error={test.error} />
    </Dialog>
  );
}
