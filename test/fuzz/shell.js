import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect } from 'vitest';
import { openReplay } from '../support/replay.js';
import { HOLE, isLiteral, knownText } from '../../src-main/features/replay/shell/effects';
import { parseShellCommand } from '../../src-main/features/replay/shell/parse-command';
import { falselyVerified, Stage } from '../replay/stage.js';
import { ClaudeLog } from '../support/claude-log.js';
import { folderWith } from '../support/files.js';
import { readSaved } from '../support/session-views.js';
import { damaged, ending, joined, oneOf } from './support.js';

const FILES = { 'a.txt': 'alpha 1\nbeta 22\n\ngamma (3)\n', 'b.txt': 'no line feed' };

const template = (strings, ...parts) => fc.tuple(...parts).map((values) => String.raw({ raw: strings }, ...values));

// These are really run. So they name only harmless programs, and no path but these.
const file = oneOf(['a.txt', 'b.txt', 'c.txt', '"d e.txt"']);
const text = joined(
  oneOf([
    ...[
      'a',
      'é',
      '\u00a0',
      ' ',
      '  ',
      '\t',
      '%s',
      '%d',
      '%%',
      '%b',
      '%5s',
      '%',
      '-n',
      '-e',
      '--',
      '#',
      '*',
      '~',
      '{1,2}',
      '!',
    ],
    ...['\\n', '\\t', '\\\\', '\\"', '\\$', '\\101', '\\x41', '\\c', '\\q', '\\\n', '$V', '${V}', '$W', '$ ', '007'],
  ]),
  { maxLength: 4 },
);
const word = joined(
  fc.oneof(
    template`'${text}'`,
    template`"${text}"`,
    template`$'${text}'`,
    oneOf(['a', '$V', '$W', '\\ ', '\\n', '{1,2}', '{1..3}', '{,}', '""', '-n', '$(echo " x  y ")', '$((1+1))', 'x=~']),
  ),
  { minLength: 1, maxLength: 2 },
);
const words = joined(word, { by: ' ', maxLength: 3 });
const pattern = joined(oneOf(['a', 'ta', '.', '^', '$', 'a*', '[0-9]', '(', '\\(a\\)', '+', ' ']), { minLength: 1 });
const sedScript = fc.oneof(
  template`s/${pattern}/${oneOf(['', '&&', 'x', '\\n', '\\&'])}/${oneOf(['', 'g'])}`,
  template`${oneOf(['1', '$', '2,3', '/a/'])}${oneOf(['d', 'p', 'a x', 'i x'])}`,
);
const printer = fc.oneof(
  template`echo ${words}`,
  template`printf ${word} ${words}`,
  template`cat <<< ${word}`,
  template`cat ${file}`,
  template`${oneOf(['head', 'tail'])} -n ${oneOf(['0', '1', '+2'])} ${file}`,
  template`sed '${sedScript}' ${file}`,
);
const redirect = oneOf(['>', '>>', '>|', '&>', '2>', '1>>', '2>&1 >', '| tee', '| tee -a', '| cat >']);
const heredoc = template`${oneOf(['<<EOF', "<<'EOF'", '<<-EOF', '<<\\EOF'])}\n${text}.\n${text}.\nEOF`;
const assignment = template`${oneOf(['', 'export ', 'W=1 ', 'declare -u '])}${oneOf(['V=', 'V+=', 'W=', 'IFS='])}${word}`;
const printing = template`V='p  q'; W=1; ${assignment}; ${fc.oneof(
  template`echo ${words} > out`,
  template`printf ${word} ${words} > out`,
  template`cat <<< ${word} > out`,
  template`cat > out ${heredoc}`,
)}`;
const simple = fc.oneof(
  { arbitrary: template`${printer} ${redirect} ${file}`, weight: 6 },
  template`{ cat > ${file} ${heredoc}\n}`,
  assignment,
  template`${oneOf(['mv', 'cp'])} ${file} ${file}`,
  template`sed -i '${sedScript}' ${file}`,
  template`rm ${oneOf(['', '-f'])} ${file}`,
  oneOf(['true', 'false', 'exit 0', 'set -e', 'unset V', 'break', 'continue']),
);
const statement = fc.oneof(
  { arbitrary: simple, weight: 6 },
  template`( ${simple} )`,
  template`! ${simple}`,
  template`for V in ${words}; do ${simple}; ${simple}; done`,
  template`if ${simple}; then ${simple}; else ${simple}; fi`,
  template`{ ${printer}; ${printer}; } > ${file}`,
);
const script = template`V='p  q'; W=${oneOf(['', '1'])}\n${joined(template`${statement}${oneOf([' && ', ' && ', ' || ', '\n'])}`, { maxLength: 2 })}${statement}`;

