name: openvas
description: OpenVAS and Greenbone reports, CSV and XML.
recognize:
  - [NVT OID, NVT Name]
  - ["**.result.nvt.@oid"]
  - ["**.report.gmp.version"]
fields:
  # CSV, or its rows as JSON. Nothing is kept unread: known names go from every column.
  IP: {expect: IP_ADDRESS}
  Hostname: {expect: HOSTNAME}
  Port: {expect: PORT}
  # A site names its tasks after its hosts, networks and departments.
  Task Name: {force: HOSTNAME}
  Task ID: {expect: UUID}
  Result ID: {expect: UUID}
  # The feed's own text. It names vendors and researchers, and nobody at the scanned site.
  NVT Name: rules
  Summary: rules
  Impact: rules
  Solution: rules
  Solution Type: rules
  Severity: rules
  Affected Software/OS: rules
  Affected Software/Operating System: rules
  Vulnerability Insight: rules
  Vulnerability Detection Method: rules
  Product Detection Result: rules
  CERTs: rules
  Other References: rules

  # XML
  "**.host": {expect: IP_ADDRESS}
  "**.hostname": {expect: HOSTNAME}
  "**.task.name": {force: HOSTNAME}
  "**.target.name": {force: HOSTNAME}
  "**.owner.name": {expect: USERNAME}
  "**.host.detail.value[name=hostname|*-HOST-NAME|DNS-via-*]": {expect: HOSTNAME}
  "**.host.detail.value[name=ports|*_ports|TLS/port]": {expect: PORT}
  "**.tls_certificate.certificate": {force: CERTIFICATE}
  "**.tls_certificate.serial": {force: CERT_SERIAL}
  # Not all of an NVT: a site writes its comment, its user tags and its preferences.
  "**.nvt.@oid": rules
  "**.nvt.name": rules
  "**.nvt.type": rules
  "**.nvt.family": rules
  "**.nvt.tags": rules
  "**.nvt.solution": rules
  "**.nvt.severities": rules
  "**.nvt.refs": rules
  "**.nvt.xref": rules
  "**.nvt.cve": rules
  "**.nvt.cert": rules
  "**.result.name": rules
  "**.host.detail.name": rules
  "**.host.detail.source.type": rules
  "**.host.detail.source.name": rules
