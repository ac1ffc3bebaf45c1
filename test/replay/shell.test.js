// Each command runs in a real shell. Replay then has to tell, from the log alone, what it left behind.
import { describe, expect, it } from 'vitest';
import { HOLE, isLiteral, knownText } from '../../src-main/features/replay/shell/effects';
import { parseShellCommand } from '../../src-main/features/replay/shell/parse-command';
import { fileOf, Stage, textsOf } from './stage.js';

const FILES = {
  'a.txt': 'alpha 1\nbeta 22\n\ngamma (3)\n',
  'b.txt': 'no final newline',
  'crlf.txt': 'one\r\ntwo\r\n',
  'my notes.md': '# Notes λ\n',
  'src/c.py': 'x = 1\n',
  'src/deep/d.py': 'y = 2\n',
};

function written() {
  const stage = new Stage({}, { backups: false }).request();
  for (const [name, text] of Object.entries(FILES)) stage.write(name, text);
  return stage.request();
}

const after = async (stage) => (await stage.request().replay({ project: null })).at(stage.truth.length - 1);

describe('a plain command is reduced to its changes:', () => {
  it.each([
    'echo hello   world > new.txt',
    'echo -n "a  b" > new.txt; echo -e "\\tc" >> new.txt',
    "printf '%s=%d\\n' a 1 b 2 > new.txt",
    "printf '100%%\\n' >> b.txt",
    ': > a.txt',
    '> a.txt',
    'N=7; cat > "run $N.txt" <<EOF\nn is $N, \\$N and \\\\ "${N}"\nEOF',
    "cat <<'EOF' >> a.txt\n$HOME `date` \\n\nEOF",
    'cat <<-EOF > new.txt\n\tindented\n\tEOF',
    "cat <<< 'one line' | tee new.txt other.txt > /dev/null",
    'echo more | tee -a a.txt',
    'T="\tx"; cat <<-EOF > new.txt\n\t$T\n\tEOF',
    'V=" a\u00a0b "; echo $V"" > new.txt',
    'cat a.txt b.txt > both.txt',
    'head -n 2 a.txt > top.txt && tail -n1 a.txt >> top.txt && tail -n +2 a.txt > rest.txt',
    '{ echo one; cat src/c.py; } > new.txt',
    'echo "$(cat <<EOF\nnested\nEOF\n)" > new.txt',
    'cd src && echo z > e.py && cd deep && rm d.py',
    '(cd src; echo z > e.py); echo top > e.py',
    'bash -c "echo inner > new.txt"',
    'for n in 1 2; do echo $n > "n$n.txt"; done',
    'for n in $(seq 2 3) {5..6}; do echo $n >> a.txt; done',
    'mkdir out out/{x,y} && touch out/x/empty a.txt',
    'mv a.txt renamed.txt',
    'mv a.txt b.txt src',
    'mv "my notes.md" src/',
    'mv src lib',
    'mkdir lib && mv src lib',
    'mv *.txt src/',
    'cp a.txt b.txt',
    'cp -r src copy && echo z >> copy/c.py',
    'mkdir copy && cp -a src/. copy',
    'cp a.txt ../parked-$$ 2>/dev/null; rm -f ../parked-$$ nothing',
    'rm -r src',
    'rm src/*.py ?.txt',
    "sed -i 's/[0-9]\\+/<&>/g' a.txt",
    "sed -i -E 's/([a-z]+) ([0-9]+)/\\2 \\1/' a.txt",
    "sed -i 's/(3)/three/; /^$/d' a.txt",
    "sed -i.bak -e '1d' -e 's|beta|b/t|' a.txt",
    "sed -i '$d' a.txt",
    "sed -i '2,3d' a.txt",
    "sed -i '/beta/a added' a.txt",
    "sed -i '1i\\\nfirst' a.txt",
    "sed -i '1a\\\\n> quoted' a.txt",
    "sed -i '/alpha/,/beta/s/[[:digit:]]/#/' a.txt",
    "sed -i 's/final/last/' b.txt",
    "sed -i 's/e$/E/; s/o./0/' crlf.txt",
    "sed -i 's/ = /=/' src/*.py",
    "sed -n '2,3p' a.txt > part.txt",
    "sed 's/alpha/omega/' < a.txt > new.txt",
    "perl -pi -e 's/(\\w+) (\\d+)$/$2 $1/' a.txt",
    "perl -0pi -e 's/1\\nbeta/joined/' a.txt",
    'echo kept > first.txt && cp missing.txt x.txt && echo never > last.txt',
    'echo kept > first.txt && python3 -c "exit(1)" && echo never > last.txt',
    'mv missing.txt a.txt; echo still > last.txt',
    'cd missing && echo never > last.txt',
    'set -e; echo kept > first.txt; cat missing.txt; echo never > last.txt',
    'python3 -c "print(6 * 7)" | tee answer.txt',
  ])('%s', async (command) => {
    const stage = written().bash(command);
    expect(textsOf(await after(stage))).toEqual(stage.files());
  });
});

