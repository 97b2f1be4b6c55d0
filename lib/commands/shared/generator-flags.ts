import { type Command, InvalidArgumentError } from 'commander';
import { DNS_SUBDOMAIN, nameFault } from '../../manifest/names';
import { type GeneratorOptions, isImageReference } from '../../synth/generator/options';

export interface GeneratorFlags {
  readonly generatorImage?: string;
  readonly generatorPullSecret?: readonly string[];
  readonly generatorUser?: GeneratorOptions['runAsUser'];
}

/** Declares the flags for the pods that make a chart's generated Secrets. */
export function addGeneratorFlags(command: Command): Command {
  return command
    .option('--generator-image <image>', 'the Node image that generates Secrets in the cluster', parseImage)
    .option('--generator-pull-secret <name>', 'a Secret to pull that image with', collectName)
    .option('--generator-user <uid>', 'its user id, or "platform" where the cluster assigns one', parseUser);
}

export function generatorOptionsOf(flags: GeneratorFlags): GeneratorOptions {
  return { image: flags.generatorImage, imagePullSecrets: flags.generatorPullSecret, runAsUser: flags.generatorUser };
}

function parseImage(image: string): string {
  if (isImageReference(image)) return image;
  throw new InvalidArgumentError('Write a reference such as registry.example.com/library/node:24-alpine.');
}

function collectName(name: string, earlier: readonly string[] = []): string[] {
  if (nameFault(name, DNS_SUBDOMAIN)) throw new InvalidArgumentError(`Use ${DNS_SUBDOMAIN.advice}.`);
  return [...earlier, name];
}

function parseUser(user: string): GeneratorOptions['runAsUser'] {
  if (user === 'platform') return user;
  if (/^[1-9]\d{0,9}$/.test(user)) return Number(user);
  throw new InvalidArgumentError('Write a number above 0, or "platform".');
}
