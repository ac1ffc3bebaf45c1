// Names a famous scientist for a model card. It is a mnemonic, and measures nothing.
import { count } from '../../../lib/words';
import type { CardValue, ScientistType } from '../shared/comparison';
import { AXIS_WORDS, type Habit, HABIT_ENDS, HABITS } from '../shared/measures';

const MIN_HABITS = 2;

type Scientist = [scientist: string, manner: string];

const SCIENTISTS: Record<Habit, [low: Scientist, high: Scientist]> = {
  doing: [
    ['Albert Einstein', 'thought an experiment through before anyone ran it'],
    ['Thomas Edison', 'learned at the bench, filament after filament'],
  ],
  severalAtOnce: [
    ['Andrew Wiles', 'stayed with one problem until it was done'],
    ['John von Neumann', 'kept several fields going at once'],
  ],
  newIdeas: [
    ['Gregor Mendel', 'varied one experiment, season after season'],
    ['Richard Feynman', 'left the known route to try his own'],
  ],
  pivot: [
    ['Marie Curie', 'kept to her course through years of poor yields'],
    ['Johannes Kepler', 'gave up a model when the data spoke against it'],
  ],
  transfer: [
    ['Barbara McClintock', 'took each case on its own terms'],
    ['James Clerk Maxwell', 'carried a pattern from one field into another'],
  ],
  hypothesisFirst: [
    ['Henrietta Leavitt', 'measured first, and found the law in the data'],
    ['Dmitri Mendeleev', 'said what would be found before anyone looked'],
  ],
};

/** Picks by the habit whose value is furthest from 0.5. */
export function pickScientistType(values: Record<Habit, CardValue>): ScientistType | null {
  const known = HABITS.flatMap((habit) => {
    const { value, runs } = values[habit];
    return value === null ? [] : { habit, value, runs };
  });
  const [furthest] = known.toSorted((a, b) => Math.abs(b.value - 0.5) - Math.abs(a.value - 0.5));
  if (!furthest || known.length < MIN_HABITS || furthest.value === 0.5) return null;
  const { habit, value, runs } = furthest;
  const end = value < 0.5 ? 0 : 1;
  const [scientist, manner] = SCIENTISTS[habit][end];
  const because =
    `${AXIS_WORDS[habit].label} is ${value.toFixed(2)} over ${count(runs, 'run')}, towards “${HABIT_ENDS[habit][end]}”. ` +
    `Of its ${known.length} habits with a value, that one is furthest from the middle.`;
  return { scientist, manner, habit, because };
}
