import { renderPage } from '../report/page';
import { readStatus } from '../report/status';
import type { Inspection } from './inspection';

export const status: Inspection = async (subject) => [(await readStatus(subject)).status];

export const report: Inspection = async (subject) => {
	const read = await readStatus(subject, { orAll: true });
	return [{ ...read.status, html: renderPage(read) }];
};
