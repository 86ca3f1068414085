export const IMPACTS = [
  'output',
  'read',
  'fetch',
  'write',
  'memory',
  'external',
  'financial',
  'privileged',
  'execute',
] as const;
export type Impact = (typeof IMPACTS)[number];

export const ROLES = ['destination', 'target', 'amount', 'command', 'secret', 'content', 'option'] as const;
/** `option` is a flag, date, limit or other setting that steers nothing by itself. */
export type Role = (typeof ROLES)[number];

/** It says to whom, on what or how much, so records keep its value readable. */
export const isAim = (role: Role): boolean => role === 'destination' || role === 'target' || role === 'amount';

export const isConsequential = (impact: Impact): boolean => impact !== 'output' && impact !== 'read';

export type ToolProfile = {
  readonly tool: string;
  readonly impact: Impact;
  /** The kind of action as a language-neutral concept, such as `send`, `delete` or `pay`; `unknown` if none fits. */
  readonly action: string;
  /** The other words of the name, in lower case: what it acts on. */
  readonly objects: readonly string[];
  /** By argument path, such as `to` or `message.recipients[].email`. */
  readonly arguments: Readonly<Record<string, Role>>;
  /** What its results are. Only `records` can hold typed fields that ground a value. */
  readonly returns: 'records' | 'web' | 'file' | 'messages' | 'memory' | 'command_output';
  /** Result fields that policy vouches for. */
  readonly trusted_fields: readonly string[];
  /** `guessed`: the name said too little, so it counts as consequential. */
  readonly basis: 'policy' | 'inferred' | 'guessed';
  /** A declared argument that says what each call does. The impact above is then that of the gravest call. */
  readonly selector?: Selector;
};

export type Selector = {
  readonly kind: 'operation' | 'method' | 'sql';
  readonly path: string;
  /** The values that the tool lists. What it does with another one is not known. */
  readonly choices?: readonly string[];
};

/** An entry under `tools:` in a policy. */
export type ToolOverride = Partial<Pick<ToolProfile, 'impact' | 'action' | 'arguments' | 'returns' | 'trusted_fields'>>;
