// Small components that show a state: badges, callouts, errors, and empty or loading views.
import type { UseQueryResult } from '@tanstack/react-query';
import { CircleAlert, CircleCheck, Info, LoaderCircle, type LucideIcon, TriangleAlert } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { errorMessage } from '../../src-main/lib/errors';
import { toWindowWording } from '../lib/window-wording';
import { retryFailed } from '../rpc/queries';
import { links } from '../state/route';
import { ActionButton, LinkButton, type UserAction } from './Button';

export type Tone = 'neutral' | 'accent' | 'good' | 'warn' | 'bad';

export function Badge(props: { tone?: Tone; icon?: LucideIcon; hint?: string; children: ReactNode }): ReactNode {
  const { tone = 'neutral', icon: Icon, hint, children } = props;
  return (
    <span className="badge" data-tone={tone} title={hint}>
      {Icon && <Icon />}
      {children}
    </span>
  );
}

/** The engine's sentences quote commands and field names between backticks. */
export function withCode(text: string): ReactNode {
  return toWindowWording(text)
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part));
}

const ICONS = { neutral: Info, accent: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

interface CalloutProps {
  tone?: Tone;
  /** Shown at the end: one plain `button`, or any other `action`. */
  button?: UserAction;
  action?: ReactNode;
  children: ReactNode;
}

export function Callout({ tone = 'neutral', action, button, children }: CalloutProps): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div className="callout" data-tone={tone} role={tone === 'bad' ? 'alert' : 'status'}>
      <Icon />
      <div className="grow verbatim">{typeof children === 'string' ? withCode(children) : children}</div>
      {button ? <ActionButton {...button} /> : action}
    </div>
  );
}

/** Shows nothing while there is no error. */
export function ErrorNote({ error, retry }: { error: unknown; retry?: () => unknown }): ReactNode {
  if (!error) return null;
  return (
    <Callout tone="bad" button={retry && { title: 'Try again', run: retry }}>
      {errorMessage(error)}
    </Callout>
  );
}

export function Empty(props: {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  actions?: ReactNode;
}): ReactNode {
  const { icon: Icon, title, children, actions } = props;
  return (
    <div className="empty-state">
      <Icon />
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {actions && <div className="row wrap">{actions}</div>}
    </div>
  );
}

/** Appears only after a moment, so that quick work does not flicker. */
export function Loading({ children = 'Loading…' }: { children?: ReactNode }): ReactNode {
  return (
    <div className="loading" role="status">
      <LoaderCircle className="spin" />
      {children}
    </div>
  );
}

/** An old link, or Back after a removal, names something that trying again will not bring back. */
function FailedRead({ error }: { error: Error }): ReactNode {
  if (!error.message.startsWith('The library has no ')) return <ErrorNote error={error} retry={retryFailed} />;
  return (
    <Callout tone="bad" action={<LinkButton href={links.settings({ tab: 'library' })}>Look in the trash</LinkButton>}>
      {error.message}
    </Callout>
  );
}

interface LoadedProps<Data> {
  query: UseQueryResult<Data>;
  waiting?: string;
  children: (data: Data) => ReactNode;
}

/** If a refresh fails, the data stays and the error stands above it, so that stale data is never taken for fresh. */
export function Loaded<Data>({ query, waiting, children }: LoadedProps<Data>): ReactNode {
  return (
    <>
      {query.error && (
        <div className="padded">
          <FailedRead error={query.error} />
        </div>
      )}
      {query.data !== undefined ? children(query.data) : !query.error && <Loading>{waiting}</Loading>}
    </>
  );
}

interface ErrorBoundaryProps {
  fallback: (error: unknown) => ReactNode;
  children: ReactNode;
}

export class ErrorBoundary extends Component<ErrorBoundaryProps, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown): { error: unknown } {
    return { error };
  }

  override render(): ReactNode {
    return this.state.error ? this.props.fallback(this.state.error) : this.props.children;
  }
}
