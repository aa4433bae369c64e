import type { Failure } from '../base/failure.ts';
import type { Provider } from '../config/providers.ts';

/** A call that gave no reply. */
export interface ModelFault {
  /**
   * `credentials`: a cloud's chain gave none. `request`: it could not be sent. `connection`: no response
   * came. `response`: an error did.
   */
  stage: 'credentials' | 'request' | 'connection' | 'response' | 'stream';
  status: number | null;
  /** The API's error type, such as `overloaded_error`. */
  type: string | null;
  /** The API's error code or the system's, such as `ECONNREFUSED`. */
  code: string | null;
  /** One line, without the key. */
  message: string;
  retryAfterMs: number | null;
}

export type FaultDecision =
  | { type: 'outage'; reason: string; retryAfterMs: number | null }
  | { type: 'stop'; problem: string; remedy: string }
  | { type: 'failure'; failure: Failure };

/** What a user should check, for each provider. */
const SETTINGS: Record<Provider, { key: string; address: string }> = {
  anthropic: { key: 'ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN', address: 'ANTHROPIC_BASE_URL' },
  bedrock: { key: 'your AWS credentials or AWS_BEARER_TOKEN_BEDROCK', address: 'AWS_REGION' },
  vertex: {
    key: 'your Google credentials (`gcloud auth application-default login`)',
    address: 'CLOUD_ML_REGION and ANTHROPIC_VERTEX_PROJECT_ID',
  },
  foundry: { key: 'ANTHROPIC_FOUNDRY_API_KEY or your Azure sign-in', address: 'ANTHROPIC_FOUNDRY_RESOURCE' },
  openai: { key: 'OPENAI_API_KEY', address: 'OPENAI_BASE_URL' },
};

const OUTAGE_STATUSES = [429, 502, 503, 529];
const RETRIABLE_STATUSES = [408, 409, 424, 425, 499];
const UNREACHABLE =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)(UNREACH|DOWN)|ETIMEDOUT|UND_ERR_CONNECT_TIMEOUT)$/;
const BAD_TLS = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|ERR_SSL_WRONG_VERSION/;
const PROXY_STATUS = /Proxy (?:response|Authentication Required) \((\d+)\)/;
/** These come as a 429 too, and no wait would mend them. */
const SPENT_CODE = /spend_limit|insufficient_quota|budget_exceeded/;
const NO_CREDIT = /credit balance|usage limits?\b|spend[ _]limit|billing|organization_on_hold/i;
const TOO_LONG =
  /(prompt|input) is too long|exceeds? (the )?(available )?context|context[ _]length|max_model_len/i;
const UNKNOWN_MODEL =
  /^model:|\b(invalid|unknown|unsupported|no such) model|model[ _]not[ _]found|DeploymentNotFound|not a valid model|model identifier is invalid|\bmodel\b.{0,80}(not found|does not exist)/i;
/** Bedrock's answer where an account has not been given a model. */
const WITHHELD_MODEL =
  /access to the model|model access is denied|not available for this account|perform: bedrock:InvokeModel/i;
const UNFIT_MODEL = /^tools\.\d|does not support tool|tool choice requires|--jinja|on-demand throughput/i;
const ACCOUNT =
  /\b(organi[sz]ation|account|subscription|api[ -]key|terms of service|data retention|use case details|countries|operation not allowed)\b/i;
