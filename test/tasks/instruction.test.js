import { expect, test } from 'vitest';
import { parseInstruction, renderInstruction } from '../../src-main/features/tasks/shared/instruction';

const PLAIN = { background: [], inReplyTo: '', request: 'Fix it.', requirements: '', environment: '' };
const FULL = {
  background: [
    { text: 'The seed stays 42.', requests: [1] },
    { text: 'Use these:\n- numpy\n\n- scipy', requests: [2, 5] },
    { text: 'No citation.', requests: [] },
  ],
  inReplyTo: 'I could:\n\n> quote\n## Request\n  indent',
  request: '    indented code\n\n- a list',
  requirements: 'Keep the tests.',
  environment: 'Python 3.',
};

test('renders the sections that hold something', () => {
  expect(renderInstruction({ ...PLAIN, background: FULL.background.slice(0, 1), inReplyTo: 'a\n\nb' })).toBe(
    '## Background\n\n- The seed stays 42. (request 1)\n\n## In reply to\n\n> a\n>\n> b\n\n## Request\n\nFix it.\n',
  );
});

test.each([
  PLAIN,
  FULL,
  { ...FULL, request: 'Write this:\n\n## Background\n\nold\n\n## Request\n\nnew' },
  { ...FULL, request: 'Write this:\n\n## Requirements\n\nnumpy\n\n## Environment\n\nLinux' },
  { ...PLAIN, request: 'Write this:\n```\n## Requirements\nnumpy\n```' },
  { ...PLAIN, request: 'Write this:\n\n## Requirements\n\nnumpy' },
  { ...FULL, request: 'An open fence:\n```\ncode' },
  { ...FULL, requirements: 'a\n\n## Environment\n\nb' },
])('reads back what it wrote (%#)', (instruction) => {
  const text = renderInstruction(instruction);
  expect(text).toContain(instruction.request);
  expect(parseInstruction(text)).toEqual(instruction);
  expect(parseInstruction(`\ufeff${text.replaceAll('\n', '\r\n')}`)).toEqual(instruction);
});

test('no text of a hand-written file is lost', () => {
  expect(parseInstruction('Just do it.\n')).toEqual({ ...PLAIN, request: 'Just do it.' });
  expect(
    parseInstruction('# Title\n\n## Background\n* One (requests 1,2)\n\n## Request\nDo it.\n## Notes\nMore'),
  ).toEqual({
    ...PLAIN,
    background: [{ text: 'One', requests: [1, 2] }],
    request: '# Title\n\nDo it.\n## Notes\nMore',
  });
});
