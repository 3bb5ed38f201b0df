/// <reference types="node" />

type Eventually<T> = T | PromiseLike<T>;

/** A class of error, or a function that says whether an error is a refusal. */
export type Refusal = (abstract new (...args: any[]) => unknown) | ((error: any) => boolean);

/** What a runner is to run. */
export interface Job {
  case: string;
  declared: any;
  dir: string;
  args: string[];
  input: Buffer;
}

/** How a runner's program ended. What `spawnSync` gives is one. */
export interface Outcome {
  exit?: number | null;
  status?: number | null;
  signal?: string | number | null;
  stdout?: Uint8Array | string;
  stderr?: Uint8Array | string;
  symbols?: Record<string, string>;
  error?: Error;
}

/** A binding's options and functions. Paths start at the nearest folder above its file that has `package.json`. */
export interface Binding {
  codec?(bytes: Buffer): Eventually<Uint8Array | string>;
  identifier?(kind: string, bytes: Buffer): Eventually<string>;
  runner?(job: Job): Eventually<Outcome>;
  /** For each operation, a function of its `params`. */
  operations?: Record<string, (params: any) => unknown>;
  /** The errors by which the library refuses input. Any other is a crash. */
  rejects?: Refusal | readonly Refusal[];
  corpus?: string;
  /** A file or a folder of the project's own cases. */
  cases?: string;
  /** By default, `baselines/SUITE/NAME.json`. */
  baseline?: string;
  profile?: string;
  /** By default, that of the package. */
  name?: string;
  version?: string;
  runtime?: string;
  call?: string;
  capabilities?: readonly string[];
  lacks?: Record<string, string>;
  kinds?: readonly string[];
  options?: Record<string, string>;
  /** The seconds that the test runner is to allow one case. */
  timeout?: number;
  /** With `false`, an integer past 2^53 arrives as the nearest number, and not as a `BigInt`. */
  bigints?: boolean;
}

/** The run, and the call as it was sent. */
export interface Context {
  profile?: string;
  corpus?: string;
  params?: string;
  input?: Buffer;
  fresh: boolean;
}

/** Makes a test of each case, and one of the gate. Started as `node FILE --adapter`, it serves instead. */
export function bind(suite: string, binding: Binding & { test: (...args: any[]) => unknown }): void;

/** Serves a binding as an adapter, until the input ends. */
export function serve(binding: Binding): Promise<void>;

/** That of the call which is running. */
export function context(): Context;

/** Skips the case that is running. */
export function skip(reason: string): never;

/** The library refused the input. `code` is the spec's code for that, if it has codes. */
export class Rejected extends Error {
  constructor(message?: string, code?: string);
  code?: string;
}
