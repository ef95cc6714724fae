import { digest } from '../base/digest';
import type { Origin } from '../engine/store';
import { Field } from '../options/field';
import type { Settings } from '../settings/settings';
import { embeddedStorage } from '../stores/embedded';
import { FallbackStore } from '../stores/fallback';
import { MemoryStore } from '../stores/memory';
import { PostgresStore } from '../stores/postgres';
import { openPool } from '../stores/postgres/pool';
import type { Storage } from '../stores/storage';
import type { ChainOptions } from './types';

export function openStorage({ postgres, sqlite }: ChainOptions, { policy }: Settings): Storage {
	if (sqlite !== undefined) {
		const field = new Field('sqlite', sqlite);
		if (typeof sqlite !== 'string' || sqlite.trim() === '')
			field.fail('must be the path of a file');
		if (postgres) field.fail('cannot be used together with postgres');
		return embeddedStorage(sqlite);
	}
	if (!postgres) return new MemoryStore();
	const pool = openPool(typeof postgres === 'string' ? { connectionString: postgres } : postgres);
	return new FallbackStore(new PostgresStore(pool, policy.postgresSchema));
}

/** A program's chain has no ID, so its rows tell it from others of the same name. */
export function originOf({ rows }: Settings): Origin {
	const setup = rows.map(({ name, provider, model }) => [name, provider, model]);
	return { setup, nodeId: digest(setup).slice(0, 16) };
}
