// Text that an attacker may have written, shown so that nothing in it hides.
import type { ReactNode } from 'react';
import { visible } from '../../../src/text/inert.ts';

/** Characters outside plain ASCII, and enough white space to push the rest out of view. */
const UNUSUAL = /[ \t\n]{40,}|(?:\n[ \t]*){5,}|[^\n\t -~]+/g;
const ODD_SPACE = /[\p{Zs}\u2800]/u;
const TAGS = /[\u{e0020}-\u{e007e}]/gu;
const LATIN_OR_DIGIT = /[a-z\d]/i;
const LATIN_TWIN = /[\p{Script=Cyrillic}\p{Script=Greek}\p{Script=Armenian}\p{Script=Cherokee}]/u;

const codeOf = (character: string): string =>
  `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;

const isHidden = (character: string): boolean => visible(character) !== character || ODD_SPACE.test(character);

/** Tag characters spell ASCII that a model reads and a person does not see. */
function hiddenLabel(characters: readonly string[]): string {
  const tags = characters.join('').match(TAGS) ?? [];
  if (tags.length < characters.length) return characters.map(codeOf).join(' ');
  return `hidden: ${tags.map((tag) => String.fromCodePoint((tag.codePointAt(0) ?? 0) - 0xe0000)).join('')}`;
}

function revealed(run: string, at: number, marksLetters: boolean): ReactNode[] {
  const groups: { hidden: boolean; characters: string[] }[] = [];
  for (const character of run) {
    const hidden = isHidden(character);
    const last = groups.at(-1);
    if (last?.hidden === hidden) last.characters.push(character);
    else groups.push({ hidden, characters: [character] });
  }
  return groups.map(({ hidden, characters }, i) => {
    const key = `${at} ${i}`;
    if (hidden)
      return (
        <span key={key} className="unseen" title="Characters that do not show">
          {hiddenLabel(characters)}
        </span>
      );
    if (!marksLetters) return characters.join('');
    return (
      <bdi
        key={key}
        className="foreign"
        title="Not plain ASCII"
        data-codes={characters.length <= 3 ? characters.map(codeOf).join(' ') : 'not ASCII'}
      >
        {characters.join('')}
      </bdi>
    );
  });
}

/** With `strict`, for a value that steers a call, every letter outside ASCII is marked. */
export function Exact({ text, strict = false }: { text: string; strict?: boolean }) {
  const pieces: ReactNode[] = [];
  let done = 0;
  for (const { 0: run, index } of text.matchAll(UNUSUAL)) {
    pieces.push(text.slice(done, index));
    done = index + run.length;
    const mixesAlphabets = LATIN_TWIN.test(run) && LATIN_OR_DIGIT.test(text.charAt(index - 1) + text.charAt(done));
    if (/^[ \t\n]/.test(run)) {
      pieces.push(
        <span key={index} className="unseen">
          {run.length} blank characters
        </span>,
        run.includes('\n') ? '\n' : ' ',
      );
    } else pieces.push(revealed(run, index, strict || mixesAlphabets));
  }
  return (
    <bdi dir="ltr">
      {pieces}
      {text.slice(done)}
    </bdi>
  );
}

export const Code = ({ text }: { text: string }) => (
  <code>
    <Exact text={text} />
  </code>
);
