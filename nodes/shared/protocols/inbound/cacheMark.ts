import { asObject } from '../../base/json';
import type { CacheMark, Part } from '../../chat/conversation';

/** The mark on a caller's block, message or tool: Anthropic's `cache_control`, or OpenAI's breakpoint. */
export function cacheMarkOn(block: unknown): CacheMark | undefined {
	const { cache_control: control, prompt_cache_breakpoint: breakpoint } = asObject(block);
	if (!control && !breakpoint) return undefined;
	return asObject(control).ttl === '1h' ? { ttl: '1h' } : {};
}

/** Each part that was read from a block, with that block's mark. */
export function markedLike<T extends Part>(block: unknown, parts: T[]): T[] {
	const cacheMark = cacheMarkOn(block);
	return cacheMark ? parts.map((part) => ({ ...part, cacheMark })) : parts;
}
