import { LRUCache } from 'lru-cache';
import { digest } from '../../base/digest';
import { isKeyHeader } from '../../outbound/secrets';
import type { ProviderConfig } from './config';

export const TRACE_HEADER =
	/trace|span|baggage|correlation|idempotency|(request|execution|run|call)-?id/;

/** For each row with an extra header: the key that it last had, and whether that came up twice. */
const lastSeen = new LRUCache<string, { key: string; isSteady: boolean }>({ max: 2000 });

/**
 * Identifies a row's circuit. A new key or address gets a new circuit, so that a fix works at once.
 * An extra header that changes with each execution is left out, or no circuit would ever open.
 * Stored circuits are found by this hash, so what goes into it must not change.
 */
export function circuitKeyOf(name: string, model: string, config: ProviderConfig): string {
	const { root, headers, extraHeader = '' } = config;
	const keyWith = (sent: object) => digest([name, model, root.href, sent]);
	const key = keyWith(headers);
	if (!extraHeader || isKeyHeader(extraHeader, headers[extraHeader] ?? '')) return key;

	const withoutValue = keyWith({ ...headers, [extraHeader]: null });
	if (TRACE_HEADER.test(extraHeader)) return withoutValue;
	const last = lastSeen.get(withoutValue);
	lastSeen.set(withoutValue, { key, isSteady: last?.key === key });
	return last && last.key !== key && !last.isSteady ? withoutValue : key;
}
