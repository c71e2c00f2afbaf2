name: stix
description: STIX 2.0 and 2.1. The output is still valid, and its references still resolve.
recognize:
  - [type, id, objects.type]
  - [type, id, spec_version]
  - [objects.type, objects.id, objects.spec_version]
types:
  # STIX prescribes the shape of these.
  UUID: stand-in
  HASH: stand-in
  PORT: stand-in
fields:
  "**.name[identity_class=individual]": {force: PERSON}
  "**.name[type=identity]": {force: ORGANIZATION}
  "**.name[type=location]": {force: LOCATION}
  "**.user_id": {force: USERNAME}
  "**.account_login": {force: USERNAME}
  "**.credential": {force: PASSWORD}
  "**.value[type=domain-name]": {expect: HOSTNAME}
  "**.value[type=url]": {force: URL}
  "**.hashes": {expect: HASH}
  "**.id": rules
  "**.type": rules
  "**.*_ref": rules
  "**.*_refs": rules
