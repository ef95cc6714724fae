// Compiles only while a program written against the released types still would.

import type * as Now from '../../../..';
import type * as Released from './released';

type Fits<Wide, Narrow extends Wide> = Narrow;
/** A later release may add a cause, a reason to skip or an event. */
type Widened<T> = T extends string
	? string
	: T extends object
		? { [Key in keyof T]: Widened<T[Key]> }
		: T;
type Result = Awaited<ReturnType<ReturnType<typeof Now.createChain>['run']>>;

export type Checks = [
	Fits<Now.ChainOptions, Released.ChainOptions>,
	Fits<Now.ProviderOptions, Released.ProviderOptions>,
	Fits<Now.ChainRequest, Released.ChainRequest>,
	Fits<Now.RunOptions, Released.RunOptions>,
	Fits<Now.Result, Released.Result>,
	Fits<keyof Now.ChainOptions, keyof Released.ChainOptions>,
	Fits<keyof Now.ProviderOptions, keyof Released.ProviderOptions>,
	Fits<keyof NonNullable<Now.ChainOptions['validation']>, keyof Released.Validation>,
	Fits<keyof Now.ChainRequest, keyof Released.ChainRequest>,
	Fits<keyof Now.RunOptions, keyof Released.RunOptions>,
	Fits<keyof Now.Chain, keyof Released.Chain>,
	Fits<Widened<Released.Result>, Result>,
	Fits<Released.Result['status'], Result['status']>,
];
