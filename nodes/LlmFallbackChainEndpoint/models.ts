/** The list of models, in one body that has the keys of both OpenAI and Anthropic. */

import { CHAIN } from '../shared/request/question';
import type { Settings } from '../shared/settings/settings';

export const modelEntry = (id: string) => ({
	id,
	object: 'model',
	created: 0,
	owned_by: 'llm-fallback-chain',
	type: 'model',
	display_name: id,
	created_at: '1970-01-01T00:00:00Z',
});

export function modelList({ rows }: Settings): object {
	const ids = [...new Set([CHAIN, ...rows.map(({ name }) => name)])];
	const data = ids.map(modelEntry);
	return { object: 'list', data, has_more: false, first_id: ids[0], last_id: ids.at(-1) };
}
