import { asObject, asObjects, asString, type JsonObject } from '../../base/json';
import type { Tokens } from '../../chat/model';
import { append, overwrite, PROGRESS, textDelta, THINKING } from '../streamAccumulator';
import type { Delta, StreamAccumulator, StreamState } from '../streamAccumulator';
import { readUsage } from './reply';

/** Any other part, above all a signed one, must go back to Gemini exactly as it came. */
const isPlainText = (part: JsonObject): boolean =>
	Object.keys(part).every((key) => key === 'text' || key === 'thought');

/** https://ai.google.dev/api/generate-content#method:-models.streamgeneratecontent */
export class ContentAccumulator implements StreamAccumulator {
	state: StreamState = 'open';
	private readonly response: JsonObject = {};
	private readonly parts: JsonObject[] = [];
	private candidate?: JsonObject;
	/** The last part, while more text may join it. */
	private growing?: JsonObject;

	add({ candidates, modelVersion, usageMetadata, promptFeedback }: JsonObject): Delta | undefined {
		overwrite(this.response, { modelVersion, usageMetadata, promptFeedback });
		if (asObject(promptFeedback).blockReason) this.state = 'complete';
		const candidate = asObjects(candidates).find(({ index }) => !index);
		if (!candidate) return undefined;

		const delta = this.addParts(asObjects(asObject(candidate.content).parts));
		this.candidate ??= {};
		const { webSearchQueries } = asObject(candidate.groundingMetadata);
		if (webSearchQueries) this.candidate.groundingMetadata = { webSearchQueries };
		const reason = asString(candidate.finishReason).replace('FINISH_REASON_UNSPECIFIED', '');
		// Some servers say STOP on every chunk: it ends nothing for good, and hides no other reason.
		if (reason) this.state = 'complete';
		else if (delta?.type === 'text-delta') this.state = 'open';
		if (reason === 'STOP') this.candidate.finishReason ??= reason;
		else overwrite(this.candidate, { finishReason: reason });
		return delta;
	}

	usage(): Tokens {
		return readUsage({ ...this.response, candidates: [this.candidate] });
	}

	body(): JsonObject | undefined {
		const { response, candidate, parts } = this;
		if (!candidate) return Object.keys(response).length > 0 ? response : undefined;
		return { ...response, candidates: [{ ...candidate, content: { role: 'model', parts } }] };
	}

	private addParts(parts: JsonObject[]): Delta | undefined {
		let text = '';
		let progress: Delta | undefined;
		for (const part of parts) {
			const isPlain = isPlainText(part);
			if (isPlain && !asString(part.text)) continue;
			if (isPlain && this.growing && !this.growing.thought === !part.thought) {
				append(this.growing, 'text', part.text);
			} else {
				this.parts.push(part);
				this.growing = isPlain ? part : undefined;
			}
			if (!part.thought) text += asString(part.text);
			progress = part.thought ? THINKING : PROGRESS;
		}
		return textDelta(text) ?? progress;
	}
}
