hostPort: localhost:31000
lowercaseOutputName: true
whitelistObjectNames: ['puppetserver:*']
rules:
  - pattern: 'puppetserver<name=puppetlabs\..+\.http\.active-requests><>Count'
    name: puppetserver_http_requests_active
    type: GAUGE
  - pattern: 'puppetserver<name=puppetlabs\..+\.http\.total-requests><>Count'
    name: puppetserver_http_requests_total
    type: COUNTER
  - pattern: 'puppetserver<name=puppetlabs\..+\.jruby\.(num-jrubies|num-free-jrubies)><>Value'
    name: puppetserver_jruby_$1
    type: GAUGE
  - pattern: 'puppetserver<name=puppetlabs\..+\.(jruby\.wait-timer|jruby\.borrow-timer|compiler\.compile)><>(Count|Mean|95thPercentile)'
    name: puppetserver_$1_$2
    type: GAUGE
