name: zap
description: ZAP reports, XML and JSON.
recognize:
  - [OWASPZAPReport]
  - [site.alerts.pluginid]
fields:
  "**.site.@host": {expect: HOSTNAME}
  "**.alert*.instances": detect
  "**.alert*.otherinfo": detect
  "**.alertitem": rules
  "**.alerts": rules
  "**.statistics": rules
