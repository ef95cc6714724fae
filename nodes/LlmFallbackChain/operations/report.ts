import { renderPage } from '../report/page';
import type { Inspection } from './inspection';
import { readStatus } from './status';

export const report: Inspection = async (subject) => {
	const { status, stats } = await readStatus(subject);
	return [{ ...status, html: renderPage(status, stats) }];
};
