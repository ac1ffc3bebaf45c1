import type { ReactNode } from 'react';
import { TextField } from '../../ui/fields';
import { PathField } from '../../ui/PathField';
import type { FieldProps } from '../../ui/useForm';

export interface FolderDelivery {
  folder: string;
  message?: string;
  log?: string;
}

export function FolderDeliveryFields({ value, onChange }: FieldProps<FolderDelivery>): ReactNode {
  return (
    <>
      <PathField
        label="Delivery folder"
        kind="folder"
        value={value.folder}
        onChange={(folder) => onChange({ ...value, folder })}
      />
      <PathField
        label="Log"
        hint="Optional. It gives the commands that the agent ran, and its closing message."
        kind="file"
        value={value.log ?? ''}
        onChange={(log) => onChange({ ...value, log: log || undefined })}
      />
      <TextField
        label="Closing message"
        placeholder="Optional"
        lines={2}
        value={value.message ?? ''}
        onChange={(message) => onChange({ ...value, message: message || undefined })}
      />
    </>
  );
}
