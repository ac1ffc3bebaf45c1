import { FileWarning } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { Empty } from '../feedback';
import { Markdown } from '../Markdown';
import { parseNotebook } from './notebook';

export function NotebookPreview({ text }: { text: string }): ReactNode {
  const cells = useMemo(() => parseNotebook(text), [text]);
  if (!cells) {
    return (
      <Empty icon={FileWarning} title="This is not a readable notebook">
        Choose “Source” to see its text.
      </Empty>
    );
  }
  return (
    <div className="document scroll" tabIndex={0}>
      {cells.map(({ kind, source, outputs }, index) => (
        <div key={index} className="notebook-cell stack">
          {kind === 'markdown' ? <Markdown text={source} /> : <pre className="output">{source}</pre>}
          {outputs.map((output, at) =>
            output.form === 'image' ? (
              <img key={at} src={output.url} alt={`Output of cell ${index + 1}`} />
            ) : (
              <pre key={at} className="notebook-output toned" data-tone={output.form === 'error' ? 'bad' : 'neutral'}>
                {output.text}
              </pre>
            ),
          )}
        </div>
      ))}
    </div>
  );
}
