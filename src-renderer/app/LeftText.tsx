import type { ReactNode } from 'react';
import { type DialogText, useDialogTexts } from '../state/dialog-text';
import { Callout } from '../ui/feedback';
import { TextField } from '../ui/fields';

const discard = (text: DialogText): void =>
  useDialogTexts.setState(({ left }) => ({ left: left.filter((other) => other !== text) }));

/** Offers for copying what was typed into dialogs that went before they were saved. */
export function LeftText(): ReactNode {
  return useDialogTexts(({ left }) => left).map((text, index) => (
    <Callout key={index} tone="warn" button={{ title: 'Discard', run: () => discard(text) }}>
      <details className="left-text">
        <summary>{`What you typed into “${text.title}” was not saved. It is kept here.`}</summary>
        <div className="stack">
          {text.fields.map(({ label, text: value }, at) => (
            <TextField key={at} readOnly lines={1} {...{ label, value }} onChange={() => undefined} />
          ))}
        </div>
      </details>
    </Callout>
  ));
}
