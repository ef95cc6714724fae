import { asObject, asString } from '../../base/json';
import { clip, messageOf } from '../../base/text';

const ADVICE: Array<[pattern: RegExp, advice: string]> = [
	[/ECONNREFUSED/, 'the connection was refused. Check that it is running, and its host and port'],
	[/ENOTFOUND|EAI_AGAIN/, 'its host name was not found'],
	[/^28|password/, "the login was refused. Check the credential's user, password and SSL setting"],
	[/^3D000/, 'the database does not exist'],
	[/^25006/, 'the database is read-only. Point the credential at the primary'],
	[
		/^42501/,
		"a privilege is missing. Grant it, or run the package's sql/ files by hand and grant the use of their tables",
	],
	[/^42P01|^42703/, "a table or column is missing. Run the package's sql/ files by hand"],
	[/^53300/, 'it has no connection to spare'],
	[/^55P03/, 'a table is locked, so it could not be upgraded yet'],
	[
		/CERT|SELF_SIGNED|UNABLE_TO_VERIFY/,
		'its TLS certificate is not trusted. For a private authority, set NODE_EXTRA_CA_CERTS',
	],
	[/timeout/i, 'it timed out'],
	[/^57P0|ECONNRESET|EPIPE|terminated/, 'the connection was lost, or the server is restarting'],
];

/** The cause of a failure in our words, with the server's in brackets. */
export function explain(error: unknown): string {
	const said = clip(messageOf(error), 300);
	const clues = `${asString(asObject(error).code)} ${said}`;
	const advice = ADVICE.find(([pattern]) => pattern.test(clues))?.[1];
	if (!advice) return said;
	return said ? `${advice} (${said})` : advice;
}
