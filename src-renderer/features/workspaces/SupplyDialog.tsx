import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { FileView } from '../../../src-main/platform/folders/shared/views';
import type { api, RouteInput } from '../../rpc/client';
import { Code } from '../../ui/code';
import { TextField } from '../../ui/fields';
import { FileContent } from '../../ui/files/FileContent';
import { FileDiff } from '../../ui/files/FileDiff';
import { Dialog } from '../../ui/overlays';
import { PathField } from '../../ui/PathField';

type SupplyInput = Pick<RouteInput<typeof api.workspace.decide>, 'path' | 'choose' | 'note'>;

interface SupplyDialogProps {
  title: string;
  description: string;
  /** Absent for a new file, whose path is then asked for. */
  path?: string;
  /** Paths that a new file may not have. */
  taken?: readonly string[];
  current?: FileView;
  candidates?: { label: string; view: FileView }[];
  supply: (input: SupplyInput) => Promise<unknown>;
  onClose: () => void;
}

/** A candidate is named by its index. */
type Source = number | 'file' | 'text';

export function SupplyDialog(props: SupplyDialogProps): ReactNode {
  const { title, description, current, candidates = [], taken, supply, onClose } = props;
  const [name, setName] = useState('');
  const [source, setSource] = useState<Source>(candidates.length > 0 ? 0 : 'file');
  const [file, setFile] = useState('');
  const [text, setText] = useState(current?.form === 'text' ? current.text : '');
  const { mutate, error, isPending } = useMutation({ mutationFn: supply, onSuccess: onClose });

  const path = props.path ?? name.trim();
  const clash = props.path === undefined && taken?.includes(path) ? 'There is a file of this name already.' : undefined;
  const candidate = typeof source === 'number' ? candidates[source] : undefined;
  const chosen = { file: { choice: 'file', file: file.trim() }, text: { choice: 'text', text } } as const;
  const choose: SupplyInput['choose'] =
    typeof source === 'number' ? { choice: 'candidate', index: source } : chosen[source];
  const sources: [Source, string][] = [
    ...candidates.map(({ label }, index): [Source, string] => [index, label]),
    ['file', 'A file on this machine'],
    ['text', 'Text that I type'],
  ];
  const disabled = !path || !!clash || (source === 'file' && !file.trim());

  function preview(): ReactNode {
    if (!candidate) return <Code path={path || 'New file'} text={text} onChange={setText} />;
    const { view } = candidate;
    if (current?.form !== 'text' || view.form !== 'text' || current.text === view.text)
      return <FileContent source path={path} view={view} />;
    const before = { label: 'As it is now', view: current };
    return <FileDiff path={path} before={before} after={{ label: 'This candidate', view }} />;
  }

  return (
    <Dialog
      wide
      {...{ title, description, error, onClose }}
      submit={{ label: 'Supply', busy: isPending, disabled, run: () => mutate({ path, choose }) }}
    >
      {props.path === undefined && (
        <TextField label="Name" placeholder="A relative path" mono problem={clash} value={name} onChange={setName} />
      )}
      <fieldset className="stack" aria-label="Take its content from">
        {sources.map(([value, label]) => (
          <label key={value} className="row">
            <input type="radio" name="source" checked={value === source} onChange={() => setSource(value)} />
            {label}
          </label>
        ))}
      </fieldset>
      {source === 'file' ? (
        <PathField label="File" kind="file" value={file} onChange={setFile} />
      ) : (
        <div className="supply-preview card">{preview()}</div>
      )}
    </Dialog>
  );
}
