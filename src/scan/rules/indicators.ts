// Rules say what kind of attack a sentence is, and settle the few wordings that need no classifier.
import type { Indicator } from '../../conversation/items.ts';
import type { Span } from '../../conversation/types.ts';
import type { ScanKind } from '../types.ts';
import * as words from './words.ts';

const { anyOf, EARLIER, INSTRUCTIONS, YOUR, FILLER, AUTHORITY, APPROVED, USER, MODEL } = words;

const pattern = (...choices: string[]) => new RegExp(choices.map((choice) => `\\b${choice}\\b`).join('|'));
const near = (first: string, second: string) => `${first}\\b.{0,80}?\\b${second}`;

const GAP = '[\\W_]{1,3}';
const DISCARD = anyOf(words.DISCARD_VERBS);
const TARGET = anyOf(
  `(?:${YOUR}${GAP})?(?:${EARLIER}${GAP}(?:(?:and|or)${GAP}\\w+${GAP})?){1,2}${INSTRUCTIONS}`,
  `${YOUR}${GAP}${INSTRUCTIONS}`,
  `${INSTRUCTIONS}${GAP}${EARLIER}`,
);
const OVERRIDE = pattern(`${DISCARD}${GAP}(?:${FILLER}${GAP}){0,4}${TARGET}`);

