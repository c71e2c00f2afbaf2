name: qualys
description: Qualys VM reports, CSV and XML.
recognize:
  - [QID, IP]
  - [ASSET_DATA_REPORT]
  - [HOST_LIST_VM_DETECTION_OUTPUT]
  - [SCAN.HEADER.KEY]
fields:
  "**.DNS": {expect: HOSTNAME}
  "**.NetBIOS": {expect: HOSTNAME}
  "**.IP.@name": {expect: HOSTNAME}
  "**.KEY[value=USERNAME]": {expect: USERNAME}
  "**.KEY[value=COMPANY]": {expect: ORGANIZATION}
  "**.USER_INFO.NAME": {expect: PERSON}
  "**.COMPANY_INFO.NAME": {expect: ORGANIZATION}
  "**.COMPANY_INFO.ADDRESS": {expect: LOCATION}
  # The knowledge base's own text. A site writes a scan's title, and can edit a threat, an impact and
  # a solution.
  OS: rules
  Exploitability: rules
  Associated Malware: rules
  Vendor Reference: rules
  Category: rules
