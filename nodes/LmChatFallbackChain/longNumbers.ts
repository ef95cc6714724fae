import { mapLongNumbers } from '../shared/base/longNumber';

/**
 * n8n parses what it is handed, and would round a long id. So an integer that would lose digits
 * goes as a string: a tool or parser that insists on a number then fails, and takes no wrong id.
 */
export const forN8nToParse = <T>(value: T): T =>
	mapLongNumbers(value, ({ digits, isInteger }) =>
		isInteger && String(Number(digits)) !== digits ? digits : Number(digits),
	);