const PARAMETER =
  /unsupported|not (currently )?(supported|permitted|allowed|available|enabled)|(does not|doesn't) support|deprecated|(unknown|unrecogni[sz]ed|unexpected|invalid|extraneous) (\w+ )?(param|field|argument|key|value|beta)|^\W?(thinking|output_config|stream_options|tool_choice)\b|effort\b|anthropic[-_](version|beta)/i;

/** An error in mid-stream has a type but no status. Bedrock's types are its own. */
const STATUS_OF_TYPE: Record<string, number> = {
  invalid_request_error: 400,
  validationException: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  rate_limit_error: 429,
  throttlingException: 429,
  serviceUnavailableException: 503,
  overloaded_error: 529,
};

export function isUnknownModel({ status, code, message }: ModelFault): boolean {
  if (status === 403) return WITHHELD_MODEL.test(message);
  if (status === 404) return !/workspace/i.test(message);
  return status === 400 && (UNKNOWN_MODEL.test(message) || UNKNOWN_MODEL.test(code ?? ''));
}

export function classifyFault(
  fault: ModelFault,
  model: string,
  provider: Provider = 'anthropic',
): FaultDecision {
  const status = fault.status ?? STATUS_OF_TYPE[fault.type ?? ''] ?? null;
  const { message, retryAfterMs } = fault;
  const said = status === null ? message : `${status} ${message}`;
  const fail = (failureClass: Failure['class'], cause: string): FaultDecision => ({
    type: 'failure',
    failure: { class: failureClass, cause: 'provider', message: `${cause} (${said}).`, detail: '' },
  });

  const isProxyDown = PROXY_STATUS.exec(message)?.[1]?.startsWith('5');
  if (fault.stage !== 'stream' && (UNREACHABLE.test(fault.code ?? '') || isProxyDown)) {
    const remedy = `Check the network, HTTPS_PROXY and ${SETTINGS[provider].address}`;
    return { type: 'outage', reason: `The model's API cannot be reached (${said}). ${remedy}`, retryAfterMs };
  }
  const stop = explainStop({ ...fault, status }, model, provider);
  if (stop) return { type: 'stop', problem: `${stop[0]} (${said}).`, remedy: `${stop[1]}.` };

  if (status === null || status < 300) return fail('transient', "The model's reply broke off");
  if (isTooLong({ ...fault, status })) {
    const tooLong = `The request was too long for ${model} (${said}). Lower maxContextTokens.`;
    return {
      type: 'failure',
      failure: { class: 'permanent', cause: 'length', message: tooLong, detail: '' },
    };
  }
  if (OUTAGE_STATUSES.includes(status)) {
    const state = status === 429 ? 'is limiting the rate of requests' : 'is unavailable';
    return { type: 'outage', reason: `The model's API ${state} (${said})`, retryAfterMs };
  }
  if (mayPass(status)) return fail('transient', "The model's API failed");
  return fail('permanent', "The model's API rejected the request");
}

/** The cause and the remedy, for a fault that every task would meet. */
function explainStop(fault: ModelFault, model: string, provider: Provider): [string, string] | null {
  const { stage, status, message } = fault;
  const { key, address } = SETTINGS[provider];
  const code = `${fault.code ?? ''} ${fault.type ?? ''}`;
  if (stage === 'credentials') return [`No credentials were found for ${provider}`, `Check ${key}`];
  if (stage === 'request')
    return ['A request to the model could not be made', `Check ${key}, and ${address}`];
  if (status === 407 || PROXY_STATUS.test(message)) {
    return ['The proxy refused the connection', 'Check HTTPS_PROXY and NO_PROXY'];
  }
  if (stage === 'connection' && BAD_TLS.test(code)) {
    return ['There is no secure connection to the model', `Check ${address} and NODE_EXTRA_CA_CERTS`];
  }
  if (status === 402 || SPENT_CODE.test(code) || (status === 400 && NO_CREDIT.test(`${code} ${message}`))) {
    return ['The account has no credit left', 'Add credit or raise its limit'];
  }
  if (status === null || status < 300 || mayPass(status) || isTooLong(fault)) return null;

  if (provider === 'anthropic' && /workspace/i.test(message)) {
    return ['The key cannot be used in this workspace', 'Set ANTHROPIC_WORKSPACE_ID to one that it may use'];
  }
  if (status === 401) return ["The model's API refused the key", `Check ${key}`];
  if (status === 403) return [`The key may not use ${model}`, `Check ${key}, and the permissions granted`];
  if (/^max_(completion_)?tokens\b/.test(message))
    return [`${model} cannot write that much`, 'Lower maxOutputTokens'];
  if ((status !== 400 && status !== 422) || isUnknownModel(fault) || UNFIT_MODEL.test(message)) {
    return [`The model ${model} cannot be used`, `Check the model's id (--model) and ${address}`];
  }
  if (ACCOUNT.test(message)) {
    return ['The account may not make this request', `Mend that with the provider, or check ${key}`];
  }
  if (PARAMETER.test(message) || PARAMETER.test(code)) {
    const remedy = /effort/.test(message) ? 'Change "effort" in the config, or choose' : 'Choose';
    return [
      `The endpoint does not accept a parameter for ${model}`,
      `${remedy} another model (--model), or check ${address}`,
    ];
  }
  return null;
}

function mayPass(status: number): boolean {
  return status >= 500 || OUTAGE_STATUSES.includes(status) || RETRIABLE_STATUSES.includes(status);
}

function isTooLong({ status, code, message }: ModelFault): boolean {
  return status === 413 || (status !== 429 && TOO_LONG.test(`${code} ${message}`));
}
