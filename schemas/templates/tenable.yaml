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
  # Audit files write a plugin's name, description and solution.
  "**.plugin.family": rules
  "**.plugin.see_also": rules
  "**.plugin.cpe": rules
  "**.plugin.cvss*": rules
  "**.plugin.vpr*": rules
  "**.plugin.xref*": rules
  "**.definition.family": rules
  "**.definition.see_also": rules
  "**.definition.cpe": rules
  "**.definition.cvss*": rules
  "**.definition.vpr*": rules
  "**.definition.xref*": rules
