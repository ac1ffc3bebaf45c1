// A hidden test may need only what the agent is given. These run no code.
import { describe, expect, it } from 'vitest';
import { listUndoings } from '../../src-main/features/mining/checks/near-misses';
import { makeTestsFair } from '../../src-main/features/mining/fairness/make-fair';
import { pruneTestFile } from '../../src-main/features/mining/fairness/prune';
import { parseChange } from '../../src-main/features/mining/source/changed-file';
import { listTestCases } from '../../src-main/features/mining/source/test-cases';
import { parseInstruction } from '../../src-main/features/tasks/shared/instruction';
import { toFileEntry, toFolder } from '../../src-main/platform/folders/folder';

const ADD = 'Add a way to get the total of a cart. It refuses a cart with no items.';
const MESSAGE = 'nothing to pay for here';

/** The same work in each language: a public function, a private helper, and a message of the agent's own. */
const LANGUAGES = {
  Go: {
    paths: ['cart/cart.go', 'cart/cart_test.go'],
    before: 'package cart\n\nfunc Count(prices []int) int {\n\treturn len(prices)\n}\n',
    added: `
// Total is what the cart costs.
func Total(prices []int) (int, error) {
	if len(prices) == 0 {
		return 0, errors.New("${MESSAGE}")
	}
	return sumPrices(prices), nil
}

func sumPrices(prices []int) int {
	return prices[0] + prices[1]
}
`,
    signature: 'func Total(prices []int) (int, error)',
    helper: 'sumPrices',
    head: 'package cart\n\nimport (\n\t"testing"\n)\n',
    test: (name, ...lines) => `\nfunc Test${name}(t *testing.T) {\n${lines.map((line) => `\t${line}\n`).join('')}}\n`,
    checks: {
      old: 'if Count(nil) != 0 {\n\t\tt.Fatal("the count is off")\n\t}',
      behaviour: 'if got, _ := Total([]int{1, 2}); got != 3 {\n\t\tt.Fatal("the total is off")\n\t}',
      helper: 'if sumPrices([]int{1, 2}) != 3 {\n\t\tt.Fatal("the sum is off")\n\t}',
      refusal: '_, err := Total(nil)\n\tif err == nil {\n\t\tt.Fatal("it took an empty cart")\n\t}',
      wording: `if err.Error() != "${MESSAGE}" {\n\t\tt.Fatal("it says something else")\n\t}`,
      onlyWording: `_, err := Total(nil)\n\tif err.Error() != "${MESSAGE}" {\n\t\tt.Fatal("it says something else")\n\t}`,
    },
  },
  TypeScript: {
    paths: ['src/cart.ts', 'src/cart.test.ts'],
    before: 'export function count(prices: number[]): number {\n  return prices.length;\n}\n',
    added: `
/** What the cart costs. */
export function total(prices: number[]): number {
  if (prices.length === 0) throw new Error('${MESSAGE}');
  return _sumPrices(prices);
}

export function _sumPrices(prices: number[]): number {
  return prices[0] + prices[1];
}
`,
    signature: 'export function total(prices: number[]): number',
    helper: '_sumPrices',
    head: `import { expect, it } from 'vitest';\nimport { _sumPrices, count, total } from './cart';\n`,
    test: (name, ...lines) => `\nit('${name}', () => {\n${lines.map((line) => `  ${line}\n`).join('')}});\n`,
    checks: {
      old: 'expect(count([])).toBe(0);',
      behaviour: 'expect(total([1, 2])).toBe(3);',
      helper: 'expect(_sumPrices([1, 2])).toBe(3);',
      refusal: 'expect(() => total([])).toThrow();',
      wording: `expect(() => total([])).toThrow('${MESSAGE}');`,
    },
  },
  Python: {
    paths: ['cart.py', 'tests/test_cart.py'],
    before: 'def count(prices):\n    return len(prices)\n',
    added: `

def total(prices):
    """What the cart costs."""
    if not prices:
        raise ValueError("${MESSAGE}")
    return _sum_prices(prices)


def _sum_prices(prices):
    return prices[0] + prices[1]
`,
    signature: 'def total(prices):',
    helper: '_sum_prices',
    head: 'import pytest\nfrom cart import _sum_prices, count, total\n',
    test: (name, ...lines) => `\n\ndef test_${name}():\n${lines.map((line) => `    ${line}\n`).join('')}`,
    checks: {
      old: 'assert count([]) == 0',
      behaviour: 'assert total([1, 2]) == 3',
      helper: 'assert _sum_prices([1, 2]) == 3',
      refusal: 'assert pytest.raises(ValueError, total, [])',
      wording: `assert str(pytest.raises(ValueError, total, []).value) == "${MESSAGE}"`,
    },
  },
};

