import { EventEmitter, on } from 'node:events';

export interface TextStream<Result> extends AsyncIterable<string> {
	/** Settles whether or not the pieces are read. */
	result: Promise<Result>;
}

type Writer<Result> = (onText: (text: string) => void, signal: AbortSignal) => Promise<Result>;

/**
 * Starts `write` at once, and keeps its pieces until they are read. The loop over them throws what
 * `write` throws, and leaving it early aborts `write`'s signal.
 */
export function textStream<Result>(write: Writer<Result>): TextStream<Result> {
	const events = new EventEmitter();
	const pieces = on(events, 'text', { close: ['end'] }) as AsyncIterable<[string]>;
	const reader = new AbortController();
	const result = write((text) => void events.emit('text', text), reader.signal);

	let isSettled = false;
	const end = () => {
		isSettled = true;
		events.emit('end');
	};
	// This also marks a rejection as handled, since a reader may never look at `result`.
	result.then(end, end);

	return {
		result,
		async *[Symbol.asyncIterator]() {
			try {
				for await (const [text] of pieces) yield text;
				await result;
			} finally {
				if (!isSettled) reader.abort();
			}
		},
	};
}
