name: wazuh
description: Wazuh alerts and vulnerability documents, also inside an indexer's response.
recognize:
  - ["**.agent.id", "**.wazuh.*"]
  - ["**.agent.id", "**.manager.name"]
  - ["**.agent.id", "**.vulnerability.id", "**.package.name"]
fields:
  "**.agent.name": {expect: HOSTNAME}
  "**.manager.name": {expect: HOSTNAME}
  "**.wazuh.cluster.name": {expect: HOSTNAME}
  "**.wazuh.cluster.node": {expect: HOSTNAME}
  "**.syscheck.uname_*": {expect: USERNAME}
  "**.vulnerability": rules
  "**.package": rules
  "**.os": rules
  # A site writes rules of its own, with their descriptions and groups.
  "**.rule.mitre": rules
