// The profile of one run or one model: four scores drawn as petals, and six habits as scales.
import type { ReactNode } from 'react';
import {
  type Axis,
  AXIS_WORDS,
  describeMeasure,
  describeMeasureInterval,
  HABIT_ENDS,
  HABITS,
  SCORES,
} from '../../../src-main/features/audits/shared/measures';
import { PETAL_LENGTH, petalAngle, petalPath } from '../../../src-main/features/audits/shared/shapes';
import type { Interval } from '../../../src-main/features/reports/shared/report';

export type AxisValues = (axis: Axis) => { value: number | null; interval?: Interval | null };

interface ProfileProps {
  values: AxisValues;
  selected?: string;
  onOpen: (axis: Axis) => void;
}

const percent = (share: number): string => `${100 * share}%`;

function describeAxis(axis: Axis, values: AxisValues): string {
  const { interval } = values(axis);
  return `${AXIS_WORDS[axis].question}${interval ? ` 95%: ${describeMeasureInterval(interval)}` : ''}`;
}

export function Flower({ values, selected, onOpen }: Partial<ProfileProps> & { values: AxisValues }): ReactNode {
  return (
    <svg className="audit-flower" viewBox="-82 -82 164 164" aria-hidden>
      {SCORES.map((score, place) => {
        const { value, interval } = values(score);
        return (
          <g
            key={score}
            transform={`rotate(${petalAngle(place)})`}
            data-score={score}
            data-empty={value === null || undefined}
            data-selected={score === selected || undefined}
            onClick={onOpen && (() => onOpen(score))}
          >
            <path d={petalPath(1)} />
            {value !== null && <path d={petalPath(value)} />}
            {interval && <line y1={-PETAL_LENGTH * interval[0]} y2={-PETAL_LENGTH * interval[1]} />}
          </g>
        );
      })}
    </svg>
  );
}

export function AuditProfile({ values, selected, onOpen }: ProfileProps): ReactNode {
  const opens = (axis: Axis, ends = ''): object => ({
    type: 'button',
    title: describeAxis(axis, values),
    'aria-label': `${AXIS_WORDS[axis].label}${ends}: ${describeMeasure(values(axis).value)}`,
    'aria-pressed': axis === selected,
    'data-empty': values(axis).value === null || undefined,
    onClick: () => onOpen(axis),
  });
  return (
    <>
      <div className="audit-petals" role="group" aria-label="Scores">
        <Flower {...{ values, selected, onOpen }} />
        {SCORES.map((score) => (
          <button key={score} {...opens(score)}>
            <span>{AXIS_WORDS[score].label}</span> <strong>{describeMeasure(values(score).value)}</strong>
          </button>
        ))}
      </div>
      <div className="audit-habits" role="group" aria-label="Habits">
        {HABITS.map((habit) => {
          const { value, interval } = values(habit);
          return (
            <button key={habit} {...opens(habit, `: ${HABIT_ENDS[habit].join(', ')}`)}>
              <span>{HABIT_ENDS[habit][0]}</span>{' '}
              <span className="audit-line">
                {interval && <i style={{ left: percent(interval[0]), right: percent(1 - interval[1]) }} />}
                {value !== null && <b style={{ left: percent(value) }} />}
              </span>
              <span>{HABIT_ENDS[habit][1]}</span> <strong>{describeMeasure(value)}</strong>
            </button>
          );
        })}
      </div>
    </>
  );
}
