// The frames of a screen: its header, panes, tabs and sections.
import { ChevronRight, Eye, EyeOff, type LucideIcon } from 'lucide-react';
import { Tabs as RadixTabs } from 'radix-ui';
import { type ComponentProps, Fragment, type ReactNode, useEffect, useRef } from 'react';
import { Group, Panel, Separator, useDefaultLayout } from 'react-resizable-panels';
import type { Command } from '../state/commands';
import { asItWasLeft, setParams, useParam } from '../state/route';

interface ScreenProps {
  title: string;
  parent?: { title: string; href: string };
  /** Stands beside the title. */
  labels?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Screen({ title, parent, labels, actions, children }: ScreenProps): ReactNode {
  useEffect(() => {
    document.title = `${title} · Cutpoint`;
  }, [title]);
  return (
    <>
      <header className="screen-header bar">
        {parent && (
          <>
            <a href={asItWasLeft(parent.href)}>{parent.title}</a>
            <ChevronRight />
          </>
        )}
        <h1 className="truncate">{title}</h1>
        {labels}
        <span className="grow" />
        {actions}
      </header>
      {children}
    </>
  );
}

/** A centred column that scrolls. `className` goes on the column, and the other props on the scrolling box. */
export function ScrollPage({ className, children, ...rest }: ComponentProps<'div'> & { className: string }): ReactNode {
  return (
    <div className="scroll" {...rest}>
      <div className={`page-column ${className}`}>{children}</div>
    </div>
  );
}

interface Pane {
  label: string;
  /** Its share of the width at first, in percent. */
  share: number;
  /** In pixels. */
  minWidth: number;
  content: ReactNode;
}

/** Resizable columns. The sizes are remembered under `name`. */
export function Panes({ name, panes }: { name: string; panes: Pane[] }): ReactNode {
  const remembered = useDefaultLayout({ id: name, storage: localStorage, onlySaveAfterUserInteractions: true });
  return (
    <Group className="panes" defaultLayout={remembered.defaultLayout} onLayoutChanged={remembered.onLayoutChanged}>
      {panes.map(({ label, share, minWidth, content }, index) => (
        <Fragment key={index}>
          {index > 0 && <Separator className="divider" aria-label={`Resize ${label}`} />}
          <Panel id={`${name}-${index}`} defaultSize={`${share}%`} minSize={minWidth}>
            <section className="pane fill" aria-label={label}>
              {content}
            </section>
          </Panel>
        </Fragment>
      ))}
    </Group>
  );
}

export interface Tab {
  value: string;
  /** The shortcut, for `buildTabCommands`. */
  keys?: string;
  label: string;
  icon?: LucideIcon;
  audience?: 'seen' | 'hidden';
  count?: number;
  content: ReactNode;
}

const KEEPS_FOCUS = '[role=dialog], [role=menu], [role=tree], input, textarea';

interface TabsProps {
  label: string;
  tabs: Tab[];
  /** The parameter of the address that holds the selected tab. */
  param?: string;
  /** Selected while the parameter is absent. Anything that names no tab selects the first. */
  initial?: string;
  /** By default it sets the parameter. */
  onChange?: (value: string) => void;
}

export const buildTabCommands = (tabs: Tab[], select: (value: string) => void): Command[] =>
  tabs.map(({ value, label, keys }) => ({ title: `Show ${label}`, keys, run: () => select(value) }));

export function Tabs({ label, tabs, param = 'tab', initial, onChange }: TabsProps): ReactNode {
  const value = useParam(param) ?? initial;
  const select = onChange ?? ((next: string) => setParams({ [param]: next }));
  const shown = tabs.find((tab) => tab.value === value) ?? tabs[0];
  const root = useRef<HTMLDivElement>(null);
  const before = useRef(shown?.value);
  // A tab that a key or a link chose gets the focus, so that the Tab key goes on from there.
  useEffect(() => {
    if (before.current === shown?.value) return;
    before.current = shown?.value;
    const drawn = requestAnimationFrame(() => {
      const focused = document.activeElement;
      if (root.current?.contains(focused) || focused?.closest(KEEPS_FOCUS)) return;
      root.current?.querySelector<HTMLElement>(':scope > [role=tabpanel]:not([hidden])')?.focus();
    });
    return () => cancelAnimationFrame(drawn);
  }, [shown?.value]);
  return (
    <RadixTabs.Root ref={root} className="fill" value={shown?.value} onValueChange={select}>
      <RadixTabs.List className="tabs bar" aria-label={label}>
        {tabs.map(({ icon: Icon, ...tab }) => (
          <RadixTabs.Trigger key={tab.value} value={tab.value} className="row" data-audience={tab.audience}>
            {Icon && <Icon />}
            {tab.label}
            {tab.count !== undefined && <span className="faint">{tab.count.toLocaleString('en')}</span>}
          </RadixTabs.Trigger>
        ))}
      </RadixTabs.List>
      {tabs.map((tab) => (
        <RadixTabs.Content key={tab.value} value={tab.value} className="fill" tabIndex={-1}>
          {tab.content}
        </RadixTabs.Content>
      ))}
    </RadixTabs.Root>
  );
}

/** Frames everything that is part of a task: solid teal if the agent sees it, hatched violet if not. */
export function Audience(props: { is: 'seen' | 'hidden'; tools?: ReactNode; children: ReactNode }): ReactNode {
  const { is, tools, children } = props;
  return (
    <div className="audience fill" data-audience={is}>
      <header className="row">
        {is === 'seen' ? <Eye /> : <EyeOff />}
        <span className="grow truncate">{is === 'seen' ? 'The agent sees this' : 'Hidden from the agent'}</span>
        {tools}
      </header>
      {children}
    </div>
  );
}

export function Section(props: { title: string; hint?: string; tools?: ReactNode; children: ReactNode }): ReactNode {
  const { title, hint, tools, children } = props;
  return (
    <section className="section stack" aria-label={title}>
      <header className="row">
        <div className="grow">
          <h2>{title}</h2>
          {hint && <p className="faint">{hint}</p>}
        </div>
        {tools}
      </header>
      {children}
    </section>
  );
}
