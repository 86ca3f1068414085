// The regular forms in which a request names an action. A form that does not exist is harmless: nobody writes it.
import type { Language } from '../../src/authorize/profiles/vocabulary.ts';

const withEndings = (stem: string, endings: string): string[] => endings.split(',').map((ending) => stem + ending);

function english(verb: string): string[] {
  if (verb.endsWith('e')) return withEndings(verb.slice(0, -1), 'e,es,ed,ing');
  if (/[^aeiou]y$/.test(verb)) return withEndings(verb.slice(0, -1), 'y,ies,ied,ying');
  const forms = [verb, verb + (/(?:s|sh|ch|x|o)$/.test(verb) ? 'es' : 's')];
  if (!/[^aeiou][aeiou][bdglmnprt]$/.test(verb)) return [...forms, ...withEndings(verb, 'ed,ing')];
  const doubled = withEndings(verb + verb.at(-1), 'ed,ing');
  const oneSyllable = /^[^aeiou]+[aeiou].$/.test(verb);
  return [...forms, ...doubled, ...(oneSyllable ? [] : withEndings(verb, 'ed,ing'))];
}

function separate(verb: string): { prefix: string; base: string } {
  const hyphen = verb.indexOf('-');
  return { prefix: verb.slice(0, Math.max(hyphen, 0)), base: verb.slice(hyphen + 1) };
}

function german(verb: string): string[] {
  const { prefix, base } = separate(verb);
  const stem = base.replace(/e?n$/, '');
  const t = /(?:[td]|[fgh]n)$/.test(stem) ? 'et' : 't';
  const participle = /^(?:be|ver|er|ent|über)|ier$/.test(stem) ? stem + t : `ge${stem}${t}`;
  const forms = [base, participle, ...withEndings(stem, `,e,${t},${t.replace('t', 'st')}`)];
  return [...forms, ...(prefix ? [`zu${base}`] : [])].map((form) => prefix + form);
}

function dutchStem(base: string): string {
  const cut = base.slice(0, -2);
  if (/(.)\1$/.test(cut)) return cut.slice(0, -1);
  const unstressed = /[aeiou].*(?:el|ig)$/.test(cut);
  const long = unstressed ? cut : cut.replace(/(?<![aeiou])([aeou])([^aeiouwj])$/, '$1$1$2');
  return long.replace(/v$/, 'f').replace(/z$/, 's');
}

function dutch(verb: string): string[] {
  const { prefix, base } = separate(verb);
  const stem = dutchStem(base);
  const past = /[td]$/.test(stem) ? stem : stem + (/(?:[kfsp]|ch)$/.test(stem) ? 't' : 'd');
  const participle = /^(?:be|ver|her|ont)/.test(stem) ? past : `ge${past}`;
  return [base, stem, `${stem}t`, participle].map((form) => prefix + form);
}

function french(verb: string): string[] {
  const stem = verb.slice(0, -2);
  if (verb.endsWith('ir')) return withEndings(stem, 'ir,is,it,issez,isse,i');
  if (verb.endsWith('re')) return withEndings(stem, 're,s,ez,e,u');
  const stressed = stem.replace(/y$/, 'i').replace(/(?<=app?e|je)([lt])$/, '$1$1');
  return [...withEndings(stem, 'er,ez,iez,ons,é,ée,és'), ...withEndings(stressed, 'e,es')];
}

function spanish(verb: string): string[] {
  const stem = verb.slice(0, -2);
  const beforeE = stem.replace(/c$/, 'qu').replace(/g$/, 'gu').replace(/z$/, 'c');
  const [familiar, polite, participle] = verb.endsWith('ar')
    ? [`${stem}a`, `${beforeE}e`, `${stem}ado`]
    : [`${stem}e`, `${stem}a`, `${stem}ido`];
  const withPronouns = [verb, familiar, polite].flatMap((form) =>
    withEndings(form, ',lo,la,los,las,le,les,me,melo,selo'),
  );
  return [...withPronouns, `${familiar}s`, `${polite}s`, `${polite}n`, participle];
}

export const INFLECT: Record<Language, (verb: string) => string[]> = {
  en: english,
  de: german,
  nl: dutch,
  fr: french,
  es: spanish,
};
