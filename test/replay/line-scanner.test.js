import { expect, test } from 'vitest';
import { Texts } from '../../bench/big-log.js';
import { LineScanner } from '../../src-main/features/replay/shell/line-scanner';

test('after any change to a text, its findings are those of scanning every line', () => {
  const random = new Texts();
  const piece = () => Array.from({ length: random.below(8) }, () => 'aab\n\n'[random.below(5)]).join('');
  const scanLine = (line) => (line.startsWith('b') ? null : { line });
  const scanner = new LineScanner(scanLine);
  const texts = ['', ''];
  for (let round = 0; round < 5000; round++) {
    const which = random.below(2);
    const old = texts[which];
    const at = random.below(old.length + 1);
    const text = (texts[which] = old.slice(0, at) + piece() + old.slice(at + random.below(10)));
    expect(scanner.scan(`${which}`, text)).toEqual(text.split('\n').flatMap((line) => scanLine(line) ?? []));
  }
});

test('only the changed line of a known text is read', () => {
  const read = [];
  const scanner = new LineScanner((line) => (read.push(line), line));
  scanner.scan('run.py', 'one\ntwo\nthree\n');
  read.length = 0;
  expect(scanner.scan('run.py', 'one\ntoo\nthree\n')).toEqual(['one', 'too', 'three']);
  expect(read).toEqual(['too']);
});
