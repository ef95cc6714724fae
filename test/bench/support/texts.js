// What is asked and answered. The provider and the checks both work an answer out from here.

const USUAL_CHARS = 2000;
/** Into how many pieces a stream cuts an answer. */
const USUAL_EVENTS = 40;
const SENTENCE = 'The parcel left our depot on Monday, and it should reach you within three days. ';
const RECORD = JSON.stringify({ parcel: 4711, depot: 'North', isOnTime: true });

/** A shape is `prose`, `json`, or a piece of text to repeat. */
function answerTo(ticket, { shape = 'prose', chars = USUAL_CHARS } = {}) {
	if (shape === 'prose') return `${`Answer ${ticket}. `.padEnd(chars - 5, SENTENCE)} End.`;
	if (shape !== 'json') return ''.padEnd(chars, shape);
	const records = Array(Math.floor(chars / (RECORD.length + 1))).fill(RECORD);
	return `{"ticket":${ticket},"records":[${records}]}`;
}

let lastTicket = 0;

/** No two are alike, and an answer carries its question's ticket. */
function newQuestion(chars = USUAL_CHARS) {
	const ticket = ++lastTicket;
	return { ticket, prompt: `Question ${ticket}. `.padEnd(chars, SENTENCE) };
}

const ticketIn = (text) => /Question (\d+)/.exec(text)?.[1];

module.exports = { USUAL_CHARS, USUAL_EVENTS, answerTo, newQuestion, ticketIn };
