import type { ChartDefinition } from './chart';

export const CHARTS: Readonly<Record<string, () => ChartDefinition>> = {
};
