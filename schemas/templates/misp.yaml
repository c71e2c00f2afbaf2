name: misp
description: MISP events, as JSON or XML.
recognize:
  - ["**.Event.threat_level_id"]
  - ["**.Event.Orgc.name"]
  - ["**.Event.Attribute.to_ids"]
  - ["**.Event.Object.template_uuid"]
fields:
  "**.Org.name": {force: ORGANIZATION}
  "**.Orgc.name": {force: ORGANIZATION}
  "**.Attribute.value[type=hostname|domain|target-machine]": {expect: HOSTNAME}
  "**.Attribute.value[type=target-user|*-username|*-id]": {expect: USERNAME}
  "**.Attribute.value[type=target-org|whois-registrant-org]": {force: ORGANIZATION}
  "**.Attribute.value[type=*-name|email-*-display-name]": {expect: PERSON}
  "**.Attribute.value[type=target-location]": {force: LOCATION}
  "**.Attribute.value[type=url|uri|link]": {force: URL}
  "**.Attribute.value[type=passport-number|identity-card-number|bank-account-nr|btc]": {force: ACCOUNT_NUMBER}
