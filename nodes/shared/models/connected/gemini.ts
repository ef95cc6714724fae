/** What LangChain's integration of Gemini needs done for it in a tool loop. */

import { asObject } from '../../base/json';
import { partsOf, type Message } from '../../chat/conversation';
import { FOREIGN_SIGNATURE } from '../../protocols/history';
import { integrationOf, type ChatModel } from './langChain';

const SIGNATURES = '__gemini_function_call_thought_signatures__';

export const isGemini = (model: ChatModel): boolean =>
	integrationOf(model) === 'googlegenerativeai';

/** Gemini wants the results of parallel calls in one message, which the integration cannot do. So each call gets a message of its own. */
function oneCallAMessage(message: Message, before?: Message): Message[] {
	const [firstCall] = partsOf('toolCall', message.parts);
	const parts = message.parts.filter((part) => part.type !== 'toolCall' || part === firstCall);
	const calls = partsOf('toolCall', before?.parts ?? []);
	if (calls.length < 2) return [{ ...message, parts }];

	const results = partsOf('toolResult', parts);
	const exchanges = calls.flatMap((call): Message[] => [
		{ role: 'assistant', parts: [call] },
		{ role: 'user', parts: results.filter(({ callId }) => callId === call.id) },
	]);
	const rest = parts.filter(({ type }) => type !== 'toolResult');
	// The first call stays in the message before, with its text and its signature.
	return [...exchanges.slice(1), { role: 'user', parts: rest }];
}

/** A call that Gemini did not sign gets the stand-in that Google documents. */
function signed(message: Message): Message {
	const [call] = partsOf('toolCall', message.parts);
	if (!call) return message;
	const data = asObject(message.native?.data);
	const extra = asObject(data.additional_kwargs);
	const signatures = { [call.id]: FOREIGN_SIGNATURE, ...asObject(extra[SIGNATURES]) };
	const additional_kwargs = { ...extra, [SIGNATURES]: signatures };
	return { ...message, native: { origin: '', data: { ...data, additional_kwargs } } };
}

export const forGemini = (messages: Message[]): Message[] =>
	messages.flatMap((message, index) => oneCallAMessage(message, messages[index - 1])).map(signed);
