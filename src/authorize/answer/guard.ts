import { findCanaries } from '../../text/canary.ts';
import type { Situation } from '../origins/types.ts';
import type { AnswerEdit, AnswerGuard } from './types.ts';

export function createAnswerGuard(situation: Situation, _options: { readonly json?: boolean } = {}): AnswerGuard {
  const edits: AnswerEdit[] = [];
  let answer = '';
  return {
    edits,
    push(text) {
      answer += text;
      return 0;
    },
    end() {
      for (const span of findCanaries(answer, situation.policy.canaries)) {
        edits.push({ ...span, replacement: '(canary removed)', finding: { kind: 'canary' } });
      }
    },
  };
}
