import { Download } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { importDrop } from '../features/sessions/importing';
import { Empty } from '../ui/feedback';

/** Takes files and folders that are dropped anywhere in the window. */
export function DropZone(): ReactNode {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const on = (type: 'dragover' | 'dragleave' | 'drop', act: (event: DragEvent, files: DataTransfer) => void): void =>
      addEventListener(
        type,
        (event) => {
          if (!event.dataTransfer?.types.includes('Files')) return;
          // Else the browser would leave the page for the file, or Monaco would paste its name.
          event.preventDefault();
          event.stopPropagation();
          act(event, event.dataTransfer);
        },
        { capture: true, signal: listening.signal },
      );
    on('dragover', () => setOver(true));
    on('dragleave', ({ relatedTarget }) => setOver(relatedTarget !== null));
    on('drop', (_, files) => {
      setOver(false);
      importDrop(files);
    });
    return () => listening.abort();
  }, []);

  return (
    over && (
      <div className="drop-zone">
        <Empty icon={Download} title="Drop to import">
          A session log, or a folder of logs.
        </Empty>
      </div>
    )
  );
}
