export type * from './agent';
export type * from './common';
export type * from './components';