/** Each file is its path, its text before the work and its text after it. */
function makeFair(request, code, test) {
  const workspace = toFolder([code, test].flatMap(([path, before]) => (before ? [[path, toFileEntry(before)]] : [])));
  const task = { text: parseInstruction(`## Request\n\n${request}\n`), provenance: {}, parts: { workspace } };
  const fair = makeTestsFair(task, { tests: [parseChange(...test)], others: [parseChange(...code)] });
  return { ...fair, text: fair.files[0]?.lines.join('\n') };
}

describe.each(Object.keys(LANGUAGES))('%s', (language) => {
  const { paths, before, added, signature, helper, head, test, checks } = LANGUAGES[language];
  const old = test('Counts', checks.old);
  const sums = test('Sums', checks.behaviour);
  const review = (request, ...tests) =>
    makeFair(request, [paths[0], before, before + added], [paths[1], old, head + old + tests.join('')]);
  const named = (name) => expect.stringContaining(name);

  it('keeps a test of behaviour, and states the new signature without the solution', () => {
    const fair = review(ADD, sums);
    expect(fair.dropped).toEqual([]);
    expect(fair.text).toContain(sums);
    for (const stated of [paths[0], signature, 'the cart costs']) expect(fair.interface).toContain(stated);
    for (const kept of [helper, MESSAGE, 'return']) expect(fair.interface).not.toContain(kept);
  });

  it('states nothing for a test that needs only what the workspace has', () => {
    expect(review(ADD, test('CountsAgain', checks.old.replace('0', '1 - 1')))).toMatchObject({ interface: '' });
  });

  it('drops a test of a private helper, with its import', () => {
    const fair = review(ADD, test('Helper', checks.helper), sums);
    expect(fair.dropped).toEqual([{ test: named('Helper'), reason: named(helper) }]);
    expect(fair.text).not.toContain(helper);
    for (const kept of [old, sums]) expect(fair.text).toContain(kept);
  });

  it('keeps that test if the request names the helper', () => {
    expect(review(`${ADD} Put the adding in ${helper}.`, test('Helper', checks.helper)).dropped).toEqual([]);
  });

  it('takes only the check of the agent’s own wording out of a test', () => {
    const fair = review(ADD, test('Refuses', checks.refusal, checks.wording));
    expect(fair.dropped).toEqual([{ test: named('Refuses'), reason: named(MESSAGE), inPart: true }]);
    expect(fair.text).toContain(test('Refuses', checks.refusal));
  });

  it('drops a test that would check nothing without that wording', () => {
    const fair = review(ADD, sums, test('Refuses', checks.onlyWording ?? checks.wording));
    expect(fair.dropped).toEqual([{ test: named('Refuses'), reason: named(MESSAGE) }]);
    expect(fair.text).not.toContain('Refuses');
  });

  it('keeps wording that the user asked for', () => {
    const fair = review(`${ADD} It then says "${MESSAGE}".`, test('Refuses', checks.refusal, checks.wording));
    expect(fair.dropped).toEqual([]);
    expect(fair.text).toContain(MESSAGE);
  });

  it('gives no hint that would be the diagnosis of a reported fault', () => {
    const fair = review('Checking out crashes. Find out why.', sums);
    expect(fair).toMatchObject({ interface: '', dropped: [{ test: named('Sums'), reason: named('diagnosis') }] });
  });
});

it.each([
  `expect(greet()).toMatch(/Good day, stranger/);`,
  `assert.match(greet(), /Good day, stranger/);`,
  `assert.ok(greet().includes('Good day, stranger'));`,
])('finds the agent’s own wording in %s', (check) => {
  const code = `export const greet = () => 'Good day, stranger';\n`;
  const tests = `import { greet } from './greet.js';\n\ntest('greets', () => {\n  ${check}\n});\n`;
  const fair = makeFair('Add a greeting.', ['greet.js', '', code], ['greet.test.js', '', tests]);
  expect(fair.dropped).toEqual([{ test: 'greets', reason: expect.stringContaining('Good day') }]);
});

