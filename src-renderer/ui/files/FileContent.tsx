import { Binary, CircleHelp, FileX, Link2, Weight } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatBytes } from '../../../src-main/lib/words';
import type { FileView } from '../../../src-main/platform/folders/shared/views';
import { Button } from '../Button';
import { Code } from '../code';
import type { CodeProps } from '../code/MonacoCode';
import { Empty } from '../feedback';
import { MarkdownDocument } from '../Markdown';
import { CsvPreview } from './CsvPreview';
import { NotebookPreview } from './NotebookPreview';

const PREVIEWS = [
  { names: /\.(md|markdown)$/i, Preview: MarkdownDocument },
  { names: /\.(csv|tsv)$/i, Preview: CsvPreview },
  { names: /\.ipynb$/i, Preview: NotebookPreview },
];

export const hasPreview = (path: string, view: FileView | undefined): boolean =>
  view?.form === 'text' && PREVIEWS.some(({ names }) => names.test(path));

interface FileContentProps extends Pick<CodeProps, 'path' | 'line' | 'onSelect'> {
  view: FileView;
  /** Show the text as it is, even where there is a preview. */
  source?: boolean;
  onOpenHuge?: () => void;
}

export function FileContent({ view, source, onOpenHuge, ...code }: FileContentProps): ReactNode {
  switch (view.form) {
    case 'text': {
      const preview = source ? undefined : PREVIEWS.find(({ names }) => names.test(code.path));
      return preview ? <preview.Preview key={code.path} text={view.text} /> : <Code {...code} text={view.text} />;
    }
    case 'image':
      return (
        <figure className="picture scroll">
          <img src={view.url} alt={code.path} />
          <figcaption className="faint">{formatBytes(view.size)}</figcaption>
        </figure>
      );
    case 'binary':
      return (
        <Empty icon={Binary} title="Binary file">
          Its {formatBytes(view.size)} are not text, so they cannot be shown here.
        </Empty>
      );
    case 'huge':
      return (
        <Empty
          icon={Weight}
          title={`Large file: ${formatBytes(view.size)}`}
          actions={view.canOpen && onOpenHuge && <Button onClick={onOpenHuge}>Open it anyway</Button>}
        >
          {view.canOpen && onOpenHuge ? 'Showing it may be slow.' : 'It is too large to show here.'}
        </Empty>
      );
    case 'link':
      return (
        <Empty icon={Link2} title="Symbolic link">
          It points to <code>{view.target}</code>, and is not followed.
        </Empty>
      );
    case 'unknown':
      return (
        <Empty icon={CircleHelp} title="Content unknown">
          The file may have existed, but its content is lost or probably comes from later. It is listed, not written.
        </Empty>
      );
    case 'absent':
      return (
        <Empty icon={FileX} title="No such file">
          The file does not exist at this point.
        </Empty>
      );
  }
}
