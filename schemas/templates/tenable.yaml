name: tenable
description: Tenable.io and Tenable Vulnerability Management exports, as JSON.
recognize:
  - ["**.asset.uuid", "**.plugin.id"]
  - ["**.asset.id", "**.definition.id"]
  - ["**.has_plugin_results", "**.fqdns"]
fields:
  "**.asset.name": {expect: HOSTNAME}
  "**.asset.display_fqdn": {expect: HOSTNAME}
  "**.netbios_names": {expect: HOSTNAME}
  "**.agent_names": {expect: HOSTNAME}
  "**.fqdns": {expect: HOSTNAME}
  "**.operating_system*": rules
  "**.plugin": rules
  "**.definition": rules
