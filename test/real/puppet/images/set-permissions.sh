#!/bin/bash
# The one step of the voxpupuli server image that can never work without root.
exec chown -R puppet:puppet /etc/puppetlabs/puppet{,server} /opt/puppetlabs/server/data/puppetserver /var/log/puppetlabs/puppetserver
