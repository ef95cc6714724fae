/** What is known of each of LangChain's integrations. */

import { asArray } from '../../base/json';
import type { FileKind } from '../../chat/media';
import { TOOL_RULES as ANTHROPIC_RULES } from '../../protocols/anthropic/request';
import { STRICT_DIALECT } from '../../protocols/openai/jsonMode';
import { PORTABLE_KEY } from '../../protocols/tools/names';
import type { ToolRules } from '../../protocols/tools/toolRules';
import { integrationOf, type ChatModel } from './langChain';

interface Traits {
	toolRules: ToolRules;
	/** Some integrations drop such a file without a word. */
	lacksFiles: FileKind[];
	/** What it calls, if n8n gives it no address. */
	url?: string;
}

/** One that is not listed may be any vendor's, as at Bedrock. */
const USUAL: Traits = { toolRules: { key: PORTABLE_KEY }, lacksFiles: ['audio'] };

const INTEGRATIONS: Record<string, Partial<Traits>> = {
	anthropic: { toolRules: { ...ANTHROPIC_RULES, takesFilesInResults: false } },
	// These two send Gemini's older kind of schema.
	googlegenerativeai: { toolRules: { schemas: 'plain' }, lacksFiles: ['imageUrl'] },
	google: { toolRules: { schemas: 'plain' }, lacksFiles: [] },
	ollama: { lacksFiles: ['imageUrl', 'pdf', 'audio'] },
	groq: { url: 'https://api.groq.com' },
	mistral_ai: { url: 'https://api.mistral.ai', lacksFiles: ['pdf', 'audio'] },
	cohere: { url: 'https://api.cohere.com', lacksFiles: ['image', 'imageUrl', 'pdf', 'audio'] },
};

export const usesResponsesApi = (model: ChatModel): boolean =>
	model.lc_kwargs?.useResponsesApi === true;

export function traitsOf(model: ChatModel): Traits {
	const name = integrationOf(model);
	if (!/^(azure_)?openai$/.test(name)) return { ...USUAL, ...INTEGRATIONS[name] };
	// It also turns to the Responses API by itself, for some models and for the vendor's own tools.
	const tools = asArray(model.metadata?.tools);
	const lacksAudio = usesResponsesApi(model) || model._useResponsesApi?.({ tools });
	return { toolRules: { strict: STRICT_DIALECT }, lacksFiles: lacksAudio ? ['audio'] : [] };
}
