// What every protocol's stream is made of. A frame is `{ type, data }`: a `thought` takes its share
// of the thinking time, a `chunk` its share of the writing time, and a `plain` frame takes none.

const ARGUMENT_CHUNKS = 3;
const KEEP_ALIVE_COMMENT = ': keep-alive\n\n';

const plain = (data) => ({ type: 'plain', data });
const thought = (data) => ({ type: 'thought', data });
const chunk = (data) => ({ type: 'chunk', data });

const dataEvent = (payload) => `data: ${JSON.stringify(payload)}\n\n`;
const namedEvent = (type, fields) => `event: ${type}\n${dataEvent({ type, ...fields })}`;

/** At most `count` pieces of about one length, with no character cut in two. */
function splitInto(text, count) {
	const characters = [...text];
	const length = Math.min(count, characters.length);
	const edge = (index) => Math.floor((index * characters.length) / length);
	return Array.from({ length }, (_, index) =>
		characters.slice(edge(index), edge(index + 1)).join(''),
	);
}

const splitArguments = (json) => splitInto(json, ARGUMENT_CHUNKS);

/** Thinking that has no text still takes its time, as one frame with no data. */
function thoughtFrames(text, count, eventOf) {
	if (!text) return [thought('')];
	return splitInto(text, count).map((piece) => thought(eventOf(piece)));
}

module.exports = {
	KEEP_ALIVE_COMMENT,
	chunk,
	dataEvent,
	namedEvent,
	plain,
	splitArguments,
	splitInto,
	thoughtFrames,
};
