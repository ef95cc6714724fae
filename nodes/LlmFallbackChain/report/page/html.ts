import { escapeHtml } from '../../../shared/base/text';

/** Markup that we wrote. Everything else that goes into a page is escaped. */
export class Html {
	constructor(readonly markup: string) {}
}

export type Content = Html | string | number | false | null | undefined | Content[];

function render(content: Content): string {
	if (content instanceof Html) return content.markup;
	if (Array.isArray(content)) return content.map(render).join('');
	if (content === false || content === null || content === undefined) return '';
	return escapeHtml(String(content));
}

export const markup = (strings: TemplateStringsArray, ...contents: Content[]): Html =>
	new Html(strings.reduce((page, string, index) => page + render(contents[index - 1]) + string));
