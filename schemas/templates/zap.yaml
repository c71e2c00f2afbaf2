name: zap
description: ZAP reports, XML and JSON.
recognize:
  - [OWASPZAPReport]
  - [site.alerts.pluginid]
fields:
  "**.site.@host": {expect: HOSTNAME}
  "**.alert*.reference": rules
  "**.statistics": rules
