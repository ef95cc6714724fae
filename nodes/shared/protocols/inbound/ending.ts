import { textMessage, type Conversation } from '../../chat/conversation';
import { InputError } from '../../options/field';

const GO_ON =
	'Continue your last message from exactly where it ends. Write only what comes next, and do not repeat any of it.';

/** Most models want the user to speak last, though the vendors' APIs also take other endings. */
export function endingWithUser(conversation: Conversation): Conversation {
	const { system, messages } = conversation;
	const last = messages.at(-1);
	if (last?.role === 'user') return conversation;
	if (last) return { ...conversation, messages: [...messages, textMessage('user', GO_ON)] };
	if (system) return { system: '', markedSystem: [], messages: [textMessage('user', system)] };
	throw new InputError('The request has no message with any content.');
}
