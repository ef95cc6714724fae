import type { ExecutionLink } from '../../shared/n8n/origin';
import type { NodeRouter } from '../../shared/n8n/router';
import type { Field } from '../../shared/options/field';
import type { Settings } from '../../shared/settings/settings';

export interface Subject {
	settings: Settings;
	router: NodeRouter;
	field: (name: string) => Field;
	workflowId?: string;
	linkTo: ExecutionLink;
	signal?: AbortSignal;
}

/** An operation on the chain itself. Each object that it returns becomes an item. */
export type Inspection = (subject: Subject) => Promise<object[]>;
