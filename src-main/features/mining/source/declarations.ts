// The functions, types, fields and constants that a source file declares, each with its signature.
import { type Block, indentation, type Language, lineRange, type SourceFile } from './source-file';

export interface Declaration {
  name: string;
  file: SourceFile;
  block: Block;
  /** The type or group that it is declared in. */
  container?: Declaration;
  /** It is reached through a value, as a field or a method is. */
  isMember: boolean;
  isPrivate: boolean;
  /** The line after the last of its signature. */
  signatureEnd: number;
}

interface Syntax {
  topLevel: RegExp;
  /** The header of a block whose children are declarations too. */
  container: RegExp;
  member: RegExp;
  isPrivate(name: string, header: string): boolean;
}

const SYNTAX: Partial<Record<Language, Syntax>> = {
  go: {
    topLevel: /^(?:func (?:\([^)]*\) )?|type |var |const )(\w+|\($)/,
    container: /^\s*(?:(?:type )?\w+(?:\[.*\])? +(?:struct|interface) \{|(?:type|var|const) \()\s*$/,
    member: /^\s+\*?([\w.]+)/,
    isPrivate: (name) => /^[a-z_]/.test(name),
  },
  python: {
    topLevel: /^(?:(?:async )?def |class |(?=\w+\s*(?::[^=]+)?=[^=]))(\w+)/,
    container: /^\s*class /,
    member: /^\s+(?:(?:async )?def |(?=\w+\s*[:=]))(\w+)/,
    isPrivate: (name) => /^_(?!.*__$)/.test(name),
  },
  javascript: {
    topLevel:
      /^(?:(?:export|default|declare|abstract|async) )*(?:function\*?|class|interface|type|enum|const|let|var) ([\w$]+)/,
    container: /^(?:(?:export|default|declare|abstract|const) )*(?:class|interface|enum|type [^=]+= .*\{\s*$)/,
    member: /^\s+(?:(?:public|private|protected|static|readonly|override|abstract|async|get|set) )*(#?[\w$]+)/,
    isPrivate: (name, header) => /^[_#]/.test(name) || /^\s*(?:private|protected) /.test(header),
  },
  rust: {
    topLevel:
      /^(?:pub(?:\(\w+\))? )?(?:(?:async|unsafe|const) )*(?:fn|struct|enum|trait|type|const|static|impl\S*(?: \S+ for)?) (\w+)/,
    container: /^(?:pub(?:\(\w+\))? )?(?:struct|enum|trait|impl)\b/,
    member: /^\s+(?:pub(?:\(\w+\))? )?(?:(?:async|unsafe|const|fn) )*(\w+)/,
    isPrivate: (_, header) => /^\s*(?:(?:async|unsafe) )*(?:fn|struct|enum|const|static) /.test(header),
  },
};

const GROUP = /^(?:type|var|const) \(/;
const GO_METHOD = /^func \((?:\w+ )?\*?(\w+)/;
const OPEN_RETURN_TYPE = /[:<|&]\s*\{\s*$/;

const countOpenParentheses = (code: string): number => code.split('(').length - code.split(')').length;
const isValue = (header: string): boolean =>
  /^[^(]*[^=!<>]=[^=>]/.test(header) && !/=>|= (?:async )?(?:function|\()/.test(header);

/** A signature goes on while its parentheses or its return type are open. A value is shown by its first line. */
function findSignatureEnd({ code }: SourceFile, { header, end }: Block): number {
  const first = code[header] ?? '';
  if (/^(?:export )?type /.test(first) && !first.trimEnd().endsWith('{')) return GROUP.test(first) ? header + 1 : end;
  if (GROUP.test(first) || isValue(first)) return header + 1;
  let open = 0;
  let inReturnType = false;
  for (const at of lineRange(header, end)) {
    const line = code[at] ?? '';
    open += countOpenParentheses(line);
    if (indentation(line) === indentation(first)) inReturnType = OPEN_RETURN_TYPE.test(line);
    if (open <= 0 && !inReturnType) return at + 1;
  }
  return header + 1;
}

export function listDeclarations(file: SourceFile): Declaration[] {
  const syntax = SYNTAX[file.language];
  if (!syntax) return [];
  const read = (block: Block, container?: Declaration): Declaration[] => {
    const header = file.code[block.header] ?? '';
    const name = (container ? syntax.member : syntax.topLevel).exec(header)?.[1];
    if (name === undefined) return [];
    const declaration: Declaration = {
      name,
      file,
      block,
      container,
      isMember: container ? container.name !== '(' : GO_METHOD.test(header),
      isPrivate: syntax.isPrivate(name, header),
      signatureEnd: findSignatureEnd(file, block),
    };
    const members = syntax.container.test(header) ? block.children.flatMap((child) => read(child, declaration)) : [];
    return [declaration, ...members];
  };
  return file.blocks.flatMap((block) => read(block));
}

/** The type that a member belongs to. */
export function findOwnerName({ file, block, container }: Declaration): string | undefined {
  return container?.name ?? GO_METHOD.exec(file.code[block.header] ?? '')?.[1];
}

/** A Python docstring is the first statement of a body or a module. */
function readDocstring({ language, lines, code }: SourceFile, body: Block[]): string[] {
  const [first] = body;
  const isDocstring = language === 'python' && first && /^\s*r?(?:"""|''')/.test(code[first.header] ?? '');
  return isDocstring ? lines.slice(first.header, first.end) : [];
}

/** The text of a block's docstring, or of the comment above it or at its start. */
export function readComment(file: SourceFile, block: Block): string {
  const isComment = (at: number): boolean => file.code[at]?.trim() === '' && file.lines[at]?.trim() !== '';
  const above = ({ start, header }: Block): string[] =>
    lineRange(start, header).flatMap((at) => (isComment(at) ? (file.lines[at] ?? []) : []));
  const [first] = block.children;
  const options = [
    readDocstring(file, block.children),
    above(block),
    first?.start === block.header + 1 ? above(first) : [],
  ];
  return (options.find((lines) => lines.length > 0) ?? [])
    .map((line) => line.replace(/^\s*(?:\/\/+|#|\/?\*+\/?|r?"""|''')|(?:"""|'''|\*\/)\s*$/g, '').trim())
    .join('\n')
    .trim();
}

/** What a file says of itself at its top. */
export function readModuleComment(file: SourceFile): string[] {
  const docstring = readDocstring(file, file.blocks);
  const opening = file.lines.slice(0, file.blocks[0]?.header).filter((line) => /^\s*(?:\/\/|\/\*|\*)/.test(line));
  return docstring.length > 0 || file.blocks[0]?.start !== file.blocks[0]?.header ? docstring : opening;
}

/** Its comment and signature, without its body. A container is left open, for its members to follow. */
export function renderSignature({ file, block, signatureEnd }: Declaration, isOpen: boolean): string[] {
  const lines = file.lines.slice(block.start, signatureEnd);
  const docstring = readDocstring(
    file,
    block.children.filter(({ header }) => header >= signatureEnd),
  );
  if (isOpen || file.language === 'python') return [...lines, ...docstring];
  const last = lines.pop() ?? '';
  const code = file.code[signatureEnd - 1] ?? '';
  if (isValue(file.code[block.header] ?? '')) return [...lines, signatureEnd < block.end ? `${last} …` : last];
  const inlineBody = /\)[^{=]*?(?= =>|(?<![:<|]) \{ )/.exec(code);
  const isFunction = /\bfunc |\bfunction\b|\bfn |^[^:]*=|^\s*(?:\w+ )*\w+\(/.test(code);
  const length = inlineBody && isFunction ? inlineBody.index + inlineBody[0].length : code.search(/(?: =>)? \{\s*$/);
  return [...lines, length < 0 ? last : last.slice(0, length)];
}
