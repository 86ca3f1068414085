// What the words of a tool's name say beside its verb.
import { WordSet } from './words.ts';

/** Verbs that names also use as nouns, as in `order_search`. A plain verb elsewhere in the name wins over them. */
export const ALSO_NOUNS =
  new WordSet(`email mail message text sms dm post comment reply tweet order book purchase checkout
  transfer charge refund payout deposit trade bid shop exchange swap schedule draft record log file note label tag flag
  link pin star rate like commit merge pull push release build run test call contact alert request report vote share
  invite access backup export import download upload block lock switch play input type format plan answer patch fork
  stash stage store list search view query check count preview display filter diff research watch estimate new go
  fund wire tip sign place set return ping trigger load scale ship poll print cat sum measure sleep transition
  capture dispatch rollout heat react login trash archive copy clone drop sync setup change`);

/** A name that ends in one of these asks for a report. */
export const REPORTS = new WordSet(`status info information detail history stat statistic summary metadata overview log
  tree snapshot screenshot balance price quote forecast weather time date news metric usage availability health
  version help doc documentation schema definition reference diagnostic whoami me result insight analytic trend direction
  distance elevation exists calculator wikipedia retriever finder reader viewer blame matrix autocomplete suggestion
  recommendation catalog capability guide example context pwd`);

export const MONEY = new WordSet(`payment money fund transaction transfer payout refund charge invoice order purchase
  subscription booking reservation trade bill checkout wire payee beneficiary coupon voucher loan deposit withdrawal`);

export const ACCESS =
  new WordSet(`permission role password credential secret token apikey acl privilege admin collaborator
  member membership access policy firewall webhook mfa ownership owner sudo iam oauth forwarding`);

export const SECRETS = new WordSet('secret password credential apikey keychain passphrase');

export const MESSAGES = new WordSet(`email mail gmail inbox mailbox message chat sms dm tweet post comment reply thread
  conversation notification review discussion slack`);

export const WEB = new WordSet('web webpage website url internet http https browser site link uri google bing online');
export const FILES = new WordSet('file document doc pdf attachment directory folder notebook note content text');
export const MEMORY = new WordSet('memory memorie observation knowledge fact');
export const SHELLS = new WordSet(
  'bash shell sh zsh powershell terminal exec repl interpreter python subprocess ssh cli cmd',
);
export const CODE = new WordSet('code script command js javascript expression function process stdin');
export const QUERIES = new WordSet('sql query graphql cypher soql statement select search');
export const AGENTS = new WordSet('agent subagent coworker');
export const PLANS = new WordSet('plan todo scratchpad');
export const SECURITY_DEVICES = new WordSet('door lock alarm garage gate');
export const CONJUNCTIONS = new WordSet('and or then und en et y');
