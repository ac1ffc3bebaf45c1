import { expect, it } from 'vitest';
import { localTime } from '../../src-main/cli/terminal';
import { describeAge, describeMoment } from '../../src-renderer/lib/time';

it('gives no date to a step of a log that holds no times', () => {
  expect([describeMoment(292), describeAge(292), localTime(292)]).toEqual(['time unknown', 'time unknown', '']);
  expect(describeMoment(Date.UTC(2026, 2, 8, 12))).toContain('Mar 2026');
});
