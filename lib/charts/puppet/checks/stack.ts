import { type Fault, field, formats, is, RELEASE_FIELDS } from '../../../chart-kit';
import { compiles } from '../components';
import { certnameOf, type Holder } from '../identities';
import { programOf } from '../images';
import type { PuppetStackProps } from '../props';
import { repositoriesOf } from '../r10k';
import { OWNED_VARIABLES, spell } from '../variables';
import { additionsTakeEffect } from './additions';
import { ca, externalCa } from './ca';
import { code, hiera } from './code';
import * as common from './common';
import { openvoxView, postgres, puppetboard, puppetDb } from './data';
import { imagesAreKnown } from './images';
import { metrics } from './metrics';
import { repeated } from './pod';
import { compilers, masters, servers } from './servers';

const apiServerPorts = is.where(is.listOf(common.port), common.notEmpty('list a port, or remove it'));

export const STACK_PROPS = is.where(
  is.object<PuppetStackProps>({
    ...RELEASE_FIELDS,
    nameOverride: is.named(formats.DNS_LABEL),
    fullnameOverride: is.named(formats.DNS_LABEL),
    imageFamily: is.oneOf(['openvox', 'voxpupuli']),
    registryMirror: is.named(formats.REGISTRY_MIRROR),
    imagePullSecrets: is.listOf(is.secretRef),
    defaults: is.object<NonNullable<PuppetStackProps['defaults']>>({
      ...common.POD_FIELDS,
      ...common.ENVIRONMENT_FIELDS,
    }),
    storage: common.storageDefaults,
    networkPolicies: is.flag,
    apiServerPorts,
    clusterDomain: common.objectName,
    servers,
    masters,
    compilers: is.orFlag(compilers),
    ca,
    externalCa: is.orOff(externalCa),
    code,
    hiera,
    puppetDb: is.orFalse(puppetDb),
    postgres,
    puppetboard: is.orFlag(puppetboard),
    openvoxView: is.orFlag(openvoxView),
    metrics,
    notSecret: is.listOf(is.text),
  }),
  ({ namespace }) => !namespace && { prop: 'namespace', message: 'is missing', fix: 'give the stack a namespace' },
  imagesAreKnown,
  imagesAllowUsers,
  additionsTakeEffect,
  variablesAreFree,
  certnamesDiffer,
  externalCaIsComplete,
  codeIsServed,
  puppetDbIsOnIfNeeded,
);

/** The components that are switched on and hold a certificate. */
function holdersOf(props: PuppetStackProps): Holder[] {
  const holders: Holder[] = ['masters'];
  if (props.compilers) holders.push('compilers');
  if (props.puppetDb !== false) holders.push('puppetDb');
  return holders;
}

function programNameOf(holder: Holder): 'server' | 'puppetDb' {
  return holder === 'puppetDb' ? holder : 'server';
}

function* imagesAllowUsers(props: PuppetStackProps): Generator<Fault> {
  for (const holder of holdersOf(props)) {
    const owner = field(props, holder, 'runAs') === undefined ? 'defaults' : holder;
    const { anyUser, image, uid } = programOf(props, programNameOf(holder));
    if (anyUser || field(props, owner, 'runAs') !== 'platform') continue;
    yield {
      prop: `${owner}.runAs`,
      message: `cannot be left to the platform for ${holder}: ${image.image} starts only as user ${uid}`,
      fix: `use a current OpenVox image, or set ${holder}.runAs to {} and let its account run as that user`,
    };
  }
}

function variablesAreFree(props: PuppetStackProps): Iterable<Fault> {
  // By prop, since a variable in `defaults` reaches every component.
  const faults = new Map<string, Fault>();
  for (const holder of holdersOf(props)) {
    const owned = OWNED_VARIABLES[programNameOf(holder)];
    for (const owner of ['defaults', holder]) {
      for (const name of Object.keys(field(props, owner, 'env') ?? {})) {
        const prop = `${owner}.env.${name}`;
        const spelling = spell(name, 'voxpupuli');
        if (!Object.hasOwn(owned, spelling) || faults.has(prop)) continue;
        faults.set(prop, { prop, message: 'is set by the stack', fix: `use ${owned[spelling]}` });
      }
    }
  }
  return faults.values();
}

function* certnamesDiffer(props: PuppetStackProps): Generator<Fault> {
  if (props.externalCa) return;
  const holders = holdersOf(props);
  for (const name of repeated(holders.map((holder) => certnameOf(props, holder)))) {
    const [first, second] = holders.filter((holder) => certnameOf(props, holder) === name);
    yield { prop: `${second}.certname`, message: `"${name}" is also that of ${first}`, fix: 'give each its own' };
  }
}

function* externalCaIsComplete(props: PuppetStackProps): Generator<Fault> {
  if (!props.externalCa) return;
  if (props.ca !== undefined) {
    yield { prop: 'externalCa', message: 'cannot be given together with ca', fix: 'remove one of them' };
  }
  if (props.puppetDb !== false && !props.externalCa.puppetDb) {
    const fix = "give the Secret with PuppetDB's certificate, or set puppetDb to false";
    yield { prop: 'externalCa.puppetDb', message: 'is missing', fix };
  }
}

function* codeIsServed(props: PuppetStackProps): Generator<Fault> {
  if (!compiles(props, 'masters') && !props.compilers) {
    const fix = 'add compilers, or remove it';
    yield { prop: 'masters.compile', message: 'is false, and there are no compilers', fix };
  }
  if (repositoriesOf(props).length > 0) return;
  for (const prop of ['standalone', 'webhook'] as const) {
    if (!props.code?.[prop]) continue;
    yield { prop: `code.${prop}`, message: 'has nothing to deploy', fix: 'give code.repository' };
  }
}

function* puppetDbIsOnIfNeeded(props: PuppetStackProps): Generator<Fault> {
  if (props.puppetDb !== false) return;
  for (const prop of ['postgres', 'puppetboard', 'openvoxView', 'metrics.puppetDb']) {
    if (!field(props, ...prop.split('.'))) continue;
    yield { prop, message: 'needs PuppetDB, which is off', fix: 'remove it, or switch PuppetDB on' };
  }
}