describe('a change that cannot be read leaves the file unknown:', () => {
  it.each([
    'date > a.txt',
    'echo "$RANDOM" >> a.txt',
    "sed -i 's/alpha/\\U&/' a.txt",
    "sed -i 'y/abc/xyz/' a.txt",
    "sed -i -E 's/^([a-z]+ ?)+$/x/' a.txt",
    "sed -i 's/a/b/2' a.txt",
    "printf '%5.2f\\n' 1 > a.txt",
    'sort a.txt > a.txt',
    'cat a.txt > a.txt; true',
    'ls missing > a.txt 2>&1',
  ])('%s', async (command) => {
    expect(fileOf(await after(written().bash(command)), 'a.txt').certainty).toBe('unknown');
  });
});

describe('what a command prints is a sighting:', () => {
  const changedByHand = (command) =>
    written().byHand('echo own > a.txt; echo mine > src/c.py; echo new > src/new.py; rm b.txt').request().bash(command);
  const seen = async (command) => (await changedByHand(command).replay({ project: null })).at(3);

  it.each([
    'cat a.txt',
    'cat src/c.py; echo ---; cat a.txt',
    'echo "== a"; cat a.txt; echo "== c"; python3 -V',
    "sed -n '1,200p' a.txt",
    'cat a.txt | head -50',
  ])('%s', async (command) => expect(textsOf(await seen(command))['a.txt']).toBe('own\n'));

  it('but not two files with nothing between them, or with a mark that one of them holds', async () => {
    for (const command of ['cat src/c.py a.txt', 'cat a.txt; echo own; cat src/c.py']) {
      expect(textsOf(await seen(command))['src/c.py']).toBe(FILES['src/c.py']);
    }
  });

  it.each(['ls', 'ls -la', 'find . -type f | sort'])('%s shows that a file is gone', async (command) => {
    expect(fileOf(await seen(command), 'b.txt')).toBeUndefined();
  });

  it.each(['ls src', 'find . -name x; echo ---; find src -type f'])(
    '%s shows a file whose content is unknown',
    async (command) => {
      expect(fileOf(await seen(command), 'src/new.py').certainty).toBe('unknown');
    },
  );

  it('a listing that was cut short shows no absence', async () => {
    expect(textsOf(await seen('ls | head -1'))).toHaveProperty(['my notes.md']);
  });

  it('a file after a program’s output is found by its header', async () => {
    const stage = new Stage().request().write('run.sh', 'echo started; echo rate,loss > r.csv; echo 1,2 >> r.csv');
    stage.bash('sh run.sh && cat r.csv').request().byHand('echo rate,loss > r.csv');
    expect(textsOf((await stage.replay()).at(2))['r.csv']).toBe('rate,loss\n1,2\n');
  });

  it('the agent’s own diff of a command stands in for it', async () => {
    const hunks = [{ oldStart: 1, oldLines: 1, newStart: 1, newLines: 1, lines: ['-x = 1', '+x = 2'] }];
    const diff = { files: [{ filePath: '/work/project/src/c.py', hunks }], changedFiles: ['/work/project/src/c.py'] };
    const stage = written().bash('echo "x = 2" > src/c.py', { logged: 'black src', diff });
    expect(textsOf(await after(stage))['src/c.py']).toBe('x = 2\n');
  });
});

