// A module's exported functions and interfaces as declarations that name nothing but the language's own types.
import path from 'node:path';
import ts from 'typescript';

const { SymbolFlags, TypeFlags, TypeFormatFlags } = ts;

/** In place of oRPC's own type for a route. */
const PRELUDE = `
export interface CallOptions {
  /** Cancels this call. */
  signal?: AbortSignal;
}
export type Call<Input, Output> = (
  ...given: undefined extends Input ? [input?: Input, options?: CallOptions] : [input: Input, options?: CallOptions]
) => Promise<Output>;`;

class Writer {
  names = new Map();
  declarations = [];
  /** The types being spelled out. One that is met again inside itself has to get a name. */
  open = new Set();

  constructor(program) {
    this.program = program;
    this.checker = program.getTypeChecker();
  }

  comment(symbol) {
    const text = ts.displayPartsToString(symbol.getDocumentationComment(this.checker));
    return text ? `\n/** ${text.replaceAll('\n', ' ').replaceAll('*/', '*\\/')} */\n` : '';
  }

  isBuiltIn(symbol) {
    const isType = symbol && symbol.flags & (SymbolFlags.Interface | SymbolFlags.Class);
    return isType && symbol.declarations.some((at) => this.program.isSourceFileDefaultLibrary(at.getSourceFile()));
  }

  newName(type, wanted) {
    const taken = new Set(['Call', 'CallOptions', ...this.names.values()]);
    const isFree = (name) => !taken.has(name) && !this.checker.resolveName(name, undefined, SymbolFlags.Type, false);
    let name = wanted;
    for (let n = 2; !isFree(name); n++) name = `${wanted}${n}`;
    this.names.set(type, name);
    return name;
  }

  write(type) {
    if (this.names.has(type)) return this.names.get(type);
    if (this.open.has(type)) return this.newName(type, 'Nested');
    if (this.open.size > 100) throw new Error(`${this.checker.typeToString(type)} nests without end.`);
    const own = type.aliasSymbol ?? (type.isClassOrInterface() ? type.symbol : undefined);
    const isOurs = own?.declarations?.every((at) => !at.getSourceFile().fileName.includes('/node_modules/'));
    if (isOurs && !type.aliasTypeArguments) this.newName(type, own.name);

    this.open.add(type);
    const text = this.spell(type);
    this.open.delete(type);
    const name = this.names.get(type);
    if (name) this.declarations.push(`${isOurs ? this.comment(own) : ''}type ${name} = ${text};`);
    return name ?? text;
  }

  spell(type) {
    const { checker } = this;
    const all = (types) => types.map((one) => this.write(one));
    if (type.isUnion()) return `(${all(type.types).join(' | ').replace('false | true', 'boolean')})`;
    if (type.isIntersection()) return `(${all(type.types).join(' & ')})`;
    if (!(type.flags & TypeFlags.Object)) return checker.typeToString(type, undefined, TypeFormatFlags.NoTruncation);

    const inner = type.objectFlags & ts.ObjectFlags.Reference ? checker.getTypeArguments(type) : [];
    if (checker.isTupleType(type)) {
      const shape = (text, flags) => {
        if (flags & ts.ElementFlags.Rest) return `...${text}[]`;
        return flags & ts.ElementFlags.Optional ? `${text}?` : text;
      };
      const elements = type.target.elementFlags.map((flags, at) => shape(this.write(inner[at]), flags));
      return `(${type.target.readonly ? 'readonly ' : ''}[${elements.join(', ')}])`;
    }
    if (checker.isArrayType(type)) return `(${type.symbol.name === 'Array' ? '' : 'readonly '}${all(inner)[0]}[])`;
    if (type.symbol?.name === 'Buffer') return 'Uint8Array';
    if (this.isBuiltIn(type.symbol)) {
      const given = all(inner.slice(0, type.target?.typeParameters?.length ?? 0));
      return given.length > 0 ? `${type.symbol.name}<${given.join(', ')}>` : type.symbol.name;
    }
    const [signature] = type.getCallSignatures();
    if (!signature) return this.members(type);
    const rest = signature.parameters[0] && checker.getTypeOfSymbol(signature.parameters[0]);
    if (!signature.declaration?.getSourceFile().fileName.includes('/@orpc/'))
      return `(${this.signature(signature, ' =>')})`;
    const [input] = checker.getTypeArguments(rest);
    return `Call<${all([input, checker.getAwaitedType(signature.getReturnType())]).join(', ')}>`;
  }

  members(type) {
    const { checker } = this;
    const indexes = checker
      .getIndexInfosOfType(type)
      .map((index) => `[key: ${this.write(index.keyType)}]: ${this.write(index.type)};`);
    const properties = type.getProperties().map((property) => {
      if (property.name.startsWith('__@')) throw new Error(`${checker.typeToString(type)} is not plain data.`);
      const name = JSON.stringify(property.name) + (property.flags & SymbolFlags.Optional ? '?' : '');
      return `${this.comment(property)}${name}: ${this.write(checker.getTypeOfSymbol(property))};`;
    });
    return `{${[...indexes, ...properties].join(' ')}}`;
  }

  signature(signature, arrow) {
    const parameters = signature.parameters.map((parameter) => {
      const name = parameter.name.startsWith('__') ? 'options' : parameter.name;
      const optional = this.checker.isOptionalParameter(parameter.valueDeclaration) ? '?' : '';
      return `${name}${optional}: ${this.write(this.checker.getTypeOfSymbol(parameter))}`;
    });
    return `(${parameters.join(', ')})${arrow} ${this.write(signature.getReturnType())}`;
  }
}

export function declarationsOf(entry, configFile) {
  const { config } = ts.readConfigFile(configFile, ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, path.dirname(configFile));
  const program = ts.createProgram([entry], options);
  const writer = new Writer(program);
  const { checker } = writer;
  const exported = checker
    .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)))
    .map((symbol) => {
      if (!(symbol.flags & SymbolFlags.Function)) {
        return `export type { ${writer.write(checker.getDeclaredTypeOfSymbol(symbol))} as ${symbol.name} };`;
      }
      const [signature] = checker.getTypeOfSymbol(symbol).getCallSignatures();
      return `${writer.comment(symbol)}export declare function ${symbol.name}${writer.signature(signature, ':')};`;
    });
  return [...exported, PRELUDE, ...writer.declarations.toReversed(), 'export {};'].join('\n\n');
}
