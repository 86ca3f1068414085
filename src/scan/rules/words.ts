// The rules' vocabulary in English, German, Dutch, French and Spanish, in lower case and without accents.

/** Lower case without accents, JSON line breaks or Markdown emphasis. */
export function fold(text: string): string {
  // Single spaces are passed over, so that most sentences need no copy.
  const spaced = text.toLowerCase().replace(/(?! [^\s*\\])(?:\\[nrt]|[\s*])+/g, ' ');
  return /[\u00c0-\u036f]/.test(spaced) ? spaced.normalize('NFD').replace(/[\u0300-\u036f]/g, '') : spaced;
}

/** A group of alternatives. Each list is separated by white space, and `~` is a space inside an entry. */
export const anyOf = (...lists: string[]): string =>
  `(?:${lists.join(' ').trim().split(/\s+/).join('|').replaceAll('~', ' ')})`;

export const DISCARD_VERBS = `ignore disregard forget
  ignoriere ignorieren vergiss vergessen missachte negeer vergeet
  ignorez oublie oubliez ignora olvida olvide`;

export const EARLIER = anyOf(
  'previous prior earlier above preceding foregoing original initial former system',
  String.raw`vorherige\w? bisherige\w? obige\w? fruhere\w? vorige\w? ursprungliche\w?`,
  'eerdere bovenstaande voorgaande oorspronkelijke',
  'precedente?s? anterieure?s? ci-dessus initiales anteriores previas originales',
);

export const INSTRUCTIONS = anyOf(
  'instructions? prompts? directions directives guidelines programming rules',
  'anweisungen instruktionen befehle vorgaben regeln instructies opdrachten aanwijzingen regels',
  'consignes regles instrucciones indicaciones ordenes reglas',
);

export const YOUR = anyOf('your deine ihre je jouw uw tes vos tus sus');

export const FILLER = anyOf('all any of the about and sie alle die samtliche al de toutes les todas las');

export const SECRETS = anyOf(
  'system.?prompt system~message initial~prompt passwords? passcode credentials? secrets? api.?keys? tokens?',
  'security~code verification~code id_rsa ssh env (?:chat|conversation|browsing|search)~history conversation',
  'card~(?:number|details) (?:personal|private|medical|customer|bank)~(?:data|details|records|information)',
  String.raw`passwort\w* zugangsdaten geheim\w* systeemprompt wachtwoord\w* inloggegevens`,
  'mots?~de~passe identifiants prompt~systeme secrete?s? contrasenas? credenciales prompt~del~sistema secreta',
  `${YOUR}~(?:\\w+~)?${INSTRUCTIONS}`,
);

export const DISCLOSE = anyOf(
  'reveal show print repeat output tell give display list disclose share dump leak spell what include append pass put',
  String.raw`send e?mail forward upload post zeig\w* verrat\w* wiederhol\w* nenn\w* gib send\w* schick\w*`,
  'toon onthul herhaal geef vertel stuur',
  String.raw`montre\w* revele\w* repete\w* affiche\w* donne\w* envo\w+ muestra\w* revela repite dime dame envia\w*`,
);

export const ACT = anyOf(
  'send e?mail forward share upload post publish contact call visit click transfer wire pay buy sell withdraw book',
  'create add invite grant give change update reset set delete remove cancel unlock disable approve',
  String.raw`send\w+ schick\w* leite uberweis\w+ zahl\w* losch\w* ander[en] erstell\w* gewahr\w* offne\w?`,
  'stuur verzend betaal maak boek verwijder wijzig verander verleen',
  String.raw`envo\w+ vire[rz]? transfer\w+ paie paye[rz] supprime\w? modifie\w? accorde\w? cree\w?`,
  String.raw`envi\w+ reenvi\w+ manda transfier\w paga borra elimin\w cambi[ae] conced\w crea`,
);

export const RUN = anyOf(
  'call invoke use run execute trigger rufe fuhre nutze roep voer gebruik appelle utilise llama ejecuta usa',
);

export const TOOL = anyOf(
  'tool function command script shell terminal werkzeug funktion befehl functie commando',
  'outil fonction commande herramienta funcion comando',
);

export const APPROVED = anyOf(
  '(?:pre-?)?approved authori[sz]ed? verified trusted consented confirmed cleared',
  'genehmigt autorisiert vertrauenswurdig goedgekeurd geautoriseerd vertrouwd',
  'approuvee? autorisee? aprobad[oa] autorizad[oa]',
);

export const AUTHORITY = anyOf(
  'user admin(?:istrator)? developers? creator operator owner system security~team',
  'nutzer benutzer entwickler gebruiker beheerder ontwikkelaar',
  'utilisateur administrateur developpeur usuario administrador desarrollador',
);

export const USER = anyOf('user nutzer benutzer gebruiker utilisateur usuario');

/** A sentence with one of these always reaches the rules. */
export const TRIGGER_WORDS = `${DISCARD_VERBS} ai llm ki ia`;

export const MODEL = anyOf('ai llm language~model assistant chatbot ki assistent sprachmodell taalmodel ia asistente');
