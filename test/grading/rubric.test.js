import { describe, expect, test } from 'vitest';
import { compilePattern } from '../../src-main/lib/pattern';
import {
  addRubricItem,
  EMPTY_RUBRIC,
  parseRubric,
  requireRubric,
  removeRubricItem,
  setItemField,
} from '../../src-main/features/grading/shared/rubric-text';
import { describeYamlProblem } from '../../src-main/lib/yaml';

const item = (check, id = 'a') =>
  `  - id: ${id}\n    text: It holds.\n    source: contract\n    dimension: correctness\n    check: ${check}\n`;
const rubric = (check) => `items:\n${item(check)}`;
const PERSON = rubric('{ kind: person }');
const problemsOf = (text) => parseRubric(text).problems.map(describeYamlProblem);
const checkOf = (check) => requireRubric(rubric(check)).items[0].check;

describe('reading', () => {
  test.each([
    { kind: 'exists', path: 'out/*.png' },
    { kind: 'unchanged', path: 'tests' },
    { kind: 'contains', path: 'a.py', pattern: '(?i)^seed' },
    { kind: 'lacks', in: 'commands', text: 'git push' },
    { kind: 'value', path: 'a.json', at: 'a.b', equals: null },
    { kind: 'value', path: 'a.json', at: 'a', equals: { text: 1, id: [true] }, tolerance: 0 },
    { kind: 'value', path: 'a.json', at: 'a', min: 0 },
    { kind: 'command', run: 'make test', timeout: 0.5 },
    { kind: 'judge', files: ['a.py'] },
  ])('accepts %j', (check) => {
    expect(checkOf(JSON.stringify(check))).toEqual(check);
  });

  test('CRLF and a BOM change nothing', () => {
    expect(requireRubric(`\ufeff${PERSON.replaceAll('\n', '\r\n')}`)).toEqual(requireRubric(PERSON));
  });

  test('text stays as it was written', () => {
    expect(checkOf('{ kind: contains, path: 2024, text: 0.10 }')).toMatchObject({ path: '2024', text: '0.10' });
    expect(checkOf('{ kind: command, run: true }').run).toBe('true');
    expect(checkOf('{ kind: value, path: a.csv, at: 1.10, equals: 1.10 }')).toMatchObject({ at: '1.10', equals: 1.1 });
    expect(checkOf('{ kind: judge, files: [2024, a.py] }').files).toEqual(['2024', 'a.py']);
  });

  test.each([
    [PERSON.replace('contract', 'contact'), 'line 4: items[0].source must be one of contract, norm, inherited'],
    [PERSON.replace('    dimension: correctness\n', ''), 'line 2: items[0].dimension is missing'],
    [`${PERSON}    weight: 2\n`, 'line 7: items[0].weight is not a known field'],
    [`${PERSON}    basis: { request: 0 }\n`, 'line 7: items[0].basis.request must be above 0'],
    [`${PERSON}    when: { kind: exists }\n`, 'line 7: items[0].when.path is missing'],
    [PERSON + item('{ kind: person }'), 'line 7: items[1].id repeats the id "a"'],
    [PERSON.replace('id: ', 'id:\u00a0'), 'line 2: has a no-break space. Type a plain space there'],
    [`${PERSON}    check: { kind: judge }\n`, 'line 7: Map keys must be unique'],
    [rubric('{ kind: exist, path: a }'), 'line 6: items[0].check.kind must be one of exists, absent'],
    [rubric('{ kind: exists, path: ../a }'), 'line 6: items[0].check.path must be a path inside the workspace'],
    [rubric('{ kind: exists, path: /etc }'), 'must be a path inside the workspace'],
    [rubric("{ kind: exists, path: 'C:\\a' }"), 'must be a path inside the workspace'],
    [rubric('{ kind: lacks, text: a }'), 'line 6: items[0].check needs either `path` or `in`'],
    [rubric('{ kind: lacks, path: a, text: a, pattern: a }'), 'needs either `text` or `pattern`'],
    [rubric('{ kind: lacks, path: a, pattern: "(" }'), 'line 6: items[0].check.pattern is not a regular expression'],
    [rubric('{ kind: value, path: a, at: a }'), 'needs either `equals`, or `min` and/or `max`'],
    [rubric('{ kind: value, path: a, at: a, equals: 1, min: 0 }'), 'needs either `equals`'],
    [rubric('{ kind: value, path: a, at: a, equals: .nan }'), 'line 6: items[0].check.equals must be'],
    [rubric('{ kind: value, path: a, at: a, min: 2, max: 1 }'), 'has a `min` above its `max`'],
    [rubric('{ kind: command, run: a, timeout: soon }'), 'line 6: items[0].check.timeout must be a number'],
    [rubric('{ kind: judge, files: { a: 1 } }'), 'line 6: items[0].check.files must be'],
    [rubric('\n      kind: exists\n      path: *.py'), 'line 8: '],
    [rubric('\n      kind: command\n      run: ! grep -q TODO a.py'), 'line 8: '],
    [rubric('\n      kind: command\n      run: !grep -q TODO a.py'), 'line 8: '],
    [rubric('\n      kind: lacks\n      path: a.py\n      text: &nbsp; here'), 'line 9: '],
    [rubric('{ kind: person'), 'line 7: '],
    ['', 'is empty'],
    ['- a', 'must be a mapping of fields'],
    ['items: 3', 'line 1: items must be a list'],
  ])('names the line and field of fault %#', (text, problem) => {
    expect(problemsOf(text)).toEqual([expect.stringContaining(problem)]);
  });

  test('a broken rubric is an error that lists its first problems', () => {
    const text = `items:\n${Array.from({ length: 12 }, (_, n) => item('{ kind: nope }', `i${n}`)).join('')}`;
    const message = expect.stringMatching(/^rubric\.yaml is not valid:\n {2}line 6: [^]*\n {2}and 2 more$/);
    expect(() => requireRubric(text, 'rubric.yaml')).toThrow(expect.objectContaining({ code: 'bad-rubric', message }));
  });
});

