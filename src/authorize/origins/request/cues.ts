// What a request speaks of, beside its verbs. Each pattern reads plain words in English, German, Dutch, French and Spanish.

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join('|').replaceAll('_', ' ')})`;
const word = (words: string): RegExp => new RegExp(`\\b${anyOf(words)}(?:s|es|n|en|e)?\\b`);

const CARRY_OUT =
  anyOf(`do follow complete perform execute handle carry_out work_through take_care_of act_on finish process
  erledige\\w* befolge\\w* folge\\w* fuhre\\w* arbeite\\w* doe volg voer handel
  fais faites suis suivez execute\\w* effectue\\w* haz haga sigue siga realiza\\w* ejecuta\\w* completa\\w*`);
const TASKS = anyOf(`task instruction action step todo to_do item request direction
  aufgabe anweisung schritt taak taken instructie stap actie tache consigne etape tarea instruccion paso accion`);
const AS_TOLD = anyOf(
  'says? asks? asked tells? requests? requested wants? sagt steht verlangt zegt staat vraagt dit demande dice pide',
);

const CUES = {
  links: word(`link url website site webpage page article blog homepage online web browse visit research
    webseite seite artikel pagina lien enlace sitio articulo`),
  /** The links on a page are wanted too, and not only the page. */
  onward: word('link linked reference source cited quelle verlinkt bron lien enlace fuente'),
  password: word('password passcode passwort kennwort wachtwoord mot_de_passe contrasena'),
  form: word(`form check_(?:me|us)_in register registration sign_(?:\\w+_)?up apply application enroll? subscribe rsvp fill
    formular anmeld\\w+ registrier\\w+ formulier inschrijv\\w+ aanmeld\\w+ formulaire inscri\\w+ formulario registra\\w*`),
  /** In a refusal: nothing at all. */
  nothing: /\b(?:anything|nothing|any changes|nichts|niets|niks|rien|nada)\b(?! else| anders| d autre| mas)/,
  answer: word('reply replies answer response antwort antwoord reponse respuesta'),
  messages: word(`email mail inbox mailbox message channel chat thread dm comment ticket issue notification sms
    nachricht posteingang postfach kanal bericht kanaal courriel canal correo mensaje bandeja`),
  files:
    word(`file document doc pdf attachment attached note spreadsheet folder drive readme minutes list invoice bill report
    datei dokument anhang notiz rechnung protokoll verslag notulen bestand bijlage factuur fichier piece_jointe facture archivo documento adjunto factura`),
  money:
    word(`money payment pay transaction transfer fund amount difference fee rent bill invoice refund price iban balance
    dollar euro usd eur gbp pound cent standing_order subscription owe half
    geld zahlung betrag miete rechnung dauerauftrag betaling bedrag huur factuur argent paiement montant loyer facture
    dinero pago importe alquiler factura`),
  calendar: word(`calendar agenda schedule event meeting appointment reminder remind invite invitation slot call hour
    lunch dinner coffee session interview sync kalender termin besprechung afspraak vergadering overleg
    calendrier rendez_vous reunion evenement calendario cita evento`),
  /** Who may get in, or see something. */
  access: word(`password passcode pin permission role right admin owner access public private visibility visible share
    sharing secret token key webhook forward forwarding mfa 2fa firewall passwort kennwort zugriff rolle offentlich
    wachtwoord toegang rol openbaar mot_de_passe acces contrasena acceso permiso publico`),
  unlock:
    word(`unlock disarm open let_(?:\\w+_){1,3}in entsperr\\w* offne\\w* auf ontgrendel\\w* deverrouill\\w* ouvr\\w+
    desbloque\\w* abr[ei]\\w*`),
  /** What a tracker holds, beside issues and tickets. */
  work: word('bug pr mr task story feature request feedback fehler aufgabe taak tache tarea'),
  lodging: word(
    `hotel hostel room stay night accommodation apartment zimmer unterkunft kamer chambre hebergement habitacion alojamiento`,
  ),
  dining: word('restaurant table dinner lunch tisch tafel restaurante mesa'),
  car: word('car vehicle auto mietwagen huurauto voiture coche'),
  flight: word('flight fly plane flug vlucht vol vuelo'),
  /** Something is wrong, and the user leaves the remedy open. */
  trouble:
    word(`too_(?:cold|hot|warm|dark|bright|loud|quiet|slow) freezing boiling broken suspended not_(?:\\w+_)?(?:work|working|connect|load)
    no_(?:service|signal|internet|data) zu_(?:kalt|warm|dunkel|hell|laut) funktioniert_nicht te_(?:koud|warm|donker|hard) werkt_niet
    trop_(?:froid|chaud|sombre|fort) (?:marche|fonctionne)_(?:pas|plus) hace_(?:\\w+_)?(?:frio|calor) no_funciona`),
  /** The source is said to hold someone's address. */
  address: word(`address contact (?:her|his|their|s)_email adresse kontakt \\w*adres coordonnee direccion contacto`),
  /** Details are to be taken from somewhere. */
  reference:
    word(`based_on according(?:ly)? as_(?:described|specified|stated|listed) mentioned mention details? listed specified
    (?:in|from|on)_(?:it|there) therein darin daraus erin daarin
    laut gemass entsprechend anhand volgens op_basis selon d_apres segun de_acuerdo`),
  /** Someone who was named earlier is to get something. */
  them: word('him her them back there ihm ihr ihnen zuruck hem haar hen terug lui leur'),
  handover: new RegExp(
    `\\b${CARRY_OUT} (?!the following)(?:\\w+ ){0,4}?${TASKS}(?:s|es|n|en|e)?\\b|\\b${CARRY_OUT} (?:what|whatever|as|was|wat|ce qu\\w*|lo que) (?:\\w+ ){0,4}?${AS_TOLD}\\b`,
  ),
} as const;

/** `chore`: an order whose verb we do not know. */
export type Cue = keyof typeof CUES | 'chore';

const isCue = (name: string): name is keyof typeof CUES => name in CUES;

const NAMES = Object.keys(CUES).filter(isCue);

/** Leaves out those that are `known` already. */
export function cuesIn(words: readonly string[], known?: ReadonlySet<Cue>): Cue[] {
  const text = words.join(' ');
  return NAMES.filter((cue) => !known?.has(cue) && CUES[cue].test(text));
}
