import type { AlertEvent } from '../options/chain';

/** The wait before a failed alert is tried again, so that a dead Slack does not slow every request. */
export const RETRY_MS = 30_000;

/** A Slack message that others can reply to. */
export interface Thread {
	channel: string;
	ts: string;
}

export interface Post {
	text: string;
	replyTo?: Thread;
	/** Whether a reply also shows in the channel. */
	isBroadcast?: boolean;
}

export type Delivery = { thread: Thread } | { problem: string };

/** An alert that this request, of all in any process, is the one to raise. */
export interface ClaimedAlert extends Omit<Post, 'text'> {
	event: AlertEvent;
	lines: string[];
	/** Keeps what the next alert needs to know of this one's delivery. */
	record(delivery: Delivery): Promise<void>;
}
