import * as z from 'zod';
import { RetryLater } from '../../core/base/errors.ts';
import type { Failure } from '../../core/base/failure.ts';
import { backoffMs } from '../../core/builds/retry-policy.ts';
import { parseAnswer } from '../../core/model/json-answer.ts';
import { type ToolCall, textMessage, type UserBlock } from '../../core/model/messages.ts';
import { readReply, unusableReply } from '../../core/model/reply.ts';
import type { StageRun } from '../base/stage-run.ts';
import { type Conversation, openConversation } from './calls/conversation.ts';
import { readPrompt } from './prompts/read-prompt.ts';

export interface Question<T> {
  /** Unique in the build. It is sent as X-Specmill-Task. */
  name: string;
  system: string;
  prompt: string;
  schema: z.ZodType<T>;
}

/** Turns of looking things up, after which the model is told to answer. */
const MAX_READING_TURNS = 30;

export type Asked<T> = { type: 'answer'; value: T } | { type: 'failure'; failure: Failure };

/**
 * Asks for a JSON document, at the build's expense. Asked again by the same name, it reads the stored
 * replies. It throws RetryLater for a transient failure until the retries run out.
 */
export async function askModel<T>(run: StageRun, question: Question<T>): Promise<Asked<T>> {
  const { model, retry } = run.build.config;
  const conversation = await openConversation(run, {
    name: `question ${question.name}`,
    subject: { question: question.name },
    model,
    tools: [],
    begin: async () => poseQuestion(question),
  });
  const asked = await getAnswer(conversation, question.schema);
  if (asked.type === 'answer' || asked.failure.class !== 'transient') return asked;

  const { calls } = conversation;
  const broken = calls.filter((call) => !call.reply && !call.metOutage && !call.cutForBudget).length;
  // An outage that counts as transient has been waited for already.
  if (broken > retry.maxRetries || (calls.at(-1)?.metOutage ?? true)) return asked;
  throw new RetryLater(asked.failure.message, backoffMs(broken, retry, Math.random()));
}

export function poseQuestion({ system, prompt, schema }: Question<unknown>) {
  const jsonSchema = JSON.stringify(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }));
  return { system: [system, `${readPrompt('answer-format')}\n\n${jsonSchema}`], prompt };
}

/** Allows one turn to repair a bad answer. `lookUp` answers the model's tool calls, if it was given tools. */
export async function getAnswer<T>(
  conversation: Pick<Conversation, 'opening' | 'send'>,
  schema: z.ZodType<T>,
  lookUp?: (calls: ToolCall[], turn: number) => Promise<UserBlock[]>,
): Promise<Asked<T>> {
  let message: UserBlock[] = conversation.opening;
  let wasSentBack = false;
  for (let turn = 1; ; turn++) {
    const answer = await conversation.send(message);
    if (answer.type === 'failure') return answer;
    const step = readReply(answer.reply);
    if (step.type === 'failure') return step;
    if (step.type === 'tools') {
      if (!lookUp) return unusable('It called a tool, and was given none.');
      if (turn > MAX_READING_TURNS + 1) return unusable('It went on reading, and never answered.');
      const reminder = turn >= MAX_READING_TURNS ? textMessage(readPrompt('answer-now')) : [];
      message = [...(await lookUp(step.calls, turn)), ...reminder];
      continue;
    }

    const parsed =
      step.type === 'end' ? parseAnswer(step.text, schema) : { problem: 'It was cut off. Be brief.' };
    if ('value' in parsed) return { type: 'answer', value: parsed.value };
    if (wasSentBack) return unusable(parsed.problem);
    wasSentBack = true;
    message = textMessage(`${readPrompt('answer-repair')}\n\n${parsed.problem}`);
  }
}

function unusable(problem: string): Asked<never> {
  return { type: 'failure', failure: unusableReply("The model's answer could not be used.", problem) };
}
