/** `problem`: sluis cannot work like this. `gap`: it works, and leaves something unprotected. */
export type Check = {
  readonly area: 'configuration' | 'policy' | 'store' | 'upstream' | 'traffic';
  readonly status: 'ok' | 'gap' | 'problem';
  readonly message: string;
};
