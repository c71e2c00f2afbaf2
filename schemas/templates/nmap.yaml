name: nmap
description: Nmap's XML output.
recognize:
  - [nmaprun]
fields:
  "**.hostname.@name": {expect: HOSTNAME}
  "**.service.@hostname": {expect: HOSTNAME}
  "**.hop.@host": {expect: HOSTNAME}
  "**.extrareasons.@ports": {expect: PORT}
  "**.elem[key=commonName|NetBIOS_*_Name|DNS_*_Name|Target_Name|server|domain*|forest*]": {expect: HOSTNAME}
  "**.elem[key=organizationName]": {expect: ORGANIZATION}
  "**.script": detect
  nmaprun.@args: detect
  nmaprun.output: detect
  nmaprun: rules