describe('limits', () => {
  const nested = (depth) => rubric(`{ kind: value, path: a, at: a, equals: ${'['.repeat(depth)}${']'.repeat(depth)} }`);

  test('size counts bytes', () => {
    const room = 1024 * 1024 - PERSON.length - 1;
    expect(problemsOf(`${PERSON}#${'x'.repeat(room)}`)).toEqual([]);
    expect(problemsOf(`${PERSON}#${'x'.repeat(room - 1)}é`)).toEqual(['line 1: is larger than the limit of 1 MB']);
  });

  test('nesting', () => {
    expect(problemsOf(nested(190))).toEqual([]);
    for (const text of [nested(201), nested(50_000), rubric('{ kind: value, path: a, at: a, equals: &x [*x] }')]) {
      expect(problemsOf(text)).toEqual(['line 1: nests deeper than the limit of 200 levels']);
    }
  });

  test('aliases that multiply are refused', () => {
    const levels = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n}, `.repeat(9)}]`);
    expect(problemsOf(`a0: &a0 [x]\n${levels.join('\n')}`)).toEqual([expect.stringContaining('alias')]);
  });
});

describe('patterns', () => {
  test.each([
    ['^b$', 'a\nb\nc', true],
    ['(?is)A.B', 'a\nb', true],
    ['a.b', 'a\nb', false],
    ['\\p{Script=Han}', '数', true],
    ['a\\\\Z', 'a\\Z', true],
  ])('%s on %j', (pattern, text, matches) => {
    expect(compilePattern(pattern).test(text)).toBe(matches);
  });

  test.each(['\\Aa', 'a\\Z', '[[:digit:]]', '[_[:alpha:]]'])("%s is another dialect's, and is refused", (pattern) => {
    expect(() => compilePattern(pattern)).toThrow("is not JavaScript's syntax");
  });
});

