// Finds the step at which each result was logged. Of the ways to parse a time, the one that fits the run is used.
import { badInput } from '../../../lib/errors';
import { normalizeName } from '../../../lib/tables/cells';
import { cellNumbers, rowError, type Sheet, type SheetRow } from '../../../lib/tables/sheet';
import { DAY_MS } from '../../../lib/time';
import { oneLine } from '../../../lib/words';
import type { AuditStep } from '../shared/audit';
import { findFirstIndex } from '../step-search';

const SECOND = 1000;
const MINUTE = 60_000;
const HOUR = 3_600_000;
/** A launch may end after the log does. */
const AFTER_THE_END = 10 * MINUTE;
const SPREADSHEET_EPOCH = Date.UTC(1899, 11, 30);
const UNITS: Record<string, number> = { minutes: MINUTE, hours: HOUR };

const CLOCK = String.raw`(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*([ap]m)?`;
const DATED = new RegExp(
  String.raw`^(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})[t\s,]+${CLOCK}\s*(z|utc|[+-]\d\d(?::?\d\d)?)?$`,
  'i',
);

export interface RunTimes {
  steps: Pick<AuditStep, 'time'>[];
  start: number;
  end: number;
}

/** The step of each row: none if it is outside the run, and rough if its time has too few digits to pick one step. */
type RowSteps = ({ step: number; time: number; isRough: boolean } | undefined)[];

type ParsedTime = [way: string, time: number];

function clockTime([hours, minutes, seconds = '0', half]: (string | undefined)[]): number {
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  return hour * HOUR + Number(minutes) * MINUTE + Number(seconds.replace(',', '.')) * SECOND;
}

const offsetAt = (time: number): number => new Date(time).getTimezoneOffset() * MINUTE;

/** A wall-clock time with no zone, read as UTC and as this machine's local time. */
const inBothZones = (way: string, wall: number): ParsedTime[] => [
  [`${way} in UTC`, wall],
  [`${way} in local time`, wall + offsetAt(wall + offsetAt(wall))],
];

/** Each way of reading a cell, with the time that it gives. */
function parseTimes(sheet: Sheet, row: SheetRow, column: number, start: number): ParsedTime[] {
  const text = (row.cells[column] ?? '').normalize('NFKC');
  const [number] = cellNumbers(sheet, row, column);
  if (number !== undefined) {
    return [
      ['time since the start', start + number * (UNITS[normalizeName(sheet.columns[column] ?? '')] ?? SECOND)],
      ['seconds since 1970', number * SECOND],
      ['milliseconds since 1970', number],
      ...inBothZones("a spreadsheet's day number", Math.round(SPREADSHEET_EPOCH + number * DAY_MS)),
    ];
  }
  const clock = new RegExp(`^${CLOCK}$`, 'i').exec(text);
  if (clock) {
    const time = clockTime(clock.slice(1));
    const afterStart = (wall: number): number => wall + DAY_MS * Math.ceil((start - MINUTE - wall) / DAY_MS);
    const ofDay = inBothZones('time of day', start - (start % DAY_MS) + time);
    return [['time since the start', start + time], ...ofDay.map(([way, wall]): ParsedTime => [way, afterStart(wall)])];
  }
  const [, a = '', b = '', c = '', ...rest] = DATED.exec(text) ?? [];
  if (a === '') {
    if (/\b\d{4}\b/.test(text) && /\d:\d\d/.test(text) && !Number.isNaN(Date.parse(text))) {
      const isZoned = /(z|utc|gmt|[+-]\d{4})\b/i.test(text);
      return isZoned ? [['a date', Date.parse(text)]] : inBothZones('a date', Date.parse(`${text} UTC`));
    }
    const remedy = 'Write it as 2026-01-05T14:03:00Z, or as seconds since the start';
    throw rowError(sheet, row, `“${oneLine(text, 40)}” is not a time. ${remedy}.`);
  }
  const year = Number(c) + (c.length <= 2 ? 2000 : 0);
  const orders = a.length === 4 ? { 'a date': [a, b, c] } : { 'day first': [year, b, a], 'month first': [year, a, b] };
  const zone = rest[4];
  const time = clockTime(rest);
  const [, sign = '+', hours = 0, minutes = 0] = /([+-])(\d\d):?(\d\d)?/.exec(zone ?? '') ?? [];
  const ahead = Number(`${sign}1`) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
  return Object.entries(orders).flatMap(([way, [y, month, day]]): ParsedTime[] => {
    const wall = Date.UTC(Number(y), Number(month) - 1, Number(day)) + time;
    return zone ? [[way, wall - ahead]] : inBothZones(way, wall);
  });
}

/** Whether the cell is a date with a time, or a Unix timestamp. Any other time may also be a duration. */
export const isTimestamp = (sheet: Sheet, row: SheetRow, column: number): boolean =>
  DATED.test(row.cells[column] ?? '') || cellNumbers(sheet, row, column).some((number) => number > 1e9);

export function findStepsByTime(
  sheet: Sheet,
  rows: SheetRow[],
  column: number,
  { steps, start, end }: RunTimes,
): RowSteps {
  const ways = new Map<string, RowSteps>();
  const stepAt = (time: number): number =>
    Math.max(0, findFirstIndex(steps, (step) => Math.floor(step.time) > time) - 1);
  rows.forEach((row, place) => {
    const lacksSeconds = /^[^:]*\d:\d\d(?!:)/.test(row.cells[column] ?? '');
    for (const [way, time] of parseTimes(sheet, row, column, start)) {
      // A time in whole seconds may have been rounded down to before the step that it follows.
      const latest = time % SECOND === 0 ? time + SECOND - 1 : time;
      const found = ways.get(way) ?? rows.map(() => undefined);
      const isInside = latest >= start && time <= end + AFTER_THE_END;
      const isRough = lacksSeconds ? stepAt(time + MINUTE - 1) > stepAt(time) : stepAt(latest) > stepAt(time) + 1;
      if (isInside) found[place] = { time, step: stepAt(latest), isRough };
      ways.set(way, found);
    }
  });
  const placed = ([, found]: [string, RowSteps]): number => found.filter(Boolean).length;
  const [best, ...others] = [...ways].sort((a, b) => placed(b) - placed(a));
  if (!best) return [];
  if (placed(best) === 0) {
    const span = `${new Date(start).toISOString()} to ${new Date(end).toISOString()}`;
    throw badInput(`No time in ${sheet.file} lies within the run, which lasted from ${span}.`);
  }
  const rival = others.find(
    (other) =>
      placed(other) === placed(best) && other[1].some((placement, place) => placement?.step !== best[1][place]?.step),
  );
  if (!rival) return best[1];
  const fix = 'Write them with a date and a zone, as in 2026-01-05T14:03:00Z';
  const problem = `The times in ${sheet.file} fit the run both as ${best[0]} and as ${rival[0]}`;
  throw badInput(`${problem}. ${fix}.`);
}
