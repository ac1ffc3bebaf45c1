import { memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { ErrorBoundary } from './feedback';

/** Parsing more than this would stall the window. */
const MAX_LENGTH = 100_000;

// The text is untrusted. Raw HTML is shown as text, no image is fetched, and only a web link can be followed.
const COMPONENTS: Components = {
  img: ({ alt, src }) => <span className="faint">[image: {alt || src}]</span>,
  a: ({ href = '', children }) =>
    href.startsWith('https://') ? (
      <a className="link" href={href} title={href} target="_blank" rel="noreferrer noopener">
        {children}
      </a>
    ) : (
      <u title={href}>{children}</u>
    ),
};

export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  const plain = <div className="verbatim">{text}</div>;
  if (text.length > MAX_LENGTH) return plain;
  return (
    <ErrorBoundary fallback={() => plain}>
      <div className="markdown">
        <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
          {text}
        </ReactMarkdown>
      </div>
    </ErrorBoundary>
  );
});

export function MarkdownDocument({ text }: { text: string }): ReactNode {
  return (
    <div className="document scroll" tabIndex={0}>
      <Markdown text={text} />
    </div>
  );
}
