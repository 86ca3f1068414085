/**
 * `{ ...base, ...more }` for code that runs on every request. When a literal starts with a spread and then adds a
 * key, Node 20 builds a new hidden class each time, which takes 25 times as long and fills the old generation.
 */
export const extend = <Base extends object, const More extends object>(base: Base, more: More): Base & More =>
  Object.assign({}, base, more);