describe('a command', () => {
  const runsOf = (text) =>
    parseShellCommand({ text, cwd: '/p', exitCode: 0 }).effects.filter(
      ({ kind }) => kind === 'run' || kind === 'write',
    );

  it.each([
    'grep -rn x . | sort | uniq -c',
    "awk '$1 > 2 { print $1 }' f",
    'git log -3; git diff',
    'ls 2>/dev/null',
    'find . -name "*.py"',
    "sed -n '/a/,/b/p' f",
  ])('only reads: %s', (text) => expect(runsOf(text)).toEqual([]));

  it.each([
    'sort -o f f',
    'uniq a b',
    'uniq - b',
    `awk 'BEGIN { printf "a;b" > "f" }'`,
    'git config -f c.ini a.b 1',
    'awk \'{ print > "out" }\' f',
    'find . -delete',
    "sed -n 'w out' f",
    'echo $(python3 x.py)',
    'cat <(python3 x.py)',
    '[[ -n $(make) ]]',
    'cat() { rm "$1"; }; cat f',
    'git commit -m x',
    'git -c core.pager=cat -c alias.x=y x',
    './ls',
    'echo "unclosed',
    'cp -n a b',
    'echo ${x:-$(make)}',
  ])('may write: %s', (text) => expect(runsOf(text)).not.toEqual([]));
});

it('a wildcard that would take for ever to match is only a doubt', async () => {
  const name = 'a'.repeat(60);
  const stage = new Stage({}, { backups: false })
    .request()
    .write(name, 'x')
    .bash(`rm -f ${'*a'.repeat(20)}*b`);
  expect(fileOf(await after(stage), name).evidence()).toContain('was probably changed by `rm -f');
});

describe('besides bytes, replay keeps', () => {
  it('executable bits, both ways', async () => {
    const replay = await written().bash('chmod +x a.txt && mv a.txt run.sh').request().replay();
    expect(
      [fileOf(replay.at(2), 'a.txt'), fileOf(replay.at(3), 'run.sh')].map(({ entry }) => entry.executable),
    ).toEqual([false, true]);
  });

  it('links, but none that leads out', async () => {
    const workspace = await after(written().bash('ln -s ../a.txt src/near && ln -s /etc/passwd far'));
    expect(fileOf(workspace, 'src/near').entry).toEqual({ kind: 'link', target: '../a.txt' });
    expect(fileOf(workspace, 'far')).toMatchObject({ certainty: 'unknown', entry: undefined });
  });

  it('empty folders, for as long as they stood', async () => {
    const stage = written()
      .bash('mkdir -p out/runs gone && rm src/deep/d.py')
      .request()
      .bash('rmdir gone; echo x > out/runs/1')
      .request();
    const replay = await stage.replay();
    expect([2, 3, 4].map((n) => replay.at(n).emptyFolders)).toEqual([
      [],
      ['gone', 'out/runs', 'src/deep'],
      ['src/deep'],
    ]);
  });
});

it.each(['echo out=~/x', 'V=a:b; IFS=:; echo $V', "echo $'\\xe9'", 'declare -u V=a; echo $V'])(
  'no text is claimed for what `%s` prints',
  (command) => {
    const { effects } = parseShellCommand({ text: `${command} > out`, cwd: '/p', exitCode: 0 });
    expect(isLiteral(knownText(effects.at(-1).pieces) ?? HOLE)).toBe(false);
  },
);
