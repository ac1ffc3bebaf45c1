import { useEffect, useState } from 'react';
import { useRowKeys } from '../../../lib/useRowKeys';
import { setParams, useParam } from '../../../state/route';
import { type RawFields, toFieldText } from './raw-fields';

function compareItems(before: RawFields, after: RawFields): number {
  if (before.id === after.id) return 2;
  // An item is typed into one field at a time, so one with another id and another text is another item.
  return Number(toFieldText(before.text) === toFieldText(after.text));
}

/** The items' keys, and the index of the open one. That one stays open while others come and go around it. */
export function useItemRows(items: RawFields[]): { keys: number[]; opened: number } {
  const keys = useRowKeys(items, compareItems);
  const param = useParam('item');
  const [chosen, setChosen] = useState({ param, key: keys[Number(param)] });
  const key = chosen.param === param ? chosen.key : keys[Number(param)];
  if (chosen.param !== param) setChosen({ param, key });
  const opened = key === undefined ? -1 : keys.indexOf(key);
  const item = opened < 0 ? undefined : `${opened}`;
  useEffect(() => {
    if (item !== param) setParams({ item });
  }, [item, param]);
  return { keys, opened };
}
