/**
 * A row may lead back to its own endpoint, directly or through others. So each call to a row lists
 * the endpoints that the request has been through, as HTTP's `Via` does.
 */

import type { IWebhookFunctions } from 'n8n-workflow';
import { digest } from '../shared/base/digest';
import { asString } from '../shared/base/json';

const VIA_HEADER = 'x-llm-chain-via';
const ID = /\b[0-9a-f]{16}\b/g;
const MOST_ENDPOINTS = 8;

/** Tells this node from any other, in any n8n. It is a hash, since providers see it. */
export function endpointId(context: IWebhookFunctions): string {
	const { id, name } = context.getNode();
	const place = [context.getInstanceId(), context.getWorkflow().id, id || name];
	return digest(place).slice(0, 16);
}

/** The header for this request's calls, or nothing if the request has been here before. */
export function viaHeader(context: IWebhookFunctions, own: string) {
	const passed: string[] = asString(context.getHeaderData()[VIA_HEADER]).match(ID) ?? [];
	if (passed.includes(own) || passed.length >= MOST_ENDPOINTS) return undefined;
	return { [VIA_HEADER]: [...passed, own].join(', ') };
}
