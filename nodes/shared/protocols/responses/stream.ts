import { asObject, asObjects, asString, type JsonObject } from '../../base/json';
import type { Tokens } from '../../chat/model';
import { PROGRESS, textDelta, THINKING } from '../streamAccumulator';
import type { Delta, StreamAccumulator, StreamState } from '../streamAccumulator';
import { answerIn, isAnswer, readUsage, refusalsIn } from './reply';

/** An output item, and what has come for it in deltas. */
interface Slot {
	item: JsonObject;
	text: string;
	refusal?: string;
	isDone?: boolean;
}

/** Holds back a message for as long as it only repeats the one before, as `answerIn` drops that. */
class RepeatFilter {
	private slot?: Slot;
	private previous = '';
	private current = '';
	private isHolding = false;

	/** Returns the text that is known to be new. */
	push(slot: Slot, text: string): string {
		const released = slot === this.slot ? '' : this.start(slot);
		const wasHolding = this.isHolding;
		this.isHolding &&= this.previous.startsWith(text, this.current.length);
		this.current += text;
		if (this.isHolding) return released;
		return released + (wasHolding ? this.current : text);
	}

	private start(slot: Slot): string {
		const held = this.isHolding && this.current !== this.previous ? this.current : '';
		this.slot = slot;
		this.previous = this.current;
		this.current = '';
		this.isHolding = true;
		return held;
	}
}

/** A message that was never sent whole is made from its deltas. */
function itemOf({ item, text, refusal, isDone }: Slot): JsonObject {
	if (isDone || item.type !== 'message') return item;
	const part = refusal ? { type: 'refusal', refusal } : { type: 'output_text', text };
	return { ...item, content: [part] };
}

/** https://platform.openai.com/docs/api-reference/responses-streaming */
export class ResponseAccumulator implements StreamAccumulator {
	state: StreamState = 'open';
	isInThinkingBlock = false;
	private response?: JsonObject;
	private readonly slots: Slot[] = [];
	private readonly byIndex = new Map<number, Slot>();
	private readonly repeats = new RepeatFilter();
	/** The text deltas, joined. */
	private shown = '';

	add(event: JsonObject): Delta | undefined {
		const delta = asString(event.delta);
		switch (event.type) {
			case 'response.created':
				this.response = asObject(event.response);
				return undefined;
			case 'response.output_item.added':
				return this.startItem(event.output_index, asObject(event.item));
			case 'response.output_item.done':
				return this.finishItem(event.output_index, asObject(event.item));
			case 'response.output_text.delta':
				return delta ? this.addText(event.output_index, delta) : undefined;
			case 'response.refusal.delta':
				return delta ? this.addRefusal(event.output_index, delta) : undefined;
			case 'response.completed':
			case 'response.incomplete':
			case 'response.failed':
				return this.end(event.type.replace('response.', ''), asObject(event.response));
		}
		// The other deltas are reasoning and tool input, which come again in their finished item.
		if (!delta) return undefined;
		return asString(event.type).startsWith('response.reasoning') ? THINKING : PROGRESS;
	}

	usage(): Tokens {
		return readUsage(this.response ?? {});
	}

	body(): JsonObject | undefined {
		if (this.state === 'ended') return this.response;
		if (!this.response && this.slots.length === 0) return undefined;
		return { ...this.response, output: this.slots.map(itemOf) };
	}

	private newSlot(index: unknown, item: JsonObject): Slot {
		const slot = { item, text: '' };
		this.slots.push(slot);
		if (typeof index === 'number') this.byIndex.set(index, slot);
		return slot;
	}

	/** Gateways leave out indexes, use one twice, and send deltas for items they never announced. */
	private slotAt(index: unknown, item: JsonObject = { type: 'message', role: 'assistant' }): Slot {
		const slot = typeof index === 'number' ? this.byIndex.get(index) : this.slots.at(-1);
		return slot && !slot.isDone && slot.item.type === item.type ? slot : this.newSlot(index, item);
	}

	private startItem(index: unknown, item: JsonObject): Delta | undefined {
		const wasThinking = this.isInThinkingBlock;
		this.newSlot(index, item);
		this.isInThinkingBlock = item.type === 'reasoning';
		if (this.isInThinkingBlock) return THINKING;
		return wasThinking || item.type !== 'message' ? PROGRESS : undefined;
	}

	private finishItem(index: unknown, item: JsonObject): Delta {
		this.isInThinkingBlock = false;
		const slot = this.slotAt(index, item);
		slot.item = { ...slot.item, ...item };
		slot.isDone = true;
		// Some servers send no deltas. Once any text is shown, only the ending can tell what is new.
		return this.show(this.shown ? '' : answerIn([slot.item])) ?? PROGRESS;
	}

	private addText(index: unknown, text: string): Delta | undefined {
		this.isInThinkingBlock = false;
		const slot = this.slotAt(index);
		slot.text += text;
		return this.show(isAnswer(slot.item) ? this.repeats.push(slot, text) : '') ?? PROGRESS;
	}

	private addRefusal(index: unknown, refusal: string): Delta {
		const slot = this.slotAt(index);
		slot.refusal = (slot.refusal ?? '') + refusal;
		return PROGRESS;
	}

	private show(text: string): Delta | undefined {
		this.shown += text;
		return textDelta(text);
	}

	private end(status: string, response: JsonObject): Delta | undefined {
		this.state = 'ended';
		// Some gateways leave the output out of the last event.
		const sent = asObjects(response.output);
		const output = sent.length > 0 ? sent : this.slots.map(itemOf);
		const whole = answerIn(output);
		const agrees = whole.startsWith(this.shown);
		this.response = {
			...this.response,
			status,
			...response,
			output: agrees ? output : withAnswer(output, this.shown),
		};
		return agrees ? textDelta(whole.slice(this.shown.length)) : undefined;
	}
}

/** Shown text cannot be taken back, so it outranks an ending that says otherwise. Refusals stay. */
function withAnswer(output: JsonObject[], text: string): JsonObject[] {
	const content = [{ type: 'output_text', text }, ...refusalsIn(output)];
	const message = { role: 'assistant', ...output.find(isAnswer), type: 'message', content };
	const others = output.filter((item) => !isAnswer(item));
	return others.toSpliced(Math.max(0, output.findIndex(isAnswer)), 0, message);
}
