import type { Construct } from 'constructs';
import { checkProps, placeOf, throwIfAny, withoutNullProps } from '../../chart-kit';
import { configure } from '../../constructs/configure';
import { Release } from '../../constructs/release';
import { addCaBackup } from './backup';
import { warnOfRisks } from './checks/risks';
import { checkSizing } from './checks/sizing';
import { STACK_PROPS } from './checks/stack';
import { addR10k, warnOfInPlaceDeploys } from './code';
import { compiles } from './components';
import { addServiceMonitors } from './metrics';
import { addAlerts } from './monitoring/alerts';
import { SharedClaims } from './placement';
import { addPostgres, addPostgresBackup } from './postgres';
import type { PuppetServiceNames, PuppetStackProps } from './props';
import { addPuppetDb } from './puppetdb';
import { addServers } from './servers';
import { serviceNamesOf } from './services';
import { Stack } from './stack';
import { addWebhook } from './webhook/webhook';
import { addAccounts } from './workload';

/**
 * Puppet Server with its CA, compilers, r10k, PuppetDB and PostgreSQL, in place of the `puppetserver` and `openvox`
 * charts.
 */
export class PuppetStack extends Release {
  /** The names of the stack's Services, for other objects of the app to refer to. */
  public readonly serviceNames: PuppetServiceNames;

  public constructor(scope: Construct, id: string, props: PuppetStackProps) {
    const owner = { place: placeOf(scope, id), class: PuppetStack, target: new.target };
    const warnings = checkProps(STACK_PROPS, props, owner);
    super(scope, id, props);
    for (const warning of warnings) this.addWarning(warning);
    if (props.notSecret) configure(this, { notSecret: props.notSecret });

    const stack = new Stack(this, withoutNullProps(STACK_PROPS, props));
    this.serviceNames = serviceNamesOf(stack);
    build(stack);
    checkSizing(stack);
    // Refused props leave nothing in the app.
    if (stack.problems.length > 0) scope.node.tryRemoveChild(id);
    throwIfAny(stack.problems);
    warnOfRisks(stack);
    warnOfInPlaceDeploys(stack);
  }
}

function build(stack: Stack): void {
  const { props, components } = stack;
  const claims = new SharedClaims(stack);
  const masters = addServers(stack, claims, 'masters');
  const compilers = components.compilers && addServers(stack, claims, 'compilers');
  const r10k = components.r10k && addR10k(stack, claims, components.r10k);
  if (components.webhook) addWebhook(stack, claims, components.webhook);
  const postgres = components.postgres && addPostgres(stack, claims, components.postgres);
  const puppetDb = components.puppetDb && addPuppetDb(stack, claims, components.puppetDb);
  if (components.backup) addCaBackup(stack, claims, components.backup);
  if (components.postgresBackup) addPostgresBackup(stack, claims, components.postgresBackup);
  addServiceMonitors(stack);
  addAlerts(stack);
  addAccounts(stack);

  // Each pod also waits in an init container. These dependencies keep what it waits for out of a later wave.
  const issuer = props.externalCa ? undefined : masters;
  const puppetDbAlias = props.externalCa?.puppetDbHostname ? puppetDb?.service : undefined;
  const needs = (workload: Construct | undefined, ...others: (Construct | undefined)[]): void =>
    workload?.node.addDependency(...others.filter((other) => other !== undefined));
  const mastersWaitForCode = props.externalCa && compiles(props, 'masters');
  needs(masters, mastersWaitForCode ? r10k : undefined, puppetDbAlias);
  needs(compilers, issuer, r10k, puppetDbAlias);
  needs(puppetDb?.deployment, issuer, postgres);
}
