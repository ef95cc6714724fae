import type { Snapshot } from '../../shared/engine/store';
import type { NodeHealth } from '../../shared/health/health';
import { BUCKETS, type Stats } from '../../shared/stores/stats';

/** The log of a period, which lies after `from` and ends with `to`. */
export interface Log {
	stats: Stats;
	from: number;
	to: number;
	caller?: string;
}

/** All that the store holds of one chain. The log may cover other chains too. */
export interface StoredChain extends Snapshot, Log {
	chain: string;
	nodes: NodeHealth[];
}

export const startOfBucket = ({ from, to }: Log, bucket: number): number =>
	from + 1 + (bucket * (to - from)) / BUCKETS;
