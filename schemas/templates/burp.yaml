name: burp
description: Burp Suite's issues and saved items, as XML. Base64 messages are decoded and scanned.
recognize:
  - ["*.@burpVersion"]
fields:
  # Burp's number for an issue, not a device's.
  "**.issue.serialNumber": {expect: UUID}
  "**.issue.name": rules
  "**.issueBackground": rules
  "**.remediationBackground": rules
  "**.references": rules
  "**.vulnerabilityClassifications": rules