// These are only read.
const SYNTAX = [
  ...['if', 'then', 'fi', 'for x in', 'do', 'done', 'case', 'esac', 'while', 'function', '[[', ']]', '((', '))', ';;'],
  ...['$(', '${', '$((', '<(', '<<', '<<<', '>&', '&&', '||', '|&', 'x=(', '{a,b}', '*', '..', '/', '~', '-', '--'],
  ...'cd env timeout bash sh -c eval git mv cp rm ln mkdir touch chmod ls find sed perl -pi -e -i -r -s tee'.split(' '),
  ...'checkout reset stash status diff commit apply head tail seq printf python3 make a.txt b.txt a.txt/x'.split(' '),
].map((piece) => ` ${piece} `);
const soup = fc.oneof(damaged(script, SYNTAX), joined(oneOf(SYNTAX), { maxLength: 12 }));

export function fuzzShell(holds) {
  describe('a shell command', () => {
    const scratch = folderWith();
    holds('writes what bash writes, wherever it claims the very bytes', 30, [printing], (command) => {
      const claim = parseShellCommand({ text: command, cwd: '/p', exitCode: 0 }).effects.at(-1);
      fc.pre(claim.kind === 'write' && claim.pieces.every(({ text, lossy }) => isLiteral(text ?? HOLE) && !lossy));
      const env = { PATH: process.env.PATH, HOME: scratch, LC_ALL: 'C.UTF-8' };
      fc.pre(spawnSync('bash', ['-c', command], { cwd: scratch, env, stdio: 'ignore' }).status === 0);
      expect(knownText(claim.pieces)).toBe(fs.readFileSync(path.join(scratch, 'out'), 'utf8'));
    });

    holds('leaves no file falsely verified when bash runs it', 10, [script], async (command) => {
      const stage = new Stage({}, { backups: false }).request();
      for (const [name, content] of Object.entries(FILES)) stage.write(name, content);
      stage.bash(command).request();
      const workspace = (await stage.replay({ project: null })).at(2);
      expect(falselyVerified(workspace, stage.truth[2])).toEqual([]);
    });

    holds('is read, whatever its text', 300, [soup, fc.option(fc.nat(2), { nil: undefined })], (command, exitCode) => {
      const { effects } = ending(() => parseShellCommand({ text: command, cwd: '/p', exitCode, output: 'a.txt\n' }));
      expect(effects.filter(({ path }) => path !== undefined && !/^[/\ufdd0]|^[A-Z]:/.test(path))).toEqual([]);
    });

    const libraryFolder = folderWith();
    holds('is replayed inside the workspace, whatever its text', 15, [fc.array(soup)], async (commands) => {
      const log = new ClaudeLog().request('One').write('a.txt', FILES['a.txt']).request('Two');
      for (const command of commands) log.bash(command, { output: 'a.txt\n' });
      const session = await readSaved(log.read('a.txt', 'x').request('Three').text());
      const names = ending(() => {
        const replay = openReplay(session, { libraryFolder });
        return [1, 2, 3].flatMap((n) => replay.at(n).files.map(({ path }) => path));
      });
      expect(names.filter((name) => /^\/|(^|\/)\.\.(\/|$)|[\0\ufdd0-\ufdd3]/.test(name))).toEqual([]);
    });
  });
}
