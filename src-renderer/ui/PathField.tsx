import { useQuery } from '@tanstack/react-query';
import { FolderOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import type { PathQuestion } from '../../src-main/rpc/shared/desktop';
import { systemQueries } from '../rpc/queries';
import { Button } from './Button';
import { Field } from './fields';
import { choosePath } from './PathPicker';
import type { FieldProps } from './useForm';

interface PathFieldProps extends FieldProps<string> {
  label: string;
  hint?: string;
  kind: PathQuestion['kind'];
}

/** A path on the engine's machine, typed or picked. */
export function PathField({ label, hint, kind, value, conflict, onChange }: PathFieldProps): ReactNode {
  const home = useQuery(systemQueries.info()).data?.home;
  // No shell stands between this field and the disk, so `~/out` would make a folder named `~`.
  const type = (text: string): void => onChange(home === undefined ? text : text.replace(/^~(?=[\\/])/, () => home));
  const browse = async (): Promise<void> => onChange((await choosePath({ title: label, kind })) ?? value);
  return (
    <Field {...{ label, hint, conflict }}>
      {(control) => (
        <div className="row">
          <input
            {...control}
            className="control mono"
            placeholder="An absolute path"
            spellCheck={false}
            autoComplete="off"
            value={value}
            onChange={(event) => type(event.target.value)}
          />
          <Button icon={FolderOpen} onClick={() => void browse()}>
            Browse…
          </Button>
        </div>
      )}
    </Field>
  );
}
