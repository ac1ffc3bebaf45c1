import { FolderLock } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { splitTrimmedLines, splitWords } from '../../../lib/lists';
import { Button } from '../../../ui/Button';
import { TextField } from '../../../ui/fields';
import { Section } from '../../../ui/layout';
import { Dialog } from '../../../ui/overlays';
import { ACCESS_FIELDS } from '../../../ui/SandboxFields';
import { useForm } from '../../../ui/useForm';
import { Names } from './PlanView';

export interface Access {
  allow: string[];
  variables: string[];
  gpus?: boolean;
}

interface AccessProps {
  access: Access;
  onChange: (access: Access) => void;
}

function AccessDialog({ access, onChange, onClose }: AccessProps & { onClose: () => void }): ReactNode {
  const [{ allow, variables }, bind] = useForm({
    allow: access.allow.join('\n'),
    variables: access.variables.join(' '),
  });
  const run = (): void => {
    onChange({ ...access, allow: splitTrimmedLines(allow), variables: splitWords(variables) });
    onClose();
  };
  return (
    <Dialog
      title="What is let into the sandbox"
      description="The suite keeps this for its rollouts. After a change, the cuts that were rejected are tried again."
      submit={{ label: 'Save', run }}
      onClose={onClose}
    >
      <TextField {...ACCESS_FIELDS.allow} mono lines={2} {...bind('allow')} />
      <TextField {...ACCESS_FIELDS.variables} mono {...bind('variables')} />
    </Dialog>
  );
}

export function AccessNote({ access, onChange }: AccessProps): ReactNode {
  const [isChanging, setChanging] = useState(false);
  const names = [...access.allow, ...access.variables, ...(access.gpus ? ['The GPUs'] : [])];
  const change = (
    <Button icon={FolderLock} onClick={() => setChanging(true)}>
      Change…
    </Button>
  );
  const hint =
    names.length > 0 ? 'Commands get these of yours.' : 'Commands get no extra folder or environment variable.';
  return (
    <Section title="What is let into the sandbox" hint={hint} tools={change}>
      {names.length > 0 && <Names names={names} />}
      {isChanging && <AccessDialog {...{ access, onChange }} onClose={() => setChanging(false)} />}
    </Section>
  );
}
