import { type ASTNode, Environment, ParseError } from '@marcbachmann/cel-js';
import { messageOf } from '../../errors.ts';
import { suggest } from '../../text/yaml-file.ts';
import { withFunctions } from './cel-functions.ts';
import { checkNames, nodesOf } from './cel-names.ts';
import { typedEnvironment } from './cel-types.ts';
import { linearPattern } from './linear-pattern.ts';
import type { Condition } from './types.ts';

// The library's own `matches` backtracks and cannot be replaced, so calls of it are renamed to this one.
const LINEAR_MATCHES = 'matches_in_linear_time';

const checker = withFunctions(typedEnvironment());
const runner = withFunctions(new Environment({ unlistedVariablesAreDyn: true, enableOptionalTypes: true }));
runner.registerFunction(`string.${LINEAR_MATCHES}(string): bool`, (text: string, pattern: string) =>
  linearPattern(pattern).test(text),
);

function parse(source: string) {
  try {
    return runner.parse(source);
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    const word = /\s(and|or|not)\s|^(not)\s|[^=!<>](=)[^=]/i.test(source);
    const hint = word ? ' Write &&, ||, ! and == for and, or, not and equals.' : '';
    throw new Error(`${error.summary} at character ${(error.range?.start ?? 0) + 1} of the condition.${hint}`);
  }
}

function checkFunctions(nodes: readonly ASTNode[]): void {
  const known = [...new Set(checker.getDefinitions().functions.map(({ name }) => name))];
  for (const { op, args } of nodes) {
    if ((op === 'call' || op === 'rcall') && !known.includes(args[0])) {
      throw new Error(`unknown function "${args[0]}".${suggest(args[0], known)}`);
    }
  }
}

function checkTypes(source: string): void {
  const { error, type } = checker.check(source);
  if (error) throw new Error(`${error.summary}.`);
  if (type !== 'bool' && type !== 'dyn') throw new Error(`a condition must be true or false, and this is a ${type}.`);
}

function useLinearMatches(node: ASTNode): void {
  if (node.op !== 'rcall' || node.args[0] !== 'matches') return;
  const [pattern] = node.args[2];
  if (pattern?.op !== 'value') throw new Error('the pattern of matches() must be written out as a string.');
  try {
    linearPattern(String(pattern.args));
  } catch (error) {
    throw new Error(`${messageOf(error)}. Patterns use RE2 syntax, without look-around or back-references.`);
  }
  node.args[0] = LINEAR_MATCHES;
}

/** Throws an error that tells the author what to mend. */
export function compileCondition(source: string): Condition {
  const program = parse(source);
  const nodes = nodesOf(program.ast);
  checkNames(program.ast);
  checkFunctions(nodes);
  checkTypes(source);
  nodes.forEach(useLinearMatches);
  return {
    source,
    readsArguments: nodes.some((node) => node.op === '.' && node.args[1] === 'arguments'),
    readsScore: /\bscan\b(?!\.(?:result|indicators|recommended_controls|failed|unscanned)\b)/.test(source),
    holds(facts) {
      const result: unknown = program(facts);
      if (typeof result !== 'boolean') throw new Error('The condition is neither true nor false.');
      return result;
    },
  };
}