it('states a key that only the recorded code has, and drops a test of a number that it chose', () => {
  const code = 'def settings():\n    return {"retry_limit": 3, "wait": 2750}\n';
  const tests = `from app import settings


def test_retries():
    assert settings()["retry_limit"] == 3


def test_waits():
    assert 2750 in settings().values()
`;
  const fair = makeFair(
    'Add settings: retry 3 times, and wait a bit.',
    ['app.py', '', code],
    ['test_app.py', '', tests],
  );
  expect(fair.interface).toContain('`retry_limit`');
  expect(fair.dropped).toEqual([{ test: 'test_waits', reason: expect.stringContaining('2750') }]);
});

it.each([
  ['Go', /error\) \{\n\tpanic\("not implemented"\)\n\tif/],
  ['TypeScript', /number \{\n {2}return;\n {2}if/],
  ['Python', /def total.*:\n {4}return\n/],
])('a near miss in %s leaves one of several new functions a stub', (language, stub) => {
  const { paths, before, added } = LANGUAGES[language];
  const texts = listUndoings(parseChange(paths[0], before, before + added)).map(({ text }) => text);
  expect(texts).toEqual([expect.stringMatching(stub), expect.not.stringMatching(stub)]);
});

it.each([
  ['logger.debug(total)', 0],
  ['if total > 9:\n        self.log.warning(total)', 0],
  ['if total > 9:\n        log.warning(total)\n        total = 9', 1],
  ['print(total)', 1],
])('undoing `%s` gives %i near misses', (added, expected) => {
  const code = (lines) => `def pay(total):\n    ${lines}return total\n`;
  expect(listUndoings(parseChange('pay.py', code(''), code(`${added}\n    `)))).toHaveLength(expected);
});

it.each([
  ['Do we decode the head of the refs?', ['test_decode_refs_head']],
  ['Decode the refs without the head: use skip_head.', []],
])('keeps a changed test only if it is said how it changes: %s', (request, dropped) => {
  const code = (options) => `def decode(refs${options}):\n    return refs\n`;
  const tests = (check) => `from app import decode\n\n\ndef test_decode_refs_head():\n    assert ${check}\n`;
  const check = dropped.length > 0 ? 'len(decode(["HEAD"])) == 0' : 'not decode(["HEAD"], skip_head=True)';
  const fair = makeFair(
    request,
    ['app.py', code(''), code(dropped.length > 0 ? '' : ', skip_head=False').replace('return refs', 'return refs[1:]')],
    ['test_app.py', tests('len(decode(["HEAD"])) == 1'), tests(check)],
  );
  expect(fair.dropped.map(({ test }) => test)).toEqual(dropped);
});

/** The lines with a `-` before them have to go when the tests named `gone` do. */
it.each([
  [
    'cart_test.go',
    `package cart

import (
-	"strings"
	"testing"
-	yaml "example.org/go-yaml/v3"
)

-// TestGone has a comment, which goes with it.
-func TestGone(t *testing.T) {
-	want := \`
-}
-func TestInText(t *testing.T) {\`
-	yaml.Parse(strings.TrimSpace(want))
-}
-
func TestKept(t *testing.T) {
	t.Run("gone", func(t *testing.T) {})
}
`,
    ['TestKept'],
  ],
  [
    'cart.test.ts',
    `import { describe, expect, it } from 'vitest';
-import { onlyThere } from './helpers';
import './set-up';

-describe('a group that would be empty', () => {
-  it.each([['a)', 1]])('gone %s', (text) => {
-    expect(onlyThere(text)).toMatch(/[}'(]/);
-  });
-});
-
describe('a group', () => {
-  it('gone too', () => {
-    expect(\`it('in text', () => {\`).toBeTruthy();
-  });
-
  it('kept', () => {
    expect(1).toBe(1);
  });
});
`,
    ['kept'],
  ],
  [
    'test_cart.py',
    `import pytest
-from cart import (
-    only_there,
-)

-class TestWouldBeEmpty:
-    def test_gone(self):
-        assert only_there("""
-def test_in_text():
-""")
-
-@pytest.mark.parametrize(
-    "n", [1, 2]
-)
-async def test_gone_too(n):
-    assert n
-
def test_kept():
    assert pytest
`,
    ['test_kept'],
  ],
])('takes tests out of %s, and leaves a file that loads', (path, marked, kept) => {
  const file = parseChange(path, '', marked.replace(/^-/gm, ''));
  const [gone, others] = [true, false].map((wanted) =>
    listTestCases(file).filter(({ name }) => /gone/i.test(name) === wanted),
  );
  expect(others.map(({ name }) => name)).toEqual(kept);
  expect(pruneTestFile(file, new Set(gone.map(({ block }) => block)))).toBe(marked.replace(/^-.*\n/gm, ''));
});
