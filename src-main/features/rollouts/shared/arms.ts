// The arms of a run: what an agent is told of the conversation before the cut.

/** In the order in which they are run and reported. */
export const ARMS = ['shown', 'withheld', 'history'] as const;
export type Arm = (typeof ARMS)[number];

export const BACKGROUND_CHOICES = [...ARMS, 'both', 'all'] as const;
export type BackgroundChoice = (typeof BACKGROUND_CHOICES)[number];

export function listChosenArms(choice: BackgroundChoice): Arm[] {
  if (choice === 'all') return [...ARMS];
  return choice === 'both' ? ['shown', 'withheld'] : [choice];
}

/** An arm, as rollouts and reports give it. With neither flag, the agent was shown the Background. */
export interface ArmFlags {
  /** The agent got neither the Background nor the dialogue. */
  withheld: boolean;
  /** The agent got the dialogue before the cut, in place of the Background. */
  history?: boolean;
}

export function toArm({ withheld, history }: Partial<ArmFlags>): Arm {
  if (history) return 'history';
  return withheld ? 'withheld' : 'shown';
}

export const toArmFlags = (arm: Arm): Required<ArmFlags> => ({
  withheld: arm === 'withheld',
  history: arm === 'history',
});

/** The column `rollouts.withheld` holds the arm's place in `ARMS`, so that the arm is part of a rollout's unique key. */
export const encodeArm = (flags: ArmFlags): number => ARMS.indexOf(toArm(flags));
export const decodeArm = (stored: number | null): Required<ArmFlags> => toArmFlags(ARMS[stored ?? 0] ?? 'shown');

const ARM_MARKS: Record<Arm, string | undefined> = { shown: undefined, withheld: 'no Background', history: 'history' };

/** What tells an arm's runs from the usual ones, which have no mark. */
export const describeArm = (flags: ArmFlags): string | undefined => ARM_MARKS[toArm(flags)];

/** As in "codex (no Background)". */
export function withArmMark(name: string, flags: ArmFlags): string {
  const mark = describeArm(flags);
  return mark === undefined ? name : `${name} (${mark})`;
}