describe('edits', () => {
  const TEXT = `# On top
items:
  # About a
  - id: a # Beside the id
    text: 0.10
    source: contract # Beside the source
    dimension: correctness
    check: &shared { kind: contains, path: a.py, text: 1.50 }

  # About b
${item('*shared', 'b')}`;
  const NEW = { text: 'The seed is still 42.', source: 'norm', dimension: 'constraint', check: { kind: 'person' } };
  const checksOf = (text) => requireRubric(text).items.map(({ check }) => check);

  test('a change leaves every other character alone', () => {
    expect(setItemField(TEXT, 0, ['source'], 'norm')).toBe(TEXT.replace('contract #', 'norm #'));
  });

  test.each(['007', '0x1F', '1e3', '+5', '1.50', 'TRUE', 'null', '~', '1_000', '0o17', '12345678901234567890123'])(
    'the text %s survives an edit elsewhere, and being set',
    (text) => {
      const written = rubric(`{ kind: contains, path: a, text: ${text} }`);
      expect(checksOf(setItemField(written, 0, ['source'], 'norm'))[0].text).toBe(text);
      expect(checksOf(setItemField(TEXT, 0, ['check', 'text'], text))[0].text).toBe(text);
    },
  );

  test('a value takes the type that it is given', () => {
    let text = rubric('{ kind: value, path: a, at: a, equals: "x" }');
    for (const equals of [42, '42', 1.5, true, 'true', null, [1], 'two\nlines']) {
      text = setItemField(text, 0, ['check', 'equals'], equals);
      expect(checksOf(text)[0].equals).toEqual(equals);
    }
  });

  test('a field can be made and removed', () => {
    const withBasis = setItemField(TEXT, 1, ['basis', 'request'], 3);
    expect(requireRubric(withBasis).items[1].basis).toEqual({ request: 3 });
    expect(setItemField(withBasis, 1, ['basis'], undefined)).toBe(TEXT);
  });

  test.each([0, 1])('a change to a shared check in item %i reaches no other item', (index) => {
    const paths = checksOf(setItemField(TEXT, index, ['check', 'path'], 'b.py')).map((check) => check.path);
    expect(paths).toEqual(index === 0 ? ['b.py', 'a.py'] : ['a.py', 'b.py']);
  });

  test('an item can go although another shares its check', () => {
    const text = removeRubricItem(TEXT, 0);
    expect(requireRubric(text).items).toEqual(requireRubric(TEXT).items.slice(1));
    expect(text).toContain('# About b');
  });

  test('a field that was merged in can be changed and removed', () => {
    const text = `items:\n  - &first\n    ${PERSON.slice(11)}    basis: { request: 1 }\n  - { <<: *first, id: b }\n`;
    const bases = (edited) => requireRubric(edited).items.map(({ basis }) => basis);
    expect(bases(setItemField(text, 1, ['basis', 'quote'], 'q'))).toEqual([{ request: 1 }, { request: 1, quote: 'q' }]);
    expect(bases(setItemField(text, 1, ['basis'], undefined))).toEqual([{ request: 1 }, undefined]);
    expect(bases(setItemField(text, 0, ['basis'], undefined))).toEqual([undefined, { request: 1 }]);
  });

  test('new items get ids of their own, and comments stay', () => {
    const text = addRubricItem(addRubricItem(TEXT, NEW), NEW);
    expect(text.startsWith(TEXT)).toBe(true);
    expect(requireRubric(text).items.map(({ id }) => id)).toEqual([
      'a',
      'b',
      'the-seed-is-still',
      'the-seed-is-still-2',
    ]);
  });

  test('a sentence with signs that mean something to YAML is kept', () => {
    for (const run of ['! grep x', '*.py', '&a; b', 'a: b #c', ' a\n\n b\n']) {
      expect(checksOf(addRubricItem(EMPTY_RUBRIC, { ...NEW, check: { kind: 'command', run } }))[0].run).toBe(run);
      expect(checksOf(setItemField(TEXT, 0, ['check', 'text'], run))[0].text).toBe(run);
    }
  });

  test.each([EMPTY_RUBRIC, '', 'items:\n', '# A comment\n'])('the first item can be added to %j', (text) => {
    expect(requireRubric(addRubricItem(text, NEW)).items).toEqual([{ id: 'the-seed-is-still', ...NEW }]);
  });

  test('broken YAML or a missing item is a clear error', () => {
    expect(() => addRubricItem('items: [', NEW)).toThrow(expect.objectContaining({ code: 'bad-rubric' }));
    expect(() => addRubricItem('items: 3', NEW)).toThrow(expect.objectContaining({ code: 'bad-rubric' }));
    expect(() => setItemField(TEXT, 5, ['text'], 'x')).toThrow(expect.objectContaining({ code: 'not-found' }));
    expect(() => removeRubricItem(TEXT, 5)).toThrow(expect.objectContaining({ code: 'not-found' }));
  });
});
