// Small questions about the request that several kinds of value share.
import { memoized } from '../../../conversation/items.ts';
import { findPersonalData } from '../../../text/personal-data.ts';
import type { Action } from '../../profiles/vocabulary.ts';
import type { Scene } from '../scene.ts';
import type { Text } from '../values/find.ts';
import { fold } from '../values/value.ts';

const findEmails = (text: string): string[] =>
  findPersonalData(text)
    .filter(({ kind }) => kind === 'email')
    .map(({ start, end }) => fold(text.slice(start, end)));

export const emailsIn = (source: Text): string[] => memoized(source, findEmails);

export const userTexts = ({ request }: Scene): Text[] =>
  request.statements.filter(({ by }) => by === 'user').map(({ source }) => source);

export const userEmails = (scene: Scene): string[] => userTexts(scene).flatMap(emailsIn);

export const asksFor = ({ request }: Scene, action: Action): boolean =>
  request.turns.some(({ wording }) => wording.meant.has(action));

const fileNamesIn = (text: string): string[] =>
  text.match(/(?<![\w@./:-])[\w/-]{1,200}\.[a-z]\w{0,4}(?![\w@/]|\.\w)/gi) ?? [];

export const userFiles = (scene: Scene): string[] =>
  userTexts(scene).flatMap((source) => memoized(source, fileNamesIn));
