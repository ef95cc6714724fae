import { isDeepStrictEqual } from 'node:util';
import { nodeOf } from './context';
import type { FunctionsBase, INode } from 'n8n-workflow';
import { systemClock, TIMED_OUT, within } from '../base/clock';
import { getOrMake } from '../base/collections';
import type { JsonObject } from '../base/json';
import { clip, messageOf, seconds } from '../base/text';
import { credentialVaries } from './expressions';
import { readProviderConfig, type ProviderConfig } from '../models/http/config';
import { SLOTS, type Provider } from '../models/http/slots';

export const SLACK_CREDENTIAL = 'llmChainSlackApi';
export const POSTGRES_CREDENTIAL = 'postgres';

/** `fromKeys` is the least `openAiKeys` at which the editor shows the slot. */
export const PROVIDER_CREDENTIALS: Record<Provider, { type: string; fromKeys?: number }> = {
	anthropic: { type: 'llmChainAnthropicApi' },
	openai: { type: 'llmChainOpenAiApi' },
	gemini: { type: 'llmChainGeminiApi' },
	openai2: { type: 'llmChainOpenAi2Api', fromKeys: 2 },
	openai3: { type: 'llmChainOpenAi3Api', fromKeys: 3 },
	openai4: { type: 'llmChainOpenAi4Api', fromKeys: 4 },
};

/** For Postgres and Slack. A row's credential has the row's own timeout. */
const SERVICE_LIMIT_MS = 3000;

type Loaded = { credential: JsonObject } | { problem: string };

/** A node's credentials, each decrypted when first needed. A missing one is a value, not a throw. */
export class Credentials {
	private readonly loaded = new Map<string, Promise<Loaded>>();
	private readonly varying = new Map<string, Promise<boolean>>();
	private readonly node: INode;

	/** `batch` holds the first item's credentials, which serve every item unless they vary. */
	constructor(
		private readonly source: FunctionsBase,
		private readonly itemIndex = 0,
		private readonly batch?: Credentials,
	) {
		this.node = nodeOf(source);
	}

	forItem(itemIndex: number): Credentials {
		return itemIndex === this.itemIndex ? this : new Credentials(this.source, itemIndex, this);
	}

	/** The name of a credential that is not the same for all of the first `count` items. */
	async findDiffering(count: number): Promise<string | undefined> {
		for (const [type, { name }] of Object.entries(this.node.credentials ?? {})) {
			if (count < 2 || !(await this.varies(type))) continue;
			const own = await this.load(type, name);
			for (let index = 0; index < count; index++) {
				if (!isDeepStrictEqual(await this.forItem(index).load(type, name), own)) return name;
			}
		}
		return undefined;
	}

	isChosen(type: string): boolean {
		return this.node.credentials?.[type] !== undefined;
	}

	async loadService(type: string, label: string, signal?: AbortSignal): Promise<Loaded> {
		const timing = { clock: systemClock, signal };
		const loaded = await within(SERVICE_LIMIT_MS, timing, () => this.load(type, label));
		if (loaded !== TIMED_OUT) return loaded;
		return { problem: `the ${label} credential did not load within ${seconds(SERVICE_LIMIT_MS)}` };
	}

	private load(type: string, label: string): Promise<Loaded> {
		return getOrMake(this.loaded, type, async () => {
			const isShared = this.batch && !(await this.batch.varies(type));
			return isShared ? this.batch.load(type, label) : this.decrypt(type, label);
		});
	}

	private varies(type: string): Promise<boolean> {
		return getOrMake(this.varying, type, () => credentialVaries(this.source, type));
	}

	/** Why a provider's slot cannot be used, as far as can be told without decrypting it. */
	slotProblem(provider: Provider): string | undefined {
		const { type, fromKeys } = PROVIDER_CREDENTIALS[provider];
		const missing = `No ${SLOTS[provider].label} credential is selected.`;
		if (fromKeys && Number(this.node.parameters.openAiKeys ?? 1) < fromKeys) {
			return `${missing} Set "OpenAI-Compatible Keys" to ${fromKeys} to show its slot.`;
		}
		return this.isChosen(type) ? undefined : `${missing} Select one, or remove the row.`;
	}

	preload(provider: Provider): void {
		if (this.slotProblem(provider)) return;
		void this.load(PROVIDER_CREDENTIALS[provider].type, SLOTS[provider].label);
	}

	async config(provider: Provider): Promise<ProviderConfig | { problem: string }> {
		const problem = this.slotProblem(provider);
		if (problem) return { problem };
		const loaded = await this.load(PROVIDER_CREDENTIALS[provider].type, SLOTS[provider].label);
		if ('problem' in loaded) return { problem: `The row cannot be used: ${loaded.problem}.` };
		return readProviderConfig(provider, loaded.credential);
	}

	private async decrypt(type: string, label: string): Promise<Loaded> {
		if (!this.isChosen(type)) return { problem: `no ${label} credential is selected` };
		try {
			return { credential: await this.source.getCredentials<JsonObject>(type, this.itemIndex) };
		} catch (error) {
			return {
				problem: `the ${label} credential could not be read (${clip(messageOf(error), 200)})`,
			};
		}
	}
}
