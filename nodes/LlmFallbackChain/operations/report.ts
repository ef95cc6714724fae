import { renderPage } from '../report/page';
import type { Inspection } from './inspection';
import { readStatus } from './status';

export const report: Inspection = async (subject) => {
	const { status, tally } = await readStatus(subject);
	return [{ ...status, html: renderPage(status, tally) }];
};
