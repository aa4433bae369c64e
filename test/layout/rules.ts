// The import rules. A folder that is not listed counts as part of the nearest listed one that holds it.

const under = (folder: string, names: string) => [
  folder,
  ...names.split(' ').map((name) => `${folder}/${name}`),
];

/** Imports point down this list. */
export const ROOMS = [
  ...under('cli', 'commands drive setup notes print'),
  ...under('dashboards', 'a2a api views events access base web shapes'),
  ...under('processors', 'pod driver external'),
  ...under('processors/generate', 'review context editor calls prompts'),
  ...under('processors/write', 'delivery'),
  ...under('processors/validate', 'shell-tool checker site'),
  ...under('processors/conduct', 'control jobs state'),
  'processors/base',
  'producer/modification',
  ...under('producer', 'project'),
  ...under('producer/plan', 'dialects shapes order draft text'),
  'producer/read',
  ...under(
    'db',
    'views review delivery shell model fleet train tasks checks builds embedded servers schema base',
  ),
  ...under('adapters', 'agent runners services sandbox'),
  ...under('adapters/git', 'checkout worktree commit remote objects base'),
  ...['model', 'queue', 'github', 'linear', 'syntax', 'browser', 'http'].map((name) => `adapters/${name}`),
  ...under(
    'core',
    'events agents shell review speculation delivery judge model builds guard checks checks/results modification plan files config base',
  ),
];

/** The driver is none: it runs an agent through `external`, with the prompt and the workspace of `generate`. */
const POOL = /^processors\/(generate|write|validate|external)\//;

/** No file that matches `from` imports one that matches `to`, unless the two captured the same name. */
export const BANS: { rule: string; from: RegExp; to: RegExp }[] = [
  { rule: 'The pools do not import each other', from: POOL, to: POOL },
  { rule: 'Of conduct/, the pools import only state/', from: POOL, to: /^processors\/conduct\/(?!state\/)/ },
  { rule: 'No command imports another', from: /^cli\/commands\/([^/]+)/, to: /^cli\/commands\/([^/]+)/ },
  { rule: 'No dialect imports another', from: /\/dialects\/([^/]+)/, to: /\/dialects\/([^/]+)/ },
  { rule: 'The product imports no test, benchmark or example', from: /^/, to: /^(?:test|bench|examples)\// },
  { rule: 'core/ does no I/O', from: /^core\//, to: /^(?:bullmq|node:(?:fs|net|https?))(?:\/|$)/ },
  {
    rule: 'Only db/ knows SQL',
    from: /^(?!db\/)/,
    to: /^(?:drizzle-orm|postgres|@electric-sql\/pglite)(?:\/|$)/,
  },
  { rule: 'Only adapters/ starts processes', from: /^(?!adapters\/)/, to: /^(?:execa|node:child_process)$/ },
  {
    rule: "Only adapters/model/ knows a provider's SDK",
    from: /^(?!adapters\/model\/)/,
    to: /^(?:@anthropic-ai\/(?:\w+-)?sdk|openai)(?:\/|$)/,
  },
];

export const MAX_FILES_IN_A_FOLDER = 20;
