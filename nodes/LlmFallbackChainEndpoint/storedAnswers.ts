import { LRUCache } from 'lru-cache';

/** The AI SDK sends an earlier answer of the Responses API as its id alone, so the text is kept here. */
const texts = new LRUCache<string, string>({
	maxSize: 32 * 1024 * 1024,
	sizeCalculation: (text, key) => 2 * (text.length + key.length),
	ttl: 30 * 24 * 3600 * 1000,
});

/** `owner` names the endpoint and the caller. No other caller can reach these answers. */
export const answersOf = (owner: string) => ({
	keep: (id: string, text: string): void => void texts.set(JSON.stringify([owner, id]), text),
	recall: (id: string): string | undefined => texts.get(JSON.stringify([owner, id])),
});
