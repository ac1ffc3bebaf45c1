import { Sparkles } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../../ui/Button';
import { importSample, useImporting } from './importing';

export function SampleButton({ variant }: { variant?: 'primary' }): ReactNode {
  const busy = useImporting((importing) => importing.busy === 'sample');
  return (
    <Button variant={variant} icon={Sparkles} busy={busy} onClick={importSample}>
      Open the sample
    </Button>
  );
}
