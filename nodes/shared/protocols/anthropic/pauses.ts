import { asArray } from '../../base/json';
import type { Pauses } from '../protocol';
import { blocksToSendBack } from './reply';

export const pauses: Pauses = {
	isPaused: (reply) => reply.stop_reason === 'pause_turn',
	resume: (request, paused) => ({
		...request,
		messages: [
			...asArray(request.messages),
			{ role: 'assistant', content: blocksToSendBack(paused) },
		],
	}),
	// A reply without content is an error, and stays one.
	join: (paused, rest) =>
		Array.isArray(rest.content)
			? { ...rest, content: [...asArray(paused.content), ...asArray(rest.content)] }
			: rest,
};
