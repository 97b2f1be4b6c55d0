// The interfaces of cdk8s-plus that our constructs implement, under its names. TypeScript compares them by shape, so
// our declarations suit every version and need none installed.
import type { IConstruct } from 'constructs';

/**
 * What a Role's rule names.
 * @hidden
 */
export interface IApiResource {
  readonly apiGroup: string;
  readonly resourceType: string;
  readonly resourceName?: string;
}

/** What a Role can allow. */
export interface IApiEndpoint {
  asApiResource(): IApiResource | undefined;
  asNonApiResource(): string | undefined;
}

export interface IResource extends IConstruct, IApiResource {
  readonly name: string;
  readonly apiVersion: string;
  readonly kind: string;
}

export type IConfigMap = IResource;

export interface ISecret extends IResource {
  envValue(key: string, options?: EnvValueFromSecretOptions): EnvValue;
}

/**
 * A container's variable.
 * @hidden
 */
export interface EnvValue {
  /* eslint-disable @typescript-eslint/no-explicit-any -- as cdk8s-plus declares them */
  readonly value?: any;
  readonly valueFrom?: any;
  /* eslint-enable @typescript-eslint/no-explicit-any */
}

export interface EnvValueFromSecretOptions {
  /**
   * Start the container even if the Secret or the key is missing.
   * @default false
   */
  readonly optional?: boolean;
}
