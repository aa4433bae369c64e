import { describeLack } from '../../../adapters/model/access.ts';
import { abortAfter } from '../../../core/base/deadline.ts';
import type { Config } from '../../../core/config/config.ts';
import type { Settings } from '../../../core/config/settings.ts';
import { adaptTo } from '../../../core/model/adapt.ts';
import { textMessage } from '../../../core/model/messages.ts';
import { termsOf } from '../../../core/model/request.ts';
import { type Finding, found } from './finding.ts';

const KEY_TIMEOUT_MS = 15_000;
/** Some of OpenAI's models refuse a lower limit. */
const OPENAI_TOKENS = 16;

/** Asks for a few tokens, which tests the credentials, their credit and the model's id at once. */
export async function examineKey(settings: Settings, config: Config): Promise<Finding> {
  const { provider, model } = config;
  const lack = describeLack(settings.model, provider);
  if (lack)
    return found(
      'key',
      'problem',
      lack,
      'Only the generate stage needs it, and `run --with AGENT` does not.',
    );

  const { openModel } = await import('../../../adapters/model/model.ts');
  const { describeUnpriced } = await import('../../../adapters/model/prices.ts');
  const door = openModel(settings.model, config);
  const messages = [{ role: 'user' as const, content: textMessage('Hi') }];
  const maxOutputTokens = provider === 'openai' ? OPENAI_TOKENS : 1;
  const request = { ...termsOf(config, model), maxOutputTokens, tools: [], system: [], messages };
  const caller = { buildId: 'doctor', taskId: 'doctor', attempt: 1 };
  const result = await door.stream(request, { caller, signal: abortAfter(KEY_TIMEOUT_MS) });

  const subject = nameAccess(settings, config);
  if (result.type === 'reply') {
    const works = `${subject} works with ${model}.`;
    if (door.price(model, result.usage) !== null) return found('key', 'ok', works);
    return found('key', 'warning', works, describeUnpriced(model, 'Its cost will not be counted'));
  }
  if (result.type === 'aborted') return untested(subject, 'no answer in time');

  const adaptation = adaptTo(result.fault, request, config);
  if (adaptation) {
    const next = await examineKey(settings, { ...config, ...adaptation.change });
    return next.status === 'ok' ? found('key', 'warning', next.message, adaptation.warning) : next;
  }
  const { decision, fault } = result;
  if (decision.type === 'stop') return found('key', 'problem', `${decision.problem} ${decision.remedy}`);
  return untested(subject, decision.type === 'outage' ? decision.reason : fault.message);
}

function nameAccess({ model }: Settings, { provider }: Config): string {
  if (provider !== 'anthropic') return `The provider ${provider}`;
  return model.anthropic.apiKey ? 'ANTHROPIC_API_KEY' : 'ANTHROPIC_AUTH_TOKEN';
}

function untested(subject: string, cause: string): Finding {
  return found('key', 'warning', `${subject} is set, but could not be tested: ${cause}.`);
}
