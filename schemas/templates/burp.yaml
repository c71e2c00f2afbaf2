name: burp
description: Burp Suite's issues and saved items, as XML. Base64 messages are decoded and scanned.
recognize:
  - ["*.@burpVersion"]
fields:
  # Burp's number for an issue, not a device's.
  "**.issue.serialNumber": {expect: UUID}
  "**.references": rules
  "**.vulnerabilityClassifications": rules
