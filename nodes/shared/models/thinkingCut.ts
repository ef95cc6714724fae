import { asObject } from '../base/json';
import type { UnsupportedParam } from '../chat/failures';
import type { Received } from './errors/diagnose';
import type { Sent } from './readReply';

/** Text has about four letters a token, so with fewer than this, most of the limit went into thinking. */
const FEWEST_LETTERS_PER_TOKEN = 2;

export const LESS_THINKING: UnsupportedParam = {
	param: 'thinking',
	warning:
		'thinking used up the output limit, so the request was sent again with the lowest reasoning effort.',
};

/** Whether an answer that was cut off would have had room with less thinking. */
export function isCutByThinking({ json }: Received, { reader, limit }: Sent): boolean {
	if (!limit?.isSharedWithThinking) return false;
	const content = reader.readReply(asObject(json), { hasTools: false, acceptsCut: true });
	const letters = content && 'text' in content ? content.text.length : 0;
	return letters < limit.tokens * FEWEST_LETTERS_PER_TOKEN;
}
