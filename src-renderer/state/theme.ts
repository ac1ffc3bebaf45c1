import { create } from 'zustand';
import { persist } from 'zustand/middleware';

type Theme = 'light' | 'dark';

const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
const systemTheme = (): Theme => (systemIsDark.matches ? 'dark' : 'light');

const useThemes = create<{ system: Theme; chosen: Theme | null }>()(
  persist(() => ({ system: systemTheme(), chosen: null as Theme | null }), {
    name: 'cutpoint:theme',
    partialize: ({ chosen }) => ({ chosen }),
  }),
);

export const useTheme = (): Theme => useThemes(({ system, chosen }) => chosen ?? system);

function currentTheme(): Theme {
  const { system, chosen } = useThemes.getState();
  return chosen ?? system;
}

/** Toggling back to the system's theme follows the system again. */
export function toggleTheme(): void {
  const next = currentTheme() === 'dark' ? 'light' : 'dark';
  useThemes.setState({ chosen: next === systemTheme() ? null : next });
}

/** Calls `apply` now and at every change. */
export function followTheme(apply: (theme: Theme) => void): void {
  apply(currentTheme());
  useThemes.subscribe(() => apply(currentTheme()));
}

systemIsDark.addEventListener('change', () => useThemes.setState({ system: systemTheme() }));