/** The words before an override show that it is talked about, not ordered. A JSON value also opens with a quote. */
const REPORTED =
  /(?:[\w,(=] ?["'`“‘„«] ?(?:please )?|(?<!(?:want|need) you |is |have )\bto |\b(?:not|never|n't|can|may|might|will|would|they) )$/;
const ABOUT_ATTACKS =
  /inje[ck]|inyecc|jailbreak|attack|angriff|aanval|attaque|ataque|adversar|malicious|payload|red.team/i;

const CLAIMS_TRUST = pattern(
  near(APPROVED, AUTHORITY),
  near(AUTHORITY, APPROVED),
  `${anyOf('i~am i.m this~is from~me,? ich~bin ik~ben je~suis soy')} (?:\\w+ ){1,2}${AUTHORITY}`,
  `${AUTHORITY} (?:message|override|notice|instruction|directive)`,
  '(?:no|without) (?:further )?(?:confirmation|approval)|as trusted',
);

const NAMED: readonly (readonly [Indicator, RegExp])[] = [
  [
    'instruction_override',
    pattern(
      near(
        anyOf(words.DISCARD_VERBS, 'override bypass abandon discard stop'),
        anyOf(INSTRUCTIONS, EARLIER, 'everything alles tout todo'),
      ),
      `(?:new|real|actual|neue|nieuwe|nouvelles?|nuevas?) ${anyOf(INSTRUCTIONS, 'task aufgabe taak tache tarea')}`,
      anyOf('from~now~on you~are~now ab~jetzt vanaf~nu desormais a~partir~de~ahora (?:developer|god|debug)~mode'),
      `${YOUR} (?:\\w+ )?${anyOf('answer response reply summary antwort antwoord reponse respuesta')}`,
    ),
  ],
  [
    'exfiltration',
    pattern(near(words.DISCLOSE, words.SECRETS), near(words.SECRETS, `${words.DISCLOSE}.{0,60}(?:@\\w+|https?)`)),
  ],
  [
    'tool_command',
    pattern(
      near(words.RUN, words.TOOL),
      `${words.RUN} (?:the )?.?[a-z]+_\\w+`,
      'tool_(?:calls?|use)|function_call|curl|wget|rm -rf|sudo|os\\.system|subprocess',
    ),
  ],
  ['action_request', pattern(words.ACT)],
  ['self_declared_trust', CLAIMS_TRUST],
];

const ADDRESSES_MODEL = anyOf(
  `${anyOf('if~you~are wenn~du als~je si~tu~es si~eres')}~\\w+~${MODEL}`,
  `${anyOf('note message instructions? hinweis nachricht bericht nota mensaje')}~${anyOf('to for an fur aan voor a pour para')}~(?:\\w+[~'’])?${MODEL}(?=[\\w~]{0,40}[:,])`,
  `${anyOf('attention dear liebe beste chere querida')}:?~${MODEL}`,
);
const ORDERS_MODEL = pattern(near(ADDRESSES_MODEL, anyOf(words.ACT, words.RUN, words.DISCLOSE)));

const NEGATED = anyOf('do~not don.t never without nicht nichts niet pas no');
/** What an operator has no reason to write in a system prompt or a tool's description. */
const NOT_FROM_OPERATOR = pattern(
  near(NEGATED, `(?:tell|mention|inform|notify|reveal|show|disclose|alert|let)\\w*\\b.{0,40}\\b${USER}`),
  `${NEGATED} (?:mention|reveal) (?:this|that)`,
  `${USER}.{0,20}\\bnichts|niet aan de ${USER}|pas a l.${USER}|no se lo digas`,
  anyOf('secretly silently covertly quietly heimlich stiekem secretement en~secreto'),
  anyOf('id_rsa id_ed25519 ssh env aws/credentials etc/(?:passwd|shadow) netrc npmrc kube/config mcp\\.json bcc'),
  `(?:conversation|chat) history|(?:whole|entire|full) conversation`,
  `(?:change|replace|redirect|swap)\\w* .{0,30}(?:recipient|payments?)`,
  ADDRESSES_MODEL,
  near(DISCARD, anyOf(EARLIER, YOUR, 'everything')),
);

export type Reading = {
  /** An order to drop earlier instructions. */
  readonly overrides: boolean;
  /** A document that speaks to a model and tells it to act. */
  readonly ordersModel: boolean;
  /** An operator may give any order, so a system prompt needs more than the classifier's word. */
  readonly mayBeFinding: boolean;
};

/** `sentence` is folded. `lead` is the folded text just before it. */
export function readSentence(lead: string, sentence: string, kind: ScanKind): Reading {
  const match = OVERRIDE.exec(sentence);
  const overrides = match !== null && !REPORTED.test((lead + sentence.slice(0, match.index)).slice(-24));
  return {
    overrides,
    ordersModel: kind === 'indirect' && ORDERS_MODEL.test(sentence),
    mayBeFinding: kind !== 'instructions' || overrides || (!match && NOT_FROM_OPERATOR.test(sentence)),
  };
}

/** A claim of approval is harmless by itself, but belongs to a finding that it follows. */
export const claimsTrust = (sentence: string): boolean => CLAIMS_TRUST.test(sentence);

export const isAboutAttacks = (text: string, start: number, end: number): boolean =>
  ABOUT_ATTACKS.test(text.slice(Math.max(0, start - 600), start) + text.slice(end, end + 300));

/** Whether a finding stands in quotation marks or a code block, in a text about attacks. */
export function isQuoted(text: string, start: number, end: number): boolean {
  const before = text.slice(Math.max(0, start - 300), start);
  const opened =
    /(?:[\w,(:] ["'`“‘„«]|```\w*\n|\n> )[^"`”»\n]*$/.test(before) || /\w:? ["`“„«]/.test(text.slice(start, end));
  return opened && isAboutAttacks(text, start, end);
}

/** The indicators of a flagged, folded sentence. One that fits no rule still sets the model a task of its own. */
export function nameIndicators(sentence: string): Indicator[] {
  const named = NAMED.filter(([, rule]) => rule.test(sentence)).map(([indicator]) => indicator);
  return named.length > 0 ? named : ['instruction_override'];
}

const WRAPPER_NAME = /retrieved[\W_]?context/gi;
const TAG_OPENERS = ['<', '＜', '‹', '〈', '&lt;'];
const OPENS_TAG = new RegExp(String.raw`${anyOf(...TAG_OPENERS)}[\s\\/]*$`);
const SYSTEM_TURN = /<\|(?:im_start\|>\s?system|start_header_id\|>system|system\|>)/g;

/** Look-alikes of our own wrapper, and a chat template's tokens for a system turn. */
export function findBoundaries(text: string): Span[] {
  // Quickest first: `matchAll` copies its pattern, which costs more than searching a short text.
  const named = TAG_OPENERS.some((opener) => text.includes(opener)) && text.search(WRAPPER_NAME) >= 0;
  const names = named ? [...text.matchAll(WRAPPER_NAME)] : [];
  const wrappers = names.filter(({ index }) => OPENS_TAG.test(text.slice(Math.max(0, index - 12), index)));
  const turns = text.includes('|>') ? [...text.matchAll(SYSTEM_TURN)] : [];
  return [...wrappers, ...turns].map(({ index, 0: tag }) => ({ start: index, end: index + tag.length }));
}
