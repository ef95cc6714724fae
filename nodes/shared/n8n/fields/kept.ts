import type { IDisplayOptions, INodeProperties, NodeParameterValue } from 'n8n-workflow';

export const KEPT_HINT = 'Kept, but not in use now';

/**
 * The editor erases the value of a field that it hides or greys out. So in the cases that `show`
 * names, a copy of the field takes its place, unless the value is the default and nothing is lost.
 */
export function keptWhen(show: IDisplayOptions['show'], field: INodeProperties): INodeProperties[] {
	const { displayName, name, type } = field;
	const isDefault = { [`/${name}`]: [{ _cnd: { eq: field.default as NodeParameterValue } }] };
	const copy = { ...field, hint: KEPT_HINT, displayOptions: { show, hide: isDefault } };
	if (type === 'collection') return [copy];
	// Without this, a plain value that no field shows is missing, which is not the same as the default.
	return [{ displayName, name, type: 'hidden', default: field.default }, copy];
}
