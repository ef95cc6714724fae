import type { NodeSettings } from '../../shared/n8n/parameters';
import type { Wiring } from '../../shared/n8n/wiring';
import type { Field } from '../../shared/options/field';

export interface Subject {
	settings: NodeSettings;
	wiring: Wiring;
	field: (name: string) => Field;
	signal?: AbortSignal;
}

/** An operation on the chain itself. Each object that it returns becomes an item. */
export type Inspection = (subject: Subject) => Promise<object[]>;
