import type { IDisplayOptions, INodeProperties, NodeParameterValue } from 'n8n-workflow';

/**
 * The editor erases the value of a field that it hides or greys out. So in the cases that `show`
 * names, a copy of the field takes its place, unless the value is the default and nothing is lost.
 */
export const keptWhen = (
	show: IDisplayOptions['show'],
	field: INodeProperties,
): INodeProperties => ({
	...field,
	hint: 'Kept, but not in use now',
	displayOptions: {
		show,
		hide: { [`/${field.name}`]: [{ _cnd: { eq: field.default as NodeParameterValue } }] },
	},
});
