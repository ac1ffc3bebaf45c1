// Loaded on demand, since the plotting library is large and only a report needs it.
import { barY, gridY, plot, ruleX, ruleY, text } from '@observablehq/plot';
import { type ReactNode, useEffect, useRef } from 'react';
import { describeRange, type Estimate, type Scope, SCOPES } from '../../../src-main/model/report';

type Estimates = Record<Scope, Estimate>;

function draw(estimates: Estimates, label: string): Element {
  const steps = SCOPES.map((scope, index) => ({
    ...estimates[scope],
    scope,
    before: estimates[SCOPES[index - 1] ?? scope].value,
  }));
  const bar = { x: 'scope', insetLeft: 6, insetRight: 6 };
  const lost = steps.filter(({ before, upTo }) => before > upTo);
  const open = steps.filter(({ value, upTo }) => upTo > value);
  const bounded = steps.flatMap(({ scope, interval }) =>
    interval ? { scope, low: interval[0], high: interval[1] } : [],
  );
  return plot({
    ariaLabel: label,
    width: 240,
    height: 184,
    marginTop: 30,
    marginLeft: 34,
    marginRight: 0,
    marginBottom: 22,
    style: { fontFamily: 'inherit', fontSize: '11px' },
    x: { domain: SCOPES, label: null, tickSize: 0, tickPadding: 7 },
    y: { domain: [0, 1], ticks: [0, 0.5, 1], tickFormat: '.0%', label: null, tickSize: 0 },
    marks: [
      gridY([0.5, 1], { stroke: 'var(--line)', strokeOpacity: 1 }),
      barY(lost, {
        ...bar,
        y1: 'upTo',
        y2: 'before',
        fill: 'var(--bad-wash)',
        stroke: 'var(--bad-solid)',
        strokeDasharray: '3 2',
      }),
      barY(open, { ...bar, y1: 'value', y2: 'upTo', fill: 'var(--warn-solid)' }),
      barY(steps, { ...bar, y: 'value', fill: 'var(--accent-solid)' }),
      ruleY([0], { stroke: 'var(--line-strong)' }),
      ruleX(bounded, { x: 'scope', y1: 'low', y2: 'high', stroke: 'var(--text)', strokeWidth: 1.5 }),
      text(steps, {
        x: 'scope',
        frameAnchor: 'top',
        lineAnchor: 'bottom',
        dy: -6,
        text: (step: Estimate) => describeRange(step).replace(' to ', ' to\n'),
        fill: 'var(--text)',
        fontWeight: 600,
      }),
    ],
  });
}

export default function DropPlot({ name, estimates }: { name: string; estimates: Estimates }): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const label = `${name}: ${SCOPES.map((scope) => `${scope} ${describeRange(estimates[scope])}`).join(', ')}`;
    const figure = draw(estimates, label);
    figure.setAttribute('role', 'img');
    // Plot names each group of marks, which means nothing to a listener and is not allowed without a role.
    for (const group of figure.querySelectorAll('g[aria-label]')) group.removeAttribute('aria-label');
    holder.current?.replaceChildren(figure);
  }, [name, estimates]);
  return <div ref={holder} className="drop-plot" />;
}
