import { Equal, MessageSquareText } from 'lucide-react';
import type { ReactNode } from 'react';
import { count } from '../../../src-main/lib/words';
import type { FileChange } from '../../../src-main/platform/folders/shared/views';
import { Empty } from '../../ui/feedback';
import { ChangeIcon } from '../../ui/files/ChangeIcon';
import { FileBrowser } from '../../ui/files/FileBrowser';
import { FileTree } from '../../ui/files/FileTree';
import { MarkdownDocument } from '../../ui/Markdown';

/** Selects the closing message. No workspace path starts with a slash. */
const MESSAGE = '/message';

interface DeliveryDiffProps {
  changes: FileChange[];
  message: string | undefined;
  /** By default the first file that changed. */
  path: string | undefined;
  onSelect: (path: string) => void;
  children: (path: string) => ReactNode;
}

/** What a delivery changed and said. `children` shows one file. */
export function DeliveryDiff({
  changes,
  message,
  path = changes[0]?.path,
  onSelect,
  children,
}: DeliveryDiffProps): ReactNode {
  const tree = (
    <>
      <h2 className="bar faint">{count(changes.length, 'file')} changed</h2>
      <FileTree
        label="Changed files"
        files={changes}
        selected={path}
        onSelect={onSelect}
        icon={({ change }) => <ChangeIcon change={change} />}
      />
      <button
        type="button"
        className="closing-message tree-row row"
        aria-pressed={path === MESSAGE}
        onClick={() => onSelect(MESSAGE)}
      >
        <MessageSquareText /> Closing message
      </button>
    </>
  );
  function content(): ReactNode {
    if (path === undefined) return <Empty icon={Equal} title="No file differs from the workspace" />;
    if (path !== MESSAGE) return children(path);
    if (!message) return <Empty icon={MessageSquareText} title="This delivery has no closing message" />;
    return <MarkdownDocument text={message} />;
  }
  return <FileBrowser tree={tree}>{content()}</FileBrowser>;
}
