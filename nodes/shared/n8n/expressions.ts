import type { FunctionsBase, IWorkflowExecuteAdditionalData } from 'n8n-workflow';
import { nodeOf } from './context';

export const isExpression = (typed: unknown): typed is string =>
	typeof typed === 'string' && typed.startsWith('=');

/** At any depth of a parameter or a credential. */
export const expressionsIn = (value: unknown): string[] =>
	typeof value === 'object' && value !== null
		? Object.values(value).flatMap(expressionsIn)
		: [value].filter(isExpression);

export const holdsExpression = (value: unknown): boolean => expressionsIn(value).length > 0;

/** What n8n's `getCredentials` uses, though its type leaves it out. */
interface Internals {
	additionalData: IWorkflowExecuteAdditionalData;
}

/** Whether a credential may differ from item to item. No public method shows it unresolved. */
export async function credentialVaries(context: FunctionsBase, type: string): Promise<boolean> {
	const chosen = nodeOf(context).credentials?.[type];
	if (!chosen) return false;
	try {
		const { additionalData } = context as FunctionsBase & Internals;
		const { credentialsHelper } = additionalData;
		const isRaw = true;
		return holdsExpression(
			await credentialsHelper.getDecrypted(
				additionalData,
				chosen,
				type,
				'internal',
				undefined,
				isRaw,
			),
		);
	} catch {
		// Loading it for each item is slower, but never wrong.
		return true;
	}
}
