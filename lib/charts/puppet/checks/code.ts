import { type Fault, is, type NameFormat, type Shape } from '../../../chart-kit';
import { PATHS } from '../names';
import type {
  PuppetCodeProps,
  PuppetHieraProps,
  PuppetR10kPodProps,
  PuppetRepository,
  PuppetSecretKey,
  PuppetWebhookProps,
  R10kSettings,
} from '../props';
import { isOnCodeVolume } from '../r10k';
import * as common from './common';

const ENVIRONMENT: NameFormat = {
  pattern: /^\w+$/,
  max: 200,
  advice: 'letters, digits and "_", which r10k puts for any other character of a branch',
};

const basedir = is.where(is.text, (folder) => {
  if (isOnCodeVolume(folder)) return undefined;
  return {
    message: `${JSON.stringify(folder)} is not on the volume that r10k shares with the servers`,
    fix: `use a folder below ${PATHS.code}`,
  };
});

const command = is.where(is.listOf(is.text), common.notEmpty('give a program, or remove it'));

function caCertificateApplies({ url, caCertificate }: PuppetRepository): Fault | undefined {
  if (!caCertificate || /^https:\/\//i.test(url)) return undefined;
  return { prop: 'caCertificate', message: 'applies only to an HTTPS URL', fix: 'remove it' };
}

function repository(owner: 'code' | 'hiera'): Shape<PuppetRepository> {
  const noLogin = common.noLogin(`put the login in a Secret, and name it in ${owner}.repository.netrc`);
  const settings = is.where(is.freeForm<R10kSettings>(), noLogin);
  const shape = is.object<PuppetRepository>({
    url: is.required(is.where(is.text, noLogin), 'give the URL of the git repository'),
    basedir,
    ssh: is.secretRef,
    netrc: is.secretRef,
    caCertificate: is.secretRef,
    schedule: is.either(common.schedule, is.oneOf([false])),
    splaySeconds: is.integer(0),
    timeoutSeconds: is.integer(1),
    extraArgs: is.listOf(is.text),
    settings,
    sourceSettings: settings,
    extraSources: is.mapOf(settings),
    command,
    ...common.CONTAINER_FIELDS,
  });
  return is.where(shape, caCertificateApplies);
}

const standalone = is.where(
  is.object<PuppetR10kPodProps>({ ...common.WORKLOAD_FIELDS, ...common.ROLLOUT_FIELDS }),
  common.strategySuitsKind,
);

const webhook = is.object<PuppetWebhookProps>({
  ...common.WORKLOAD_FIELDS,
  token: is.required(
    is.object<PuppetSecretKey>({ secret: common.requiredSecret, key: is.required(common.secretKey) }),
    "give { secret: SecretRef.existing(name), key }, with the git host's secret token there",
  ),
  service: common.service,
  ingress: common.ingress,
  image: common.image,
  resources: common.CONTAINER_FIELDS.resources,
});

export const code = is.object<PuppetCodeProps>({
  repository: repository('code'),
  defaultEnvironment: is.named(ENVIRONMENT),
  webhook,
  image: common.image,
  standalone: is.orFlag(standalone),
  storage: common.storage,
});

export const hiera = is.object<PuppetHieraProps>({
  config: is.text,
  repository: repository('hiera'),
  eyamlKeys: is.either(is.secretRef, is.listOf(is.secretRef)),
  eyamlConfigMap: is.text,
});
