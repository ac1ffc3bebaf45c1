// Loaded on demand, since the plotting library is large.
import { dot, gridY, plot, ruleY, text } from '@observablehq/plot';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { figure, inWords } from './labels';
import { useHere } from './project';
import type { Progress } from './queries';

const HEIGHT = 230;
const MAX_TICKS = 12;

type Row = Progress['rows'][number];

const LOOKS = {
  adopted: { symbol: 'star', r: 7, fill: 'var(--good-solid)', stroke: 'var(--good)' },
  'partially-adopted': { symbol: 'star', r: 7, fill: 'var(--surface)', stroke: 'var(--good)' },
  accepted: { symbol: 'circle', r: 5.5, fill: 'var(--accent-solid)', stroke: 'var(--accent-solid)' },
  unreviewed: { symbol: 'circle', r: 5.5, fill: 'var(--surface)', stroke: 'var(--warn)' },
  refused: { symbol: 'cross', r: 5.5, rotate: 45, fill: 'var(--bad-solid)', stroke: 'none' },
} as const;

function lookOf({ state, outcome }: Row): keyof typeof LOOKS {
  if (outcome === 'adopted' || outcome === 'partially-adopted') return outcome;
  return state === 'accepted' ? state : state === 'submitted' ? 'unreviewed' : 'refused';
}

function draw(
  { rows, baseline, best, latest, definition }: Progress,
  width: number,
  linkTo: (id: string) => string,
): Element {
  const { unit, direction } = definition;
  const results = rows.filter(({ value }) => value !== null).reverse();
  const trials = results.flatMap(({ id, trials: own }) => own.map(({ candidate }) => ({ id, candidate })));
  const describe = ({ title, value, state, outcome, changeSet }: Row): string =>
    `${title}: ${figure(value ?? 0, unit)}, ${state === 'submitted' ? 'unreviewed' : inWords(state)}${changeSet ? `, ${inWords(outcome ?? 'not-reported')}` : ''}`;
  const noted = results.flatMap(({ id, value }) => {
    const words = [id === best?.result && 'best', id === latest?.result && 'latest'].filter(Boolean).join(', ');
    return words ? { id, value, words } : [];
  });
  const href = ({ id }: { id: string }): string => linkTo(id);
  const every = Math.ceil(results.length / MAX_TICKS);
  const base = baseline === null ? [] : [baseline];
  const halo = { stroke: 'var(--surface)', strokeWidth: 4, pointerEvents: 'none' };
  return plot({
    width,
    height: HEIGHT,
    marginTop: 28,
    marginLeft: 52,
    marginRight: 12,
    style: { fontFamily: 'inherit', fontSize: '11px' },
    x: {
      type: 'point',
      domain: results.map(({ id }) => id),
      ticks: results.filter((_, at) => at % every === 0).map(({ id }) => id),
      label: null,
      tickSize: 0,
      padding: 0.7,
    },
    y: {
      nice: true,
      inset: 10,
      ticks: 5,
      label: `${unit ? `${unit}, ` : ''}${direction} is better`,
      labelArrow: false,
      tickSize: 0,
    },
    symbol: { type: 'identity' },
    marks: [
      gridY({ ticks: 5, stroke: 'var(--line)', strokeOpacity: 1 }),
      ruleY(base, { stroke: 'var(--text-soft)', strokeDasharray: '5 4' }),
      text(base, {
        y: (value: number) => value,
        text: () => 'Canonical baseline',
        frameAnchor: 'right',
        dy: -8,
        fill: 'var(--text-soft)',
        ...halo,
      }),
      ruleY(best ? [best.value] : [], { stroke: 'var(--accent-solid)', strokeOpacity: 0.45 }),
      dot(trials, { x: 'id', y: 'candidate', r: 2.5, fill: 'var(--text-faint)', fillOpacity: 0.7, href }),
      ...Object.entries(LOOKS).map(([look, style]) =>
        dot(
          results.filter((row) => lookOf(row) === look),
          { ...style, x: 'id', y: 'value', strokeWidth: 1.5, href, title: describe },
        ),
      ),
      text(noted, {
        x: 'id',
        y: 'value',
        text: 'words',
        dx: 12,
        dy: -8,
        textAnchor: 'start',
        fill: 'var(--accent)',
        fontWeight: 600,
        ...halo,
      }),
    ],
  });
}

export default function ProgressPlot({ progress }: { progress: Progress }): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  const link = useHere()({ open: undefined });
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (holder.current) observer.observe(holder.current);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    if (width === 0) return;
    const chart = draw(progress, width, (id) => `${link}${link.includes('?') ? '&' : '?'}open=${id}`);
    for (const group of chart.querySelectorAll('g[aria-label]')) group.removeAttribute('aria-label');
    for (const mark of chart.querySelectorAll('a')) {
      // A trial leads where its result does, so the keyboard stops only at the result.
      const title = mark.querySelector('title')?.textContent;
      for (const [name, value] of Object.entries(
        title ? { 'aria-label': title } : { 'aria-hidden': 'true', tabindex: '-1' },
      ))
        mark.setAttribute(name, value);
    }
    holder.current?.replaceChildren(chart);
  }, [progress, width, link]);
  return <div ref={holder} className="ledger-plot" />;
}
