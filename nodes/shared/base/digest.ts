import { hash } from 'node:crypto';

/** The SHA-256 of a value's JSON, in hex. */
export const digest = (value: unknown): string => hash('sha256', JSON.stringify(value));
