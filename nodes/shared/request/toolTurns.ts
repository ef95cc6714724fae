import { isDeepStrictEqual } from 'node:util';
import { isDeeperThan, parseJson } from '../base/json';
import { JsonMeter } from '../base/jsonMeter';
import { quoted } from '../base/text';
import type { Message, ToolCallPart, ToolResultPart } from '../chat/conversation';
import { Field, type Group } from '../options/field';
import { LIMITS } from '../options/limits';
import { argumentsIn, parseArguments } from '../protocols/toolArguments';
import { recallTurn } from '../chat/turns';
import { readToolOutput, textParts } from './content';
import { functionOf, readToolName } from './tools';

function readCall(entry: Field, meter: JsonMeter): ToolCallPart {
	const id = entry.group().field('id');
	const call = functionOf(entry);
	const written = call.field('arguments');
	const input = parseArguments(argumentsIn(written.value), (text) => parseJson(text, meter));
	if (meter.overLimit) written.fail(`is over the limit of ${meter.overLimit}`);
	if (!input) return written.fail('must be a JSON object, or its text');
	written.refuseHuge(input);
	if (isDeeperThan(LIMITS.argumentLevels, input)) {
		written.fail(`is over the limit of ${LIMITS.argumentLevels} levels`);
	}
	return {
		type: 'toolCall',
		id: id.text() ?? id.fail('is missing'),
		name: readToolName(call),
		input,
	};
}

const essence = (calls: ToolCallPart[]) => calls.map(({ id, name, input }) => [id, name, input]);

/** The turn as its vendor wrote it, if we remember it and the caller has not changed its calls. */
function withSignatures(text: string, calls: ToolCallPart[]): Message {
	const remembered = recallTurn(calls[0]?.id ?? '');
	const isSame = remembered && isDeepStrictEqual(essence(remembered.toolCalls), essence(calls));
	const { toolCalls, native } = isSame ? remembered : { toolCalls: calls, native: undefined };
	return { role: 'assistant', parts: [...textParts(text), ...toolCalls], native };
}

/** Pairs each call with its result. Vendors refuse a call or a result that stands alone. */
export class ToolTurns {
	/** The calls of the last turn that still lack a result, by the caller's ids. */
	private readonly unanswered = new Map<string, ToolCallPart>();
	private readonly usedIds = new Set<string>();
	private source = new Field('tool_calls', undefined);
	private readonly meter = new JsonMeter();

	readCalls(field: Field): ToolCallPart[] {
		const entries = field.value ?? [];
		if (!Array.isArray(entries)) return field.fail('must be a list');
		return entries.map((entry: unknown, at) =>
			readCall(new Field(`${field.name}[${at}]`, entry), this.meter),
		);
	}

	call(text: string, written: ToolCallPart[], source: Field): Message {
		this.source = source;
		const calls = written.map((call) => {
			if (this.unanswered.has(call.id)) source.fail(`has the id ${quoted([call.id])} twice`);
			// A history that another model wrote may hold the same id in every turn.
			const id = this.usedIds.has(call.id) ? `${call.id} ${this.usedIds.size}` : call.id;
			this.usedIds.add(id);
			this.unanswered.set(call.id, { ...call, id });
			return { ...call, id };
		});
		return withSignatures(text, calls);
	}

	answer(turn: Group): ToolResultPart {
		const field = turn.field('tool_call_id', 'toolCallId');
		const id = field.text() ?? field.fail('is missing');
		const { id: callId, name } =
			this.unanswered.get(id) ??
			field.fail(`is ${quoted([id])}, but the assistant's turn before it has no such open call`);
		this.unanswered.delete(id);
		const output = readToolOutput(turn.field('content'));
		return { type: 'toolResult', callId, name, output, isError: false };
	}

	refuseUnanswered(): void {
		const [id] = this.unanswered.keys();
		if (id === undefined) return;
		this.source.fail(`has the call ${quoted([id])}, but no turn of the role "tool" answers it`);
	}
}
