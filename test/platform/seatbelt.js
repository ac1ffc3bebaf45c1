// Reads a Seatbelt profile, and answers as macOS would: the last rule that matches decides.

function parse(profile) {
  const stack = [[]];
  for (const [token] of profile.matchAll(/;.*|#?"(?:\\.|[^"\\])*"|[()]|[^\s()]+/g)) {
    if (token === '(') stack.push([]);
    else if (token === ')') stack.at(-2).push(stack.pop());
    else if (token.startsWith('"')) stack.at(-1).push(JSON.parse(token));
    else if (!token.startsWith(';')) stack.at(-1).push(token.replace(/^#"(.*)"$/, '$1'));
  }
  if (stack.length > 1) throw new Error('The profile has a bracket that is not closed.');
  return stack[0];
}

function matches([filter, ...values], target) {
  const [value] = values;
  if (filter === 'require-all') return values.every((inner) => matches(inner, target));
  if (filter === 'require-not') return !matches(value, target);
  if (filter === 'subpath') return `${target}/`.startsWith(value.replace(/\/?$/, '/'));
  if (filter === 'regex') return new RegExp(value).test(target);
  if (filter === 'remote') return values[1] === target;
  return ['literal', 'global-name', 'preference-domain'].includes(filter) && value === target;
}

/** Gives `allows(operation, target)`. A target is never a folder, so rules by `vnode-type` do not match. */
export function readProfile(profile) {
  const rules = parse(profile).filter(([action]) => ['allow', 'deny'].includes(action));
  return (operation, target) => {
    const covers = (name) =>
      name === 'default' || name === operation || (name.endsWith('*') && operation.startsWith(name.slice(0, -1)));
    const deciding = rules.findLast(([, ...parts]) => {
      const filters = parts.filter((part) => Array.isArray(part) && part[0] !== 'with');
      const named = parts.some((part) => typeof part === 'string' && covers(part));
      return named && (filters.length === 0 || filters.some((filter) => matches(filter, target)));
    });
    return deciding[0] === 'allow';
  };
}
