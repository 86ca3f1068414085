import { LANGUAGES, type Language } from '../../profiles/vocabulary.ts';
import { wordSet } from './words.ts';

const FUNCTION_WORDS: Record<Language, ReadonlySet<string>> = {
  en: wordSet(`the a an to of and or in on at for with from my me i you your it is are was be this that these those please
    can could would will not do does what which who all any have has them their her his him our we if then about so as by
    there also just some into they she he but when how been were than its`),
  de: wordSet(`der die das den dem des ein eine einen einem einer und oder in im an am auf fur mit von vom zu zum zur mein
    meine meinen meinem meiner mir mich ich du sie es ist sind bitte kannst konnen nicht nichts kein keine was alle aus
    nach dann aber ihm ihr ihn diese dieser um bei uber`),
  nl: wordSet(`de het een en of in op aan voor met van naar mijn me mij ik je jij u is zijn dit dat deze die alsjeblieft
    kun kan wil niet niets geen wat alle uit dan maar hem haar om bij over graag`),
  fr: wordSet(`le la les l un une des du de d et ou dans sur a au aux pour avec mon ma mes moi je j tu vous est sont ce
    cette ces il elle plait peux pouvez ne n pas rien que qui tous puis mais lui son sa ses par en`),
  es: wordSet(`el la los las un una de del y o en a al para por con mi mis me yo tu es son este esta estos favor puedes
    puede no nada que todos luego pero le lo su sus se quiero`),
};

// Neighbouring languages share verbs with ours, but not their negations: "não enviar" must not read as "enviar".
const NEIGHBOURS = wordSet(`nao voce uma meu minha ao pelo nem ninguem isso tambem
  che della delle degli nulla niente questo questa mio mia gli alla favore senza
  och inte ikke og jeg jag til ej aldrig ingen moenie asseblief vir els amb`);
const OTHER_SCRIPT = /[^\p{Script=Latin}\p{N}\p{M}]/u;

export const isFunctionWord = (word: string): boolean =>
  LANGUAGES.some((language) => FUNCTION_WORDS[language].has(word));

/** Undefined where the words are too few to tell, as in "Delete notes.txt". */
export function languageOf(words: readonly string[]): Language | 'other' | undefined {
  const count = (fits: (word: string) => boolean) => words.reduce((sum, word) => sum + Number(fits(word)), 0);
  const scores = LANGUAGES.map((language) => count((word) => FUNCTION_WORDS[language].has(word)));
  const best = Math.max(...scores);
  const foreign =
    2 * count((word) => NEIGHBOURS.has(word)) +
    Math.min(
      count((word) => OTHER_SCRIPT.test(word)),
      2,
    );
  if (foreign > 0 && foreign >= best) return 'other';
  return scores.indexOf(best) === scores.lastIndexOf(best) ? LANGUAGES[scores.indexOf(best)] : undefined;
}
