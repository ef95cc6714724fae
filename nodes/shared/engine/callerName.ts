import { hash } from 'node:crypto';
import { clip } from '../base/text';
import type { Policy } from './policy';

const LONGEST_NAME = 200;
const HASHED = /^#[0-9a-f]{12}$/;

/** The caller's name in the log and in alerts. A scope may be a secret, so with Log Text off it is a hash. */
export function callerName({ cacheScope, logText }: Policy): string {
	if (!cacheScope) return '';
	return logText ? clip(cacheScope, LONGEST_NAME) : `#${hash('sha256', cacheScope).slice(0, 12)}`;
}

export const isHashedName = (name: string): boolean => HASHED.test(name);
