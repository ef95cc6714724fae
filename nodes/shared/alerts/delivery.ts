import { seconds } from '../base/text';
import type { AlertEvent } from '../options/chain';

/** How long a destination may take to accept an alert: a little under the promised 2 s. */
export const TIMEOUT_MS = 1800;
export const TIMED_OUT_PROBLEM = `it timed out after ${seconds(TIMEOUT_MS)}`;

/** A Slack message that others can reply to. */
export interface Thread {
	channel: string;
	ts: string;
}

/** An alert on its way. It is stored as JSON while it waits, so a later release must still read it. */
export interface Post {
	/** The same in every try, and at every destination. */
	id: string;
	event: AlertEvent;
	text: string;
	/** Epoch ms. */
	raisedAt: number;
	executionUrl?: string;
	/** What it is about. A newer alert on a topic replaces one that still waits. */
	topic: string;
	/** Set if the topic is an incident, whose alerts share a thread. */
	incidentStartedAt?: number;
	replyTo?: Thread;
}

/** An alert that a request may raise. */
export interface Draft extends Pick<Post, 'event' | 'topic' | 'incidentStartedAt' | 'replyTo'> {
	lines: string[];
	/** In place of the alert window. Its repeats are then no news, and are not counted. */
	windowMs?: number;
}

export interface Undelivered {
	problem: string;
	/** How long the destination asked to be left alone. */
	waitMs?: number;
}

/** `thread` is set if the alert began one. */
export type Delivery = { thread?: Thread } | Undelivered;

/** A place that alerts are sent to. */
export interface Destination {
	/** Names its outbox. */
	kind: 'slack' | 'webhook';
	/** Names it in a warning, so it holds no secret. */
	label: string;
	/** Loads what `send` needs, for an alert that may come after the execution has ended. */
	prepare?(): Promise<unknown>;
	send(post: Post): Promise<Delivery>;
}
