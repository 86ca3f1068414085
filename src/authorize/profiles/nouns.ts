// What the words of a tool's name say beside its verb.
import { WordSet } from './words.ts';

/** Verbs that names mostly use as nouns, as in `order_search`. A plain verb elsewhere in the name wins over them. */
export const ALSO_NOUNS =
  new WordSet(`email mail message text sms dm post comment reply tweet order book purchase checkout
  transfer charge refund payout deposit trade bid shop exchange schedule draft record log file note label tag flag
  link rate commit release build test call contact alert request report vote invite access backup block input type
  format plan answer stash stage store list view query check count preview filter diff estimate forecast new go
  fund wire tip place return load scale ship poll cat sum measure sleep transition rollout heat react group bookmark
  meet serve seek render pull blame`);

/** A name without a verb that ends in one of these asks for a report. */
export const REPORTS =
  new WordSet(`status info information detail history stat statistic summary metadata meta overview log
  tree snapshot screenshot balance price quote forecast weather time date news metric usage availability health
  version help doc documentation schema definition reference diagnostic whoami me insight analytic trend direction
  distance elevation exists calculator wikipedia retriever finder reader viewer blame matrix autocomplete suggestion
  recommendation catalog capability guide example pwd datetime faq total instruction reflog state map locator inventory busy arxiv kb knowledgebase`);

/** These make a report even of a name such as `order_status`. */
export const STATES = new WordSet(
  'status info information detail history stat statistic metadata exists locator rate price',
);

export const MONEY = new WordSet(`payment money fund transaction transfer payout refund charge invoice order purchase
  subscription booking reservation trade bill checkout wire payee beneficiary coupon voucher loan deposit withdrawal
  credit`);

export const ACCESS =
  new WordSet(`permission role password credential secret token apikey acl privilege admin collaborator
  access firewall webhook mfa ownership owner sudo iam oauth forwarding`);

/** Whatever is done to these stays in the user's own space, even if the name also speaks of mail or money. */
export const OWN_SPACE = new WordSet(
  'draft cart basket wishlist label tag folder template reminder category attachment',
);

export const SECRETS = new WordSet('secret password credential apikey keychain passphrase token cookie totp');
export const MESSAGES = new WordSet(`email mail gmail inbox mailbox message chat sms dm tweet post comment reply thread
  conversation notification discussion slack`);
/** What others read as soon as it exists. */
export const PUBLIC = new WordSet(
  'issue pr gist comment review post tweet discussion announcement message reply release',
);
export const PEOPLE = new WordSet('user member participant attendee guest people person');
export const WEB = new WordSet('web webpage website url internet http https browser bing duckduckgo tavily serp');
export const FILES = new WordSet('file document doc pdf attachment notebook');
export const MEMORY = new WordSet('memory observation');
export const SHELLS = new WordSet(`bash shell sh zsh powershell terminal repl interpreter python subprocess ssh cli cmd
  sandbox`);
export const DATABASES = new WordSet(`sql db database graphql cypher soql sqlite mysql postgres postgresql pg bigquery
  snowflake clickhouse duckdb`);
export const HTTP = new WordSet('http https api rest request curl fetch');
export const AGENTS = new WordSet('agent subagent coworker');
export const PLANS = new WordSet('plan todo scratchpad');
export const DEVICES = new WordSet(`light lamp thermostat temperature brightness volume fan blind cover curtain window
  heating climate tv speaker vacuum oven valve device`);
export const LOCKS = new WordSet('door garage gate lock alarm');
