import { DatabaseError } from 'pg';
import { asObject, asString } from '../../base/json';
import { clip, messageOf } from '../../base/text';
import { networkFault } from '../../outbound/networkFault';
import type { Fault } from '../storage';

/** Each pattern is tried on the error's code, a space and its message. The first that matches holds. */
const FAULTS: Array<[pattern: RegExp, kind: Fault['kind'], advice?: string]> = [
	[
		/^22P05/,
		'data',
		"the database's encoding lacks a character of the chain's, a row's or a model's name",
	],
	// Data exceptions, constraints, size limits and a trigger's RAISE.
	[/^(22|23|54|P0)\w{3} /, 'data'],
	[/^40\w{3} /, 'busy'],
	[/timeout exceeded when trying to connect/, 'busy', 'all our connections to it were in use'],
	[
		/ECONNREFUSED/,
		'connection',
		'the connection was refused. Check that it is running, and its host and port',
	],
	[/ENOTFOUND|EAI_AGAIN/, 'connection', 'its host name was not found'],
	[
		/^28|password/,
		'down',
		"the login was refused. Check the credential's user, password and SSL setting",
	],
	[/^3D000/, 'down', 'the database does not exist'],
	[/^25006/, 'down', 'the database is read-only. Point the credential at the primary'],
	[
		/^42501/,
		'down',
		"a privilege is missing. Grant it, or run the package's sql/ files by hand and grant the use of their tables",
	],
	[
		/^42P01|^42703|^42P10/,
		'down',
		"a table, column or index is missing. Run the package's sql/ files by hand",
	],
	[/^53300/, 'down', 'it has no connection to spare'],
	[/^55P03/, 'down', 'a table is locked'],
	[/^57014/, 'down', 'it timed out. A table may be locked'],
	[
		/does not support SSL|SSL routines|ERR_SSL|EPROTO/,
		'down',
		"no secure connection could be set up. Check the credential's SSL setting and port",
	],
	[/connection timeout/, 'connection', 'it timed out'],
	[/timeout/i, 'down', 'it timed out'],
	[
		/^57P0|^08|ECONNRESET|EPIPE|terminated|not queryable/,
		'connection',
		'the connection was lost, or the server is restarting',
	],
];

/** The kind of a failure, and its cause in our words, with the server's in brackets. */
export function diagnose(error: unknown): Fault {
	const said = clip(messageOf(error), 300);
	const clues = `${asString(asObject(error).code)} ${said}`;
	const [, kind = 'down', advice] = FAULTS.find(([pattern]) => pattern.test(clues)) ?? [];
	if (!advice) {
		const onTheWay = error instanceof DatabaseError ? undefined : networkFault(error);
		return { kind, cause: onTheWay ? `its server ${onTheWay}` : said };
	}
	// OpenSSL's own text is a trace of its source files, which helps nobody.
	const isWorthQuoting = said !== '' && !said.includes('SSL routines');
	return { kind, cause: isWorthQuoting ? `${advice} (${said})` : advice };
}
